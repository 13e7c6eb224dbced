"""Chooses the spans that are not trained on.

They are chosen by a hash of their text. So they come from all over the corpus, whatever its order,
and all copies of an item fall on the same side.
"""

import numpy as np

from textgen.corpus.corpus import Spans, blocks
from textgen.randomness import scramble

_SHARE = 0.05
_MOST_CHARACTERS = 32_768
_MOST_GIVEN_CHARACTERS = 262_144  # of --val
_LONGEST_SPAN = 8192  # validation takes as long as its longest span
_FEWEST_DISTINCT = 40  # with fewer, a twentieth is one span or none, and says little
_FEWEST_A_LABEL = 10
_CANDIDATES = 16_384


def hold_out(spans: Spans) -> tuple[Spans, Spans]:
    """The spans to train on, moved to the front of `spans`, and one copy of each of the others."""
    candidates, copies = _lowest_hashes(spans)
    if len(candidates) < _FEWEST_DISTINCT:
        return spans, candidates[:0]
    size = int(spans["length"].sum(dtype=np.int64))
    openers = sum(np.bincount(b["opener"], minlength=1 << 14) for b in blocks(spans))
    cost = candidates["length"] * copies  # what training loses
    spared = (cost > 2 * _SHARE * size) | (
        np.asarray(openers)[candidates["opener"]] < _FEWEST_A_LABEL
    )
    candidates, cost = _shortened(candidates[~spared]), cost[~spared]
    enough = (cost.cumsum() >= _SHARE * size) | (candidates["length"].cumsum() >= _MOST_CHARACTERS)
    held = candidates[: 1 + enough.argmax()] if enough.any() else candidates

    kept = 0
    for block in blocks(spans):
        rest = block[~np.isin(block["key"], held["key"])]
        spans[kept : kept + len(rest)] = rest
        kept += len(rest)
    return spans[:kept], held


def unseen_in(training: Spans, given: Spans) -> tuple[Spans, int]:
    """The user's own held-out spans, capped, and how many were dropped for being trained on."""
    held = _shortened(_lowest_hashes(given)[0])
    trained_on = np.zeros(len(held), bool)
    for block in blocks(training):
        trained_on |= np.isin(held["key"], block["key"])
    held = held[~trained_on]
    return held[held["length"].cumsum() <= _MOST_GIVEN_CHARACTERS], int(trained_on.sum())


def _lowest_hashes(spans: Spans) -> tuple[Spans, np.ndarray]:
    """A fair sample of the distinct spans, in random order, and how many copies each has."""
    sample = spans[:0].copy()
    copies: np.ndarray = np.zeros(0)
    for block in blocks(spans):
        if len(sample) == _CANDIDATES:
            block = block[_hashes(block) <= _hashes(sample[-1:])]
        sample, copies = np.concatenate([sample, block]), np.append(copies, np.ones(len(block)))
        _, firsts, groups = np.unique(_hashes(sample), return_index=True, return_inverse=True)
        sample, copies = sample[firsts[:_CANDIDATES]], np.bincount(groups, copies)[:_CANDIDATES]
    return sample, copies


def _hashes(spans: Spans) -> np.ndarray:
    return scramble(spans["key"].astype(np.uint64))


def _shortened(spans: Spans) -> Spans:
    spans["length"] = np.minimum(spans["length"], _LONGEST_SPAN)
    return spans
