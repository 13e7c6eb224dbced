"""Random numbers that are computed from a counter, so that they need no stored state."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

SEED_STEP = np.uint64(0x9E3779B97F4A7C15)


def scramble(x: NDArray[Any]) -> NDArray[np.uint64]:
    """SplitMix64's output function: nearby uint64s give unrelated ones."""
    x = (x ^ x >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> 27) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> 31


def shuffled(places: Integers, count: int, keys: Integers) -> Integers:
    """Where `places` go in a random permutation of `range(count)`, a different one for each key.

    A Feistel network permutes a square that holds the range; what lands outside goes round again.
    """
    side = np.uint64(math.isqrt(count - 1) + 1)
    result, flat_keys = places.astype(np.uint64).ravel(), scramble(keys.astype(np.uint64).ravel())
    pending = np.arange(result.size)
    while pending.size:
        high, low = np.divmod(result[pending], side)
        for turn in range(4):
            noise = scramble(flat_keys[pending] + low * np.uint64(4) + np.uint64(turn)) % side
            high, low = low, (high + noise) % side
        result[pending] = high * side + low
        pending = pending[result[pending] >= count]
    return result.astype(np.int64).reshape(places.shape)
