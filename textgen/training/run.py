"""One training run: builds the network, the data and the callbacks, and calls `fit`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from textgen.checkpoint import writing
from textgen.checkpoint.manifest import Manifest
from textgen.corpus.corpus import Corpus
from textgen.generation.model import TextModel
from textgen.training.backend import keras, tf
from textgen.training.batches import Batch, TrainingBatches, Window, held_out_batches
from textgen.training.callbacks import Checkpoints, Logs, Schedule, Validation
from textgen.training.fused import training_path
from textgen.training.model import MyModel
from textgen.training.optimizer import MuonAdamW
from textgen.training.plan import Plan
from textgen.weights import Weights


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0


class Run:
    def __init__(self, corpus: Corpus, plan: Plan, folder: Path) -> None:
        self.corpus, self.plan, self.folder = corpus, plan, folder
        self.progress = Progress()
        self.saved = Manifest(
            corpus.mode,
            corpus.vocabulary,
            plan.shape,
            corpus.label_counts,
            corpus.longest_span,
            corpus.separator,
        )

        shape = plan.shape
        self.net = MyModel(
            shape.vocabulary_size,
            shape.embedding_dim,
            shape.units,
            layers=shape.layers,
            dropout=plan.dropout,
            recurrent_dropout=plan.recurrent_dropout,
            seed=plan.seed,
        )
        # Keras's default reduction would count padding as characters.
        loss = keras.losses.SparseCategoricalCrossentropy(
            from_logits=True, reduction="mean_with_sample_weight"
        )
        self.net.compile(optimizer=MuonAdamW(plan.learning_rate), loss=loss)
        rows = max(1, min(len(corpus.held_out), 64))
        self.net._carry_states(plan.batch_size, rows)
        self._held_out = _stacked(list(held_out_batches(corpus, rows, 256)))

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        by_clock = self.progress.seconds / self.plan.seconds if self.plan.seconds else 0
        return min(1, max(self.progress.steps / self.plan.steps, by_clock))

    @property
    def engine(self) -> str:
        if path := training_path():
            return f"the CPU ({path.name})"
        return "the GPU (cuDNN)" if tf.config.get_visible_devices("GPU") else "the CPU (Keras)"

    def fit(self, callbacks: Sequence[keras.callbacks.Callback]) -> None:
        validation = [Validation(self)] if self._held_out else []
        self._callbacks = keras.callbacks.CallbackList(
            [Schedule(self), *validation, Checkpoints(self), *callbacks],
            add_history=True,
            model=self.net,
            verbose=0,
            epochs=-(-self.plan.steps // self.plan.steps_per_epoch),
            steps=self.plan.steps_per_epoch,
        )
        self.net.fit(
            self._training_data(),
            epochs=self._callbacks.params["epochs"],
            steps_per_epoch=self.plan.steps_per_epoch,
            callbacks=self._callbacks,
            shuffle=False,
        )

    def validate(self) -> float:
        # `evaluate` shares its metrics with the epoch that it interrupts.
        running = [variable.numpy() for variable in self.net.metrics_variables]
        logs = self.net.evaluate(self._held_out, callbacks=self._callbacks, return_dict=True)
        for variable, value in zip(self.net.metrics_variables, running, strict=True):
            variable.assign(value)
        return self.held_out_loss(logs)

    def held_out_loss(self, logs: Logs) -> float:
        return float(self.net.get_metrics_result()["loss"]) + self.corpus.unknown_surcharge

    def save(self, val_nats_per_char: float | None) -> None:
        manifest = replace(
            self.saved,
            steps=self.progress.steps,
            seconds=self.progress.seconds,
            val_nats_per_char=val_nats_per_char,
        )
        self.saved = writing.save(self.folder, manifest, weights=self._weights())

    def current_model(self) -> TextModel:
        return TextModel(self.saved, self._weights())

    def _weights(self) -> Weights:
        return dict(zip(self.plan.shape.arrays, self.net.get_weights(), strict=True))

    def _training_data(self) -> tf.data.Dataset:
        plan = self.plan
        source = TrainingBatches(self.corpus, plan.batch_size, plan.seq_length, plan.seed)

        def batches() -> Iterator[tuple[object, ...]]:
            position = source.first_position()
            for step in count():
                batch, position = source.batch(step, position)
                yield tuple(batch)

        ids, flags, weights = (
            tf.TensorSpec((plan.batch_size, plan.seq_length), dtype)
            for dtype in (tf.int32, tf.bool, tf.float32)
        )
        signature = Window(ids, flags), ids, weights
        return tf.data.Dataset.from_generator(batches, output_signature=signature).prefetch(1)


def _stacked(batches: list[Batch]) -> tf.data.Dataset | None:
    if not batches:
        return None
    arrays = tf.nest.map_structure(lambda *parts: np.stack(parts), *batches)
    return tf.data.Dataset.from_tensor_slices(tuple(arrays))
