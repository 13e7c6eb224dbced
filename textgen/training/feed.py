"""Batches as `tf.data` datasets."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from textgen.backend import tf
from textgen.corpus.corpus import Corpus
from textgen.training.batches import Position, TrainingBatches, Window, held_out_batches
from textgen.training.planning.plan import Plan

_MOST_LOGITS = 4_000_000


class Feed:
    """The training batches. `tf.data` reads ahead, so this remembers where each step began."""

    def __init__(self, corpus: Corpus, plan: Plan) -> None:
        self._batches = TrainingBatches(corpus, plan.batch_size, plan.seq_length, plan.seed)
        self._shape = plan.batch_size, plan.seq_length
        self.go_to(0, self._batches.first_position())

    def go_to(self, step: int, position: Position) -> None:
        self._positions = {step: position}

    def position_at(self, step: int) -> Position:
        return self._positions[step]

    def dataset(self, first_step: int) -> tf.data.Dataset:
        start = self._positions[first_step]
        positions = self._positions = {first_step: start}  # out of an older dataset's reach

        def batches() -> Iterator[tuple[object, ...]]:
            position = start
            for step in count(first_step):
                batch, position = self._batches.batch(step, position)
                positions[step + 1] = position
                positions.pop(step - 64, None)
                yield tuple(batch)

        ids, flags, weights = (
            tf.TensorSpec(self._shape, dtype) for dtype in (tf.int32, tf.bool, tf.float32)
        )
        signature = Window(ids, flags), ids, weights
        return _by_rows(tf.data.Dataset.from_generator(batches, output_signature=signature))


def held_out_dataset(corpus: Corpus, rows: int) -> tf.data.Dataset:
    fitting = max(8, _MOST_LOGITS // (rows * len(corpus.vocabulary)))
    length = min(256, fitting, -(-int(corpus.held_out["length"].sum()) // rows))
    batches = held_out_batches(corpus, rows, length)
    arrays = tf.nest.map_structure(lambda *parts: np.stack(parts), *batches)
    return _by_rows(tf.data.Dataset.from_tensor_slices(tuple(arrays)))


def _by_rows(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Every worker makes the whole batch, and takes the same rows of it each time."""
    options = tf.data.Options()
    options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.DATA
    return dataset.prefetch(1).with_options(options)
