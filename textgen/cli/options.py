"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from textgen.cli import terminal
from textgen.generation.settings import Precision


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


def _steering(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Steering", **details)


Temperature = Annotated[
    float, _steering("0 takes the likeliest; above 1 is wild.", "--temperature", "-t")
]
TopK = Annotated[int, _steering("Draw from the K likeliest.", metavar="K", show_default="all")]
TopP = Annotated[float, _steering("Draw from the likeliest that add up to P.", metavar="P")]
MinP = Annotated[float, _steering("Drop what is under P times the likeliest.", metavar="P")]
RepeatPenalty = Annotated[float, _steering("Against repeated sequences; 2 is strong.", metavar="X")]
Stop = Annotated[
    list[str] | None,
    _steering(r"End before this; \n is a newline. May be repeated.", metavar="TEXT"),
]
Match = Annotated[str | None, _steering("Keep only samples that match in full.", metavar="REGEX")]
Exclude = Annotated[
    Path | None, _steering("Reject samples with a word of this list.", metavar="FILE")
]
Novel = Annotated[bool, _steering("Copy no item or long passage of the corpus.", "--novel")]
Label = Annotated[str | None, _steering("The style to write in.", show_default="any")]
Length = Annotated[
    int | None,
    typer.Option(
        help="New characters in a sample; for an item, the most.", show_default="500 of prose"
    ),
]
Seed = Annotated[int | None, typer.Option(help="Repeat the same text.")]
PrecisionOption = Annotated[Precision, typer.Option(help="auto is int8 where that is faster.")]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="The folder that `train` wrote.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[
    bool, typer.Option("--quiet", "-q", callback=_set_quiet, help="Print only results and errors.")
]
