"""Shows a run as it goes: a bar on a terminal, and now and then a line and a sample."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from textgen.cli import terminal
from textgen.cli.preview import quoted
from textgen.training.callbacks import Logs, RunCallback
from textgen.training.run import Run
from textgen.wording import duration, shortened

_REPORTS = 4  # over the budget


@contextmanager
def progress_display(run: Run) -> Iterator[list[RunCallback]]:
    if terminal.quiet:
        yield []
        return
    display = ProgressDisplay(run)
    if not sys.stderr.isatty():
        yield [display]
        return
    console = Console(stderr=True)
    with Live(get_renderable=display.bar, console=console, transient=True, redirect_stdout=False):
        yield [display]


class ProgressDisplay(RunCallback):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._loss: float | None = None
        self._held_out: float | None = None
        self._reports = int(run.spent * _REPORTS)

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        loss = logs["batch_loss"]
        self._loss = loss if self._loss is None else 0.8 * self._loss + 0.2 * loss
        if self._reports < (due := int(self.run.spent * _REPORTS)) < _REPORTS:
            self._reports = due
            sample = self._sample(seed=due)
            terminal.say(f"\n{self.run.spent:.0%}  {self._status()}")
            terminal.say(quoted(sample))

    def on_test_end(self, logs: Logs) -> None:
        self._held_out = self.run.held_out_loss(logs)

    def on_train_end(self, logs: Logs) -> None:
        terminal.say("")

    def bar(self) -> Group:
        row = Table.grid(padding=(0, 1), expand=True)
        row.add_column(ratio=1)
        row.add_row(
            ProgressBar(1, self.run.spent),
            Text(f"{int(100 * self.run.spent):3}%  {self._status()}"),
        )
        return Group("", row)

    def _sample(self, seed: int) -> str:
        model = self.run.current_model()
        if model.mode == "lines":
            return "\n".join(
                shortened(item, 76) for item in model.generate_many(count=3, seed=seed)
            )
        return model.generate(length=120, seed=seed)

    def _status(self) -> str:
        run, parts = self.run, []
        if self._loss is not None:
            parts.append(f"loss {self._loss:.3f}")
        if self._held_out is not None:
            parts.append(f"held-out {self._held_out:.3f}")
        if seconds := run.progress.seconds:
            speed = run.progress.steps * run.plan.batch_size * run.plan.seq_length / seconds
            left = seconds * (1 - run.spent) / run.spent
            parts += [f"{speed / 1000:,.0f}k chars/s", f"{duration(left)} left"]
        return "  ".join(parts) or "starting"
