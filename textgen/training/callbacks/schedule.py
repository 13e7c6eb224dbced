"""Counts steps and time, sets the learning rate, and stops when the budget is spent."""

import time
from typing import Any

from textgen.backend import keras
from textgen.training.callbacks.base import Logs, RunCallback

_WARM_UP_STEPS = 20
_DECAY_FROM = 0.2  # of the budget
_FLOOR = 0.15  # of the rate; averaging the weights takes out the noise that is left


class Schedule(RunCallback):
    def on_train_begin(self, logs: Logs) -> None:
        self._last_end: float | None = None  # the first step traces, which is not training

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        run, plan = self.run, self.run.plan
        self._rate_used = run.rate
        if self._rate_used != run.own_rate:
            run.own_rate = None  # another callback has taken the rate over
        if run.own_rate is not None:
            warm_up = min(_WARM_UP_STEPS, 1 + (plan.steps - plan.first_step) // 10)
            warm = min(1, (run.progress.steps - plan.first_step + 1) / warm_up)
            cool = _FLOOR + (1 - _FLOOR) * min(1, (1 - run.spent) / (1 - _DECAY_FROM))
            run.set_rate(plan.learning_rate * warm * cool)
            self._rate_used = run.own_rate

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        run, now = self.run, time.perf_counter() - self.run.seconds_off_the_clock
        # Workers must decide alike: all go by the chief's clock, and stop on anyone's signal.
        shared = run.devices.from_all(now - (self._last_end or now), run.interruption.signal)
        seconds, run.stopped_by, self._last_end = float(shared[0, 0]), int(shared[:, 1].max()), now
        run.progress.steps += 1
        run.progress.seconds += seconds
        logs["learning_rate"] = self._rate_used
        if seconds:
            logs["chars_per_second"] = run.plan.batch_size * run.plan.seq_length / seconds
        if run.spent >= 1 or run.stopped_by:
            self.model.stop_training = True


def lower_rate(net: keras.Model, latest: float, factor: float) -> None:
    """For a rate that the user sets: a number, or a schedule."""
    rate = getattr(net.optimizer, "inner_optimizer", net.optimizer)._learning_rate
    if isinstance(rate, keras.Variable):
        rate.assign(latest * factor)
    else:
        net.optimizer.learning_rate = _Lowered(rate, factor)
        net.train_function = None  # a schedule is part of the traced step


class _Lowered(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, rate: Any, factor: float) -> None:
        self._rate, self._factor = rate, factor

    def __call__(self, step: Any) -> Any:
        takes_step = isinstance(self._rate, keras.optimizers.schedules.LearningRateSchedule)
        return self._factor * (self._rate(step) if takes_step else self._rate())
