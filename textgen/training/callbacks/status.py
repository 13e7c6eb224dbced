"""What a progress display shows, wherever it is drawn."""

from typing import TYPE_CHECKING

from textgen.training.callbacks.base import Logs, RunCallback
from textgen.training.report.card import samples_of
from textgen.wording import duration

if TYPE_CHECKING:
    from textgen.training.run import Run

_SAMPLES = 4  # one follows each such share of the budget, but the last


class Display(RunCallback):
    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self._loss: float | None = None
        self._samples = int(run.spent * _SAMPLES)

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        run, loss = self.run, logs["batch_loss"]
        if run.diverged:
            self._loss = None
            return
        self._loss = loss if self._loss is None else 0.8 * self._loss + 0.2 * loss
        if self._samples < (due := int(run.spent * _SAMPLES)) < _SAMPLES:
            self._samples = due
            with run.off_the_clock():
                self.show_sample(samples_of(run.current_model(), 120, seed=due))

    def show_sample(self, sample: str) -> None:
        raise NotImplementedError

    def status(self) -> str:
        run, plan, progress = self.run, self.run.plan, self.run.progress
        parts = [f"{int(100 * run.spent):3}%"]
        if self._loss is not None:
            parts.append(f"loss {self._loss:.3f}")
        if progress.val_loss is not None:
            parts.append(f"held-out {progress.val_loss:.3f}")
        if (seconds := progress.seconds - plan.first_second) > 0 and run.spent:
            speed = (progress.steps - plan.first_step) * plan.batch_size * plan.seq_length / seconds
            left = seconds * (1 - run.spent) / run.spent
            parts += [f"{speed / 1000:,.0f}k chars/s", f"{duration(left)} left"]
        return "  ".join(parts)
