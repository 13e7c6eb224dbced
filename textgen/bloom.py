"""A Bloom filter of a corpus, by which a model avoids copying it without holding it.

It holds each item's key, and the hash of each tile: the corpus's ids cut into equal lengths. Text
that completes no tile cannot copy a passage of twice that length. The filter never misses what it
holds, and now and then claims something else, which then goes unwritten too.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen.randomness import SEED_STEP, scramble
from textgen.weights import Ids

Hashes = NDArray[np.uint64]

_BITS_AN_ENTRY = 20  # one false claim in about 10,000
_MOST_BYTES = 16 << 20
MOST_ENTRIES = 8 * _MOST_BYTES // _BITS_AN_ENTRY  # with more, false claims grow
MOST_PROBES = 8
LONGEST_TILE = 4096


class Filter(NamedTuple):
    bits: NDArray[np.uint8]
    probes: int
    tile: int  # 0 if it holds only items

    @classmethod
    def of(cls, batches: Iterable[Hashes], entries: int, tile: int) -> "Filter":
        size = min(_MOST_BYTES, 64 + entries * _BITS_AN_ENTRY // 8)
        probes = min(MOST_PROBES, max(1, round(8 * size / max(1, entries) * math.log(2))))
        made = cls(np.zeros(size, np.uint8), probes, tile)
        for hashes in batches:
            for places, masks in made._probe(hashes):
                np.bitwise_or.at(made.bits, places, masks)
        return made

    def holds(self, hashes: Hashes) -> NDArray[np.bool_]:
        return np.all([self.bits[places] & masks for places, masks in self._probe(hashes)], axis=0)

    def _probe(self, hashes: Hashes) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint8]]]:
        for _ in range(self.probes):
            hashes = hashes + SEED_STEP
            bit = (scramble(hashes) % np.uint64(8 * len(self.bits))).astype(np.intp)
            yield bit >> 3, (1 << (bit & 7)).astype(np.uint8)


def tile_hashes(tiles: Ids) -> Hashes:
    """One for each row."""
    return tiles.astype(np.uint64) @ scramble(np.arange(1, 1 + tiles.shape[1], dtype=np.uint64))
