"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from textgen.cli import terminal


def _set_quiet(quiet: bool) -> None:
    terminal.quiet |= quiet


def reading_option(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(
        *names, help=help, rich_help_panel="Reading (detected, unless given)", **details
    )


Encoding = Annotated[str | None, reading_option("Such as cp1252 or shift-jis.", metavar="NAME")]
Column = Annotated[str | None, reading_option("A table's column of text.", metavar="NAME|N")]
Header = Annotated[
    bool | None,
    reading_option(
        "Whether a table names its columns.", "--header/--no-header", show_default=False
    ),
]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="The folder that `train` wrote.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[
    bool, typer.Option("--quiet", "-q", callback=_set_quiet, help="Print only results and errors.")
]
