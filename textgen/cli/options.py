"""Arguments and options that several commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from textgen.cli import terminal
from textgen.generation.settings import Options, Precision, Settings
from textgen.text import unescaped


def settings_from(arguments: Mapping[str, Any]) -> Settings:
    """The sampling options among a command's arguments."""
    given = {name: value for name, value in arguments.items() if name in Options.__annotations__}
    stops = [unescaped(text) for text in given.get("stop") or []]
    return Settings.from_keywords(given | {"stop": stops})


def _set_quiet(quiet: bool) -> None:
    terminal.quiet |= quiet


def group(title: str) -> Callable[..., Any]:
    """Makes options that --help shows together, from their help and then typer's arguments."""

    def option(help: str, *names: str, **details: Any) -> Any:
        if names:  # a switch, unless it names a value; typer would show <bool>
            details.setdefault("metavar", "")
        return typer.Option(*names, help=help, rich_help_panel=title, **details)

    return option


reading_option = group("Reading (detected, unless given)")
samples_option = group("Samples")
_steering = group("Steering")
_output = group("Output")

Encoding = Annotated[str | None, reading_option("Such as cp1252 or shift-jis.", metavar="NAME")]
Column = Annotated[str | None, reading_option("A table's column of text.", metavar="NAME|N")]
Header = Annotated[
    bool | None,
    reading_option(
        "Whether a table names its columns.", "--header/--no-header", show_default=False
    ),
]


Temperature = Annotated[
    float, _steering("0 takes the likeliest; above 1 is wild.", "--temperature", "-t", metavar="T")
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
    samples_option("New characters; for an item, the most.", show_default="500 of prose"),
]
Seed = Annotated[int | None, samples_option("Repeat the same text.")]
PrecisionOption = Annotated[Precision, samples_option("auto is int8 where that is faster.")]
Model = Annotated[
    Path, typer.Argument(metavar="MODEL", help="The folder that `train` wrote, or demo.")
]
Json = Annotated[bool, _output("Print the result as JSON.", "--json")]
Quiet = Annotated[
    bool, _output("Print only results and errors.", "--quiet", "-q", callback=_set_quiet)
]
