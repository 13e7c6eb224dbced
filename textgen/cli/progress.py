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
from textgen.training.callbacks.base import Logs
from textgen.training.callbacks.status import Display
from textgen.training.run import Run


@contextmanager
def progress_display(run: Run) -> Iterator[list[Display]]:
    display = TerminalDisplay(run)
    if terminal.quiet or not sys.stderr.isatty():
        yield [] if terminal.quiet else [display]
        return
    console = Console(stderr=True)
    with Live(get_renderable=display.bar, console=console, transient=True, redirect_stdout=False):
        yield [display]


class TerminalDisplay(Display):
    def show_sample(self, sample: str) -> None:
        terminal.say(f"\n{self.status().strip()}\n{quoted(sample)}")

    def on_train_end(self, logs: Logs) -> None:
        terminal.say("")

    def bar(self) -> Group:
        row = Table.grid(padding=(0, 1), expand=True)
        row.add_column(ratio=1)
        row.add_row(ProgressBar(1, self.run.spent), Text(self.status()))
        return Group("", row)
