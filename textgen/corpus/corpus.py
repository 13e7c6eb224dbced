"""A corpus, ready to train on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgen.checkpoint.manifest import Mode
from textgen.vocabulary import FIRST_LABEL_ID, UNKNOWN_ID, UNKNOWN_NATS, Vocabulary
from textgen.weights import Ids

# A span is learnt from a fresh state. Its opener, the start id or a label's, is read first; then
# its characters, and for an item the end id. Spans of equal text, in any letter case, share a key.
SPAN = np.dtype([("start", "<i8"), ("length", "<i4"), ("opener", "<i4"), ("key", "<u4")])
Spans = NDArray[Any]


def blocks(spans: Spans) -> Iterator[Spans]:
    """Views that are small enough to compute with."""
    return (spans[start : start + (1 << 18)] for start in range(0, len(spans), 1 << 18))


@dataclass(frozen=True)
class StoredIds:
    """Indexed like an array of ids, but two bytes each, and on disk."""

    codes: NDArray[np.uint16]
    ids_by_code: Ids

    def __getitem__(self, places: Any) -> Ids:
        return self.ids_by_code[self.codes[places]]


@dataclass(frozen=True)
class Corpus:
    name: str
    origin: str  # in words: which files, and which column
    mode: Mode
    separator: str | None
    vocabulary: Vocabulary
    ids: StoredIds
    counts: NDArray[np.int64]  # of each id
    training: Spans
    held_out: Spans
    items: int  # for prose, documents
    fingerprint: str
    val_fingerprint: str | None  # if the user gave the held-out part

    @property
    def characters(self) -> int:
        """An item's end counts as one."""
        return int(self.counts.sum())

    @cached_property
    def training_size(self) -> int:
        """The predictions in one epoch."""
        return int(self.training["length"].sum(dtype=np.int64))

    @cached_property
    def label_counts(self) -> tuple[int, ...]:
        """How many spans each label has."""
        size = self.vocabulary.first_character_id
        spans = [*blocks(self.training), self.held_out]
        counts = np.sum([np.bincount(block["opener"], minlength=size) for block in spans], axis=0)
        return tuple(counts[FIRST_LABEL_ID:].tolist())

    @cached_property
    def longest_span(self) -> int:
        return int(self.training["length"].max())

    @cached_property
    def unknown_surcharge(self) -> float:
        """What `score` would add to the held-out loss, for characters outside the vocabulary."""
        ids = np.concatenate([self.ids_of(span) for span in self.held_out])
        return float(np.mean(ids == UNKNOWN_ID)) * UNKNOWN_NATS

    def ids_of(self, span: Any) -> Ids:
        return self.ids[span["start"] : span["start"] + span["length"]]
