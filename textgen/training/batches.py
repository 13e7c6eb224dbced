"""Spans to batches, with no padding.

Each row of a batch is a lane that reads one span after another, a window at a time, and restarts
its state where a span begins. Lane r takes spans r, r + rows, r + 2 rows, ... of an endless
shuffled order. That order is computed, not stored, so a `Position` is all there is to remember.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from textgen.corpus.corpus import Corpus, Spans
from textgen.randomness import Integers, shuffled
from textgen.vocabulary import START_ID, UNKNOWN_ID
from textgen.weights import Floats, Ids

_UNLABELLED = 0.1


class Window(NamedTuple):
    """Inputs whose rows go on from the batch before, except where they restart."""

    ids: Any  # (batch, length)
    restarts: Any  # (batch, length): the state is zeroed before these steps


class Batch(NamedTuple):
    inputs: Window
    targets: Ids  # (batch, length)
    weights: Floats  # (batch, length): 0 where a held-out lane has run out


class Position(NamedTuple):
    turns: Integers  # (rows,): how many spans each lane has finished
    offsets: Integers  # (rows,): how far it is into the next


class TrainingBatches:
    def __init__(self, corpus: Corpus, rows: int, length: int, seed: int) -> None:
        self._corpus, self._rows, self._length, self._seed = corpus, rows, length, seed
        self._most_spans = length // int(corpus.training["length"].min()) + 2
        # Rare characters sometimes stand in for those that the corpus lacks (Good and Turing's
        # estimate), so that the unknown id has an honest probability.
        self._unknown_rates = 0.5 / np.maximum(corpus.counts, 1.0) ** 2 + 1e-5
        self._unknown_rates[: corpus.vocabulary.first_character_id] = 0

    def first_position(self) -> Position:
        return Position(np.zeros(self._rows, np.int64), np.zeros(self._rows, np.int64))

    def batch(self, step: int, position: Position) -> tuple[Batch, Position]:
        batch, after = _cut(self._corpus, self._spans, position, self._length, self._most_spans)
        chance = np.random.default_rng([self._seed, step]).random((self._rows, self._length + 1))
        for ids, draws in (batch.inputs.ids, chance[:, :-1]), (batch.targets, chance[:, 1:]):
            ids[draws < self._unknown_rates[ids]] = UNKNOWN_ID
        # Without its label now and then, so that the start id comes to mean any label.
        batch.inputs.ids[batch.inputs.restarts & (chance[:, 1:] > 1 - _UNLABELLED)] = START_ID
        return batch, after

    def _spans(self, numbers: Integers) -> Spans:
        spans = self._corpus.training
        epochs, places = np.divmod(numbers, len(spans))
        return spans[shuffled(places, len(spans), epochs + (self._seed << 20) % 2**62)]


def held_out_batches(corpus: Corpus, rows: int, length: int) -> Iterator[Batch]:
    """Every held-out span once, longest first so that the lanes end together."""
    spans = corpus.held_out[np.argsort(-corpus.held_out["length"], kind="stable")]
    filler = np.array([(-1, length, UNKNOWN_ID, 0)], spans.dtype)
    spans = np.concatenate([spans, filler])
    position = Position(np.zeros(rows, np.int64), np.zeros(rows, np.int64))
    while True:
        batch, position = _cut(
            corpus, lambda numbers: spans.take(numbers, mode="clip"), position, length, length + 1
        )
        if not batch.weights.any():
            return
        yield batch


def _cut(
    corpus: Corpus,
    spans_at: Callable[[Integers], Spans],
    position: Position,
    length: int,
    most_spans: int,
) -> tuple[Batch, Position]:
    """The next window of every lane. A span that starts at -1 is filler."""
    rows = len(position.turns)
    lanes = np.arange(rows)[:, None]
    spans = spans_at((position.turns[:, None] + np.arange(most_spans)) * rows + lanes)
    ends = spans["length"].cumsum(axis=1) - position.offsets[:, None]  # (rows, most_spans)

    # One column more than the window, which is where the next one starts.
    ended_here = np.zeros((rows, length + 2), np.int64)
    ended_here[lanes, np.minimum(ends, length + 1)] = 1
    turns = ended_here[:, :-1].cumsum(axis=1)  # (rows, length + 1)
    offsets = np.arange(length + 1) - (ends - spans["length"])[lanes, turns]
    after = Position(position.turns + turns[:, -1], offsets[:, -1])

    span, offsets = spans[lanes, turns[:, :-1]], offsets[:, :-1]
    real = span["start"] >= 0
    at = np.where(real, span["start"] + offsets, 0)
    restarts = offsets == 0
    inputs = np.where(restarts, span["opener"], corpus.ids[at - 1])
    return Batch(Window(inputs, restarts), corpus.ids[at], real.astype(np.float32)), after
