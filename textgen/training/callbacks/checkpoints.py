"""Saves at intervals, and keeps a good state to roll back to."""

import math

from textgen.checkpoint.reading import all_finite
from textgen.training.callbacks.base import Logs, RunCallback
from textgen.training.state.snapshot import Snapshot, take_snapshot

FIRST_SAVE_SECONDS = 2.0
SAVE_SECONDS = 5.0  # and as long again for each half a million parameters
_SNAPSHOT_STEPS = 200
_STEPS_TO_PROVE = 3  # an update that ruins the weights shows only in the losses after it


class Divergence(RunCallback):
    """Stops `fit` when the loss is NaN, or twice what knowing nothing would give."""

    def on_train_begin(self, logs: Logs) -> None:
        self._ceiling: float | None = None

    def on_epoch_begin(self, epoch: int, logs: Logs) -> None:
        self._loss = 0.0

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        plan, loss = self.run.plan, logs["batch_loss"]
        # A base model may start worse than that.
        self._ceiling = self._ceiling or 2 * max(math.log(plan.shape.vocabulary_size), loss)
        # A tiny batch can be very surprising, and mean nothing by it.
        self._loss += (loss - self._loss) * min(1, plan.batch_size * plan.seq_length / 256)
        if not self._loss <= self._ceiling:
            self.run.diverged = self.model.stop_training = True


class Checkpoints(RunCallback):
    def on_train_begin(self, logs: Logs) -> None:
        self.good = take_snapshot(self.run)
        self._unproven: Snapshot | None = None
        self._save_at = self.run.progress.seconds + FIRST_SAVE_SECONDS

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        run, progress = self.run, self.run.progress
        if run.diverged:
            self._unproven = None
            return
        with run.off_the_clock():
            if self._unproven and progress.steps >= self._unproven.progress.steps + _STEPS_TO_PROVE:
                self._accept(self._unproven)
            is_due = progress.seconds >= self._save_at or progress.steps % _SNAPSHOT_STEPS == 0
            if is_due and not self._unproven:
                self._unproven = take_snapshot(run)

    def _accept(self, snapshot: Snapshot) -> None:
        self._unproven = None
        if not all_finite(snapshot.arrays):
            self.run.diverged = self.model.stop_training = True
            return
        self.good = snapshot
        if snapshot.progress.seconds >= self._save_at:
            self.run.save(snapshot)
            interval = SAVE_SECONDS * (1 + self.run.plan.shape.parameters / 500_000)
            self._save_at = self.run.progress.seconds + interval
