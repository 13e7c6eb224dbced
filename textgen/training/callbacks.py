"""The parts of a run that happen between steps, as ordinary Keras callbacks."""

import time
from typing import TYPE_CHECKING, Any

from textgen.training.backend import keras

if TYPE_CHECKING:
    from textgen.training.run import Run

Logs = dict[str, Any]

_WARM_UP_STEPS = 20
_DECAY_FROM = 0.2  # of the budget
_VALIDATIONS = 8  # at least, over the budget


class RunCallback(keras.callbacks.Callback):
    def __init__(self, run: "Run") -> None:
        super().__init__()
        self.run = run


class Schedule(RunCallback):
    """Counts steps and time, sets the learning rate, and stops when the budget is spent."""

    def on_train_begin(self, logs: Logs) -> None:
        self._last_step_ended: float | None = None  # the first step traces, which is not training

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        run = self.run
        warm = min(1, (run.progress.steps + 1) / min(_WARM_UP_STEPS, 1 + run.plan.steps // 10))
        cool = min(1, (1 - run.spent) / (1 - _DECAY_FROM))
        self.model.optimizer.learning_rate = run.plan.learning_rate * warm * cool

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        progress, now = self.run.progress, time.perf_counter()
        progress.steps += 1
        progress.seconds += now - (self._last_step_ended or now)
        self._last_step_ended = now
        if self.run.spent >= 1:
            self.model.stop_training = True


class Validation(RunCallback):
    """Measures the held-out loss after each epoch, and in between if epochs are long."""

    def on_train_begin(self, logs: Logs) -> None:
        self._last_step, self._last_spent = self.run.progress.steps, self.run.spent
        self._latest: Logs = {}

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        if self.run.spent - self._last_spent >= 1 / _VALIDATIONS:
            self._validate()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        if self.run.progress.steps > self._last_step:
            self._validate()
        logs.update(self._latest)

    def _validate(self) -> None:
        self._last_step, self._last_spent = self.run.progress.steps, self.run.spent
        self._latest = {"val_loss": self.run.validate()}


class Checkpoints(RunCallback):
    """Keeps the best model so far in the folder."""

    def on_test_end(self, logs: Logs) -> None:
        best, latest = self.run.saved.val_nats_per_char, self.run.held_out_loss(logs)
        if best is None or latest < best:
            self.run.save(latest)

    def on_train_end(self, logs: Logs) -> None:
        if self.run.saved.val_nats_per_char is None:
            self.run.save(None)
