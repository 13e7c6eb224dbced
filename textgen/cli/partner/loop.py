"""Reads a line, and hands it to the desk, until the input ends."""

import io
import sys
from contextlib import suppress

from textgen.cli import terminal
from textgen.cli.partner import screen
from textgen.cli.partner.desk import Desk, Leave
from textgen.cli.partner.hand import Hand
from textgen.cli.partner.story import Story
from textgen.errors import TextgenError
from textgen.generation.model import TextModel
from textgen.generation.settings import Settings


def converse(model: TextModel, settings: Settings, count: int | None) -> None:
    desk = (Story if model.mode == "prose" else Hand)(model, settings, count)
    with suppress(Leave, EOFError):
        if sys.stdin.isatty() and sys.stdout.isatty():
            _on_a_terminal(desk)
        else:
            _line_by_line(desk)


def _on_a_terminal(desk: Desk) -> None:
    from textgen.cli.partner.editor import line_editor  # slow to import

    if not terminal.quiet:
        screen.tell(f"{desk.greeting} /help lists the commands, and Ctrl-D leaves.")
    editor, refused = line_editor(desk), ""
    while True:
        line, refused = refused, ""
        try:
            line = editor.prompt(default=line)
            if line.startswith("/") and not line.startswith("//"):
                screen.show(f"> {line}", screen.FAINT)
            desk.answer(line)
        except KeyboardInterrupt:
            pass
        except TextgenError as error:
            screen.tell(str(error), screen.HINT)
            if not line.startswith("/"):
                refused = line  # a command stays in the history, an arrow key away


def _line_by_line(desk: Desk) -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    for line in sys.stdin:
        try:
            desk.answer(line.rstrip("\r\n"))
        except TextgenError as error:
            terminal.error(str(error))
