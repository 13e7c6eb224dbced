"""A baseline that only counts: an interpolated Kneser-Ney model of character n-grams."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textgen.bloom import Hashes
from textgen.randomness import scramble
from textgen.vocabulary import UNKNOWN_ID, UNKNOWN_NATS
from textgen.weights import Ids


class _Grams(NamedTuple):
    """At each position of a text: the n-gram that ends there, and its first n - 1 ids."""

    whole: Hashes
    context: Hashes


def kneser_ney(
    training: list[Ids], held_out: list[Ids], vocabulary_size: int, orders: int
) -> Iterator[float]:
    """Nats a character on `held_out`, at orders 1, 2, ... Each text is read from its own start."""
    surcharge = UNKNOWN_NATS * float(np.mean(np.concatenate(held_out) == UNKNOWN_ID))
    lower = np.full(sum(map(len, held_out)), 1 / vocabulary_size)
    shorter: tuple[_Grams, _Grams] | None = None
    for _, seen, asked in zip(range(orders), _grams(training), _grams(held_out), strict=False):
        _, firsts, counts = np.unique(seen.whole, return_index=True, return_counts=True)
        if shorter:
            # Below the top order, an n-gram counts once for each id that it follows.
            suffixes = _Grams(*(hashes[firsts] for hashes in shorter[0]))
            _, places, kinds = np.unique(suffixes.whole, return_index=True, return_counts=True)
            lower = _interpolate(suffixes, places, kinds, shorter[1], lower)
        yield surcharge - float(np.log(_interpolate(seen, firsts, counts, asked, lower)).mean())
        shorter = seen, asked


def _grams(texts: list[Ids]) -> Iterator[_Grams]:
    ids = np.concatenate(texts).astype(np.uint64)
    lengths = np.array([len(text) for text in texts])
    offsets = np.arange(len(ids)) - np.repeat(lengths.cumsum() - lengths, lengths)
    context, back = np.zeros_like(ids), 0
    while True:
        yield _Grams(scramble(context + ids), context)
        back += 1
        context = scramble(context + np.where(offsets >= back, np.roll(ids, back) + 2, 1))


def _interpolate(
    seen: _Grams, places: np.ndarray, counts: np.ndarray, asked: _Grams, lower: np.ndarray
) -> np.ndarray:
    """`places` picks the distinct n-grams out of `seen`, in sorted order."""
    discounts = _discounts(counts)
    contexts, groups = np.unique(seen.context[places], return_inverse=True)
    count = _look_up(seen.whole[places], counts, asked.whole)
    total = _look_up(contexts, np.bincount(groups, counts), asked.context)
    spared = _look_up(
        contexts, np.bincount(groups, discounts[np.minimum(counts, 3)]), asked.context
    )
    mixed = (count - discounts[np.minimum(count, 3)] + spared * lower) / np.maximum(total, 1)
    return np.where(total > 0, mixed, lower)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2, and 3 or more, by Chen and Goodman's estimate."""
    n, count = np.maximum(np.bincount(np.minimum(counts, 5), minlength=5)[1:5], 1), np.arange(1, 4)
    estimate = count - (count + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
    return np.append(0, np.clip(estimate, 0.1, count - 0.05))


def _look_up(keys: Hashes, values: np.ndarray, wanted: Hashes) -> np.ndarray:
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)
