"""One training run: builds the network, the data and the callbacks, and calls `fit`."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from textgen.backend import keras
from textgen.checkpoint import writing
from textgen.checkpoint.manifest import Manifest
from textgen.checkpoint.reading import all_finite
from textgen.corpus.copying import corpus_filter
from textgen.errors import TextgenError, notify
from textgen.generation.model import TextModel
from textgen.training.assembly import assemble
from textgen.training.callbacks.averaging import Averaging
from textgen.training.callbacks.base import RunCallbacks
from textgen.training.callbacks.checkpoints import Checkpoints, Divergence
from textgen.training.callbacks.log import MetricsLog, TensorBoardLog
from textgen.training.callbacks.schedule import Schedule, lower_rate
from textgen.training.callbacks.validation import Validation
from textgen.training.devices import Devices, failures_explained
from textgen.training.feed import Feed, held_out_dataset
from textgen.training.interruption import Interruption
from textgen.training.network.hooks import with_hooks
from textgen.training.planning.plan import Plan
from textgen.training.report.card import model_card
from textgen.training.state.record import Progress, Record
from textgen.training.state.snapshot import Snapshot, restore, take_snapshot
from textgen.weights import Weights

if TYPE_CHECKING:
    from textgen.training.job import Job

_ROLLBACKS = 4
_ROLLBACK_RATE = 0.25


class Run:
    def __init__(self, job: "Job", plan: Plan, devices: Devices) -> None:
        self.job, self.plan, self.devices = job, plan, devices
        corpus = self.corpus = job.corpus
        self.folder = job.folder
        self.progress = Progress()
        self.average: Weights = {}
        self.best_weights: Weights = {}
        self.saved = Manifest(
            corpus.mode,
            corpus.vocabulary,
            plan.shape,
            corpus.label_counts,
            corpus.longest_span,
            corpus.separator,
        )
        self.interruption, self.resources = Interruption(), ExitStack()
        self.stopped_by = 0  # a signal's number
        self.diverged = False
        self.seconds_off_the_clock = 0.0

        rows = -(-min(len(corpus.held_out), 64) // devices.replicas) * devices.replicas
        self._held_out = held_out_dataset(corpus, rows) if rows else None
        self.feed, self._filter = Feed(corpus, plan), corpus_filter(corpus)
        self.net = assemble(job, plan, devices, rows)
        if job.resumed:
            restore(self, job.resumed.progress, job.resumed.arrays)
            self.saved = job.resumed.manifest
        # The rate that the plan last set; None if the user's optimizer or callback sets it.
        self.own_rate: float | None = None if job.request.optimizer else self.rate

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        return self.plan.spent(self.progress.steps, self.progress.seconds)

    @property
    def rate(self) -> float:
        return float(self.net.optimizer.learning_rate.numpy())

    def set_rate(self, rate: float) -> None:
        self.net.optimizer.learning_rate = rate
        self.own_rate = self.rate

    def fit(self, callbacks: Sequence[keras.callbacks.Callback]) -> None:
        """Trains until the budget is spent, a callback stops it, or a signal comes; then saves."""
        with self.interruption, self.resources, failures_explained():
            if self.devices.is_chief and not self.job.resumed:
                writing.remove_logs(self.folder)
            logs = [MetricsLog, TensorBoardLog] if self.job.tensorboard else [MetricsLog]
            checkpoints = Checkpoints(self)
            self._callbacks = RunCallbacks(
                self,
                [
                    Schedule(self),
                    Divergence(self),
                    Averaging(self),
                    *(log(self) for log in logs if self.devices.is_chief),
                    *with_hooks(self.net, list(callbacks)),
                    *([Validation(self)] if self._held_out is not None else []),
                    checkpoints,
                ],
            )
            self._callbacks.begin()
            while not (last := self._fit_to_the_end()):
                self._roll_back(checkpoints.good)
            self._finish(last)
            self._callbacks.end()

    def validate(self) -> float:
        with self.off_the_clock():
            # `evaluate` shares its metrics with the epoch that it interrupts.
            borrowed = [*self.net.metrics_variables, *self.net.weights]
            values = [variable.numpy() for variable in borrowed]
            self.net._assign_saved_weights(self.average)
            self.net.evaluate(self._held_out, callbacks=self._callbacks)
            for variable, value in zip(borrowed, values, strict=True):
                variable.assign(value)
        return self._callbacks.held_out_loss

    def save(self, snapshot: Snapshot, val_loss: float | None = None) -> None:
        job, progress = self.job, snapshot.progress
        given = job.resumed.record.given if job.resumed else job.request.given
        record = Record(
            self.plan,
            progress,
            given,
            job.reading,
            self.corpus.fingerprint,
            job.val,
            self.corpus.val_fingerprint,
        )
        self.saved = replace(
            self.saved,
            steps=progress.steps,
            seconds=progress.seconds,
            val_nats_per_char=progress.kept_val_loss if val_loss is None else val_loss,
            run=record.to_json(),
        )
        self.model = TextModel(self.saved, snapshot.weights, self._filter, self.folder.name)
        if self.devices.is_chief:
            files = {"weights": snapshot.weights, "state": snapshot.arrays}
            if "filter" not in self.saved.files:
                files["filter"] = {
                    name: np.asarray(x) for name, x in self._filter._asdict().items()
                }
            self.saved = writing.save(self.folder, self.saved, **files)

    def weights(self) -> Weights:
        return self.average or self.latest_weights()

    def latest_weights(self) -> Weights:
        return {name: w.numpy() for name, w in self.net._saved_weights().items()}

    def current_model(self) -> TextModel:
        return TextModel(self.saved, self.weights())

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """A budget counts training, not validating or saving."""
        start = time.perf_counter()
        yield
        self.seconds_off_the_clock += time.perf_counter() - start

    def _fit_to_the_end(self) -> Snapshot | None:
        """The last state, or None if training diverged."""
        per_epoch = self.plan.steps_per_epoch
        self.net.stop_training = False
        while self.spent < 1 and not (self.net.stop_training or self.stopped_by):
            epoch, done = divmod(self.progress.steps, per_epoch)
            self.net.fit(
                self.feed.dataset(self.progress.steps),
                initial_epoch=epoch,
                epochs=epoch + 1 if done else self._callbacks.params["epochs"],
                steps_per_epoch=per_epoch - done,
                callbacks=self._callbacks,
                shuffle=False,
            )
        last = None if self.diverged else take_snapshot(self)
        return last if last and all_finite(last.arrays) else None

    def _roll_back(self, good: Snapshot) -> None:
        failed = self.progress
        if failed.rollbacks == _ROLLBACKS:
            if good.progress.steps:
                self.save(good)
            raise TextgenError(
                f"The loss exploded {_ROLLBACKS + 1} times, last at step {failed.steps:,}. "
                + (f"{self.folder} keeps the last good model. " if good.progress.steps else "")
                + "Try a lower --learning-rate."
            )
        notify(
            f"The loss exploded at step {failed.steps:,}. Going back to step "
            f"{good.progress.steps:,}, with a quarter of the learning rate (try "
            f"{failed.rollbacks + 2} of {_ROLLBACKS + 1})."
        )
        rate = self.rate
        restore(self, good.progress, good.arrays)
        self.progress.rollbacks = failed.rollbacks + 1
        self.plan = replace(self.plan, learning_rate=self.plan.learning_rate * _ROLLBACK_RATE)
        if self.own_rate is None:
            lower_rate(self.net, rate, _ROLLBACK_RATE)
        else:
            self.own_rate = self.rate
        self.diverged = False

    def _finish(self, last: Snapshot) -> None:
        """After a signal, the latest weights may be the best. They are the ones to generate with,
        but the saved state does not know of them, so that a resume ends as it would have."""
        best, loss = self.progress.kept_val_loss, None
        if self.stopped_by and self._held_out is not None:
            self.save(last)  # first, as a SIGKILL may follow soon
            if (latest := self.validate()) < (math.inf if best is None else best):
                last, loss = last._replace(weights=self.weights()), latest
        self.save(last, loss)
        if self.devices.is_chief:
            writing.save_card(self.folder, model_card(self, self.model))
