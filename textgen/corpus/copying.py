"""How much of a sample is copied from the corpus, and the filter by which none need be."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from textgen.bloom import LONGEST_TILE, MOST_ENTRIES, Filter, Hashes, tile_hashes
from textgen.corpus.corpus import Corpus, blocks
from textgen.text import item_keys


def passage_length(corpus: Corpus) -> int:
    """Shorter matches come about by chance. A character of a large alphabet says more."""
    return 40 if len(corpus.vocabulary.characters) < 1000 else 16


def corpus_filter(corpus: Corpus) -> Filter:
    """Its size is bounded, so a very large corpus gets longer tiles."""
    tile = min(LONGEST_TILE, max(passage_length(corpus) // 2, corpus.characters // MOST_ENTRIES))
    tiles = (hashes for _, hashes in _tiles(corpus, tile))
    keys = (spans["key"].astype(np.uint64) for spans in [*blocks(corpus.training), corpus.held_out])
    if corpus.mode == "lines":
        return Filter.of(keys, corpus.items, tile=0)
    if corpus.mode == "prose":
        return Filter.of(tiles, corpus.characters // tile, tile)
    return Filter.of(chain(keys, tiles), corpus.items + corpus.characters // tile, tile)


def copied_items(corpus: Corpus, items: list[str]) -> float:
    """The share of the items that were trained on, in any letter case."""
    keys, found = item_keys(items), np.zeros(len(items), bool)
    for block in blocks(corpus.training):
        found |= np.isin(keys, block["key"])
    return float(found.mean())


def copied_text(corpus: Corpus, text: str) -> float:
    """The share of the text that lies in passages which the corpus has too.

    Such a passage holds a whole tile of half its length, so only the corpus's tiles are hashed.
    """
    ids, length = corpus.vocabulary.encode(text), passage_length(corpus)
    if len(ids) < length:
        return 0.0
    windows, copied = tile_hashes(sliding_window_view(ids, length // 2)), np.zeros(len(ids), bool)
    for first, tiles in _tiles(corpus, length // 2):
        _, in_text, in_tiles = np.intersect1d(windows, tiles, return_indices=True)
        for hashed, start in zip(windows[in_text], first + in_tiles * (length // 2), strict=True):
            for at in np.flatnonzero(windows == hashed):
                before = min(at, start, length)
                after = min(len(ids) - at, corpus.characters - start, length)
                same = ids[at - before : at + after] == corpus.ids[start - before : start + after]
                left, right = (
                    int(same[:before][::-1].cumprod().sum()),
                    int(same[before:].cumprod().sum()),
                )
                copied[at - left : at + right] |= left + right >= length
    return float(copied.mean())


def _tiles(corpus: Corpus, length: int) -> Iterator[tuple[int, Hashes]]:
    """The hashes of the corpus's ids, cut into tiles, with where each batch of them starts."""
    step, end = length * ((1 << 20) // length), corpus.characters - corpus.characters % length
    for first in range(0, end, step):
        yield first, tile_hashes(corpus.ids[first : min(end, first + step)].reshape(-1, length))
