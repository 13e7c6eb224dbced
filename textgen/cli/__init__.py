"""The `textgen` command. Each file here parses, calls the library and prints."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from textgen import __version__
from textgen.cli import terminal
from textgen.cli.export import export
from textgen.cli.generate import generate
from textgen.cli.info import info
from textgen.cli.interact import interact
from textgen.cli.options import Quiet
from textgen.cli.score import score
from textgen.cli.train import train
from textgen.errors import OptionError, TextgenError

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in train, generate, interact, score, export, info:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.result(f"textgen {__version__}")
        raise typer.Exit


@app.callback()
def _textgen(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Train a small GRU on any text, and write more of the same.

    Example: textgen generate demo "MACBETH."
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    with terminal.opened():
        status = _run(arguments)
    gc.freeze()  # spares Python a last search for garbage, a tenth of a short command's time
    sys.exit(status)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return app(arguments, prog_name="textgen", standalone_mode=False) or 0
    except typer.TyperException as error:  # wrong usage
        if message := error.format_message():
            terminal.error(f"{message}{'' if message[-1] in '.?' else '.'} See --help.")
        return 2
    except TextgenError as error:
        terminal.error(str(error))
        return 2 if isinstance(error, OptionError) else 1
    except MemoryError:
        terminal.error("Out of memory.")
        return 1
    except terminal.OutputClosed:
        # Python would otherwise complain as it flushes stdout on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
