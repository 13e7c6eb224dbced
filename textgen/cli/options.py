"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from textgen.cli import terminal


def _set_quiet(quiet: bool) -> None:
    terminal.quiet |= quiet


Model = Annotated[Path, typer.Argument(metavar="MODEL", help="The folder that `train` wrote.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[
    bool, typer.Option("--quiet", "-q", callback=_set_quiet, help="Print only results and errors.")
]
