"""Measures the held-out loss, and keeps the weights that did best."""

import math

from textgen.training.callbacks.base import Logs, RunCallback

_SHARES = 8  # of the budget; a validation follows each
_TRAINING_A_VALIDATION = 40  # in held-out sizes, so that it costs about a hundredth
_ENOUGH_TO_CHOOSE_BY = 1500  # held-out characters


class Validation(RunCallback):
    """Unless the budget is a time, it is due by the step alone, so a resume changes nothing."""

    def on_train_begin(self, logs: Logs) -> None:
        plan, held_out = self.run.plan, int(self.run.corpus.held_out["length"].sum())
        steps = _TRAINING_A_VALIDATION * held_out / (plan.batch_size * plan.seq_length)
        self._interval = max(500, math.ceil(steps))
        # A few items favour some early weights by chance, so later ones win unless clearly worse.
        self._noise = 0 if held_out >= _ENOUGH_TO_CHOOSE_BY else 1.5 / math.sqrt(held_out)

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        self._shares_before = int(self.run.spent * _SHARES)

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        run, progress = self.run, self.run.progress
        stopped_by_a_callback = self.model.stop_training and not run.stopped_by
        is_due = (
            batch + 1 == run.plan.steps_per_epoch
            or progress.steps % self._interval == 0
            or int(run.spent * _SHARES) > self._shares_before
            or stopped_by_a_callback
        )
        if is_due and not run.diverged:
            progress.val_loss = run.validate()
            if not math.isfinite(progress.val_loss):
                run.diverged = self.model.stop_training = True
                return
            lowest = min(progress.val_loss, progress.lowest_val_loss or math.inf)
            progress.lowest_val_loss = lowest
            if progress.val_loss <= lowest + self._noise:
                progress.kept_val_loss, run.best_weights = progress.val_loss, run.weights()
