"""How much of a sample is copied from the corpus."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from textgen.corpus.corpus import Corpus, blocks
from textgen.corpus.text import item_keys
from textgen.randomness import scramble
from textgen.weights import Ids


def passage_length(corpus: Corpus) -> int:
    """Shorter matches come about by chance. A character of a large alphabet says more."""
    return 40 if len(corpus.vocabulary.characters) < 1000 else 16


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
    windows, copied = _hashes(sliding_window_view(ids, length // 2)), np.zeros(len(ids), bool)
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


def _tiles(corpus: Corpus, length: int) -> Iterator[tuple[int, NDArray[np.uint64]]]:
    """The hashes of the corpus's ids, cut into tiles, with where each batch of them starts."""
    step, end = length << 16, corpus.characters - corpus.characters % length
    for first in range(0, end, step):
        yield first, _hashes(corpus.ids[first : min(end, first + step)].reshape(-1, length))


def _hashes(rows: Ids) -> NDArray[np.uint64]:
    return rows.astype(np.uint64) @ scramble(np.arange(1, 1 + rows.shape[1], dtype=np.uint64))
