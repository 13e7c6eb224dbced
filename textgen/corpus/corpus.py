"""A corpus, ready to train on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgen.checkpoint.manifest import Mode
from textgen.vocabulary import Vocabulary
from textgen.weights import Ids

# A span is learnt from a fresh state: its opener's id is read first, then its characters.
SPAN = np.dtype([("start", np.int64), ("length", np.int32), ("opener", np.int32)])
Spans = NDArray[Any]


@dataclass(frozen=True)
class Corpus:
    name: str
    mode: Mode
    vocabulary: Vocabulary
    ids: Ids
    counts: NDArray[np.int64]  # of each id
    training: Spans
    held_out: Spans

    @property
    def characters(self) -> int:
        return len(self.ids)

    @property
    def training_size(self) -> int:
        """The predictions in one epoch."""
        return int(self.training["length"].sum())
