"""Keeps an average of the recent weights, which is a better model than any one of them."""

from textgen.training.callbacks.base import Logs, RunCallback

_MEMORY = 0.15  # of the steps so far
_STEPS_BETWEEN = 4  # neighbouring steps differ little


class Averaging(RunCallback):
    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        run = self.run
        steps = run.progress.steps - run.plan.first_step
        share = _STEPS_BETWEEN / (_MEMORY * steps)
        if share > 0.25 or run.own_rate is None:  # too soon, or not the plan's schedule
            run.average = {}
        elif steps % _STEPS_BETWEEN == 0:
            latest = run.latest_weights()
            old = run.average or latest
            run.average = {name: old[name] + share * (latest[name] - old[name]) for name in old}
