"""Colours and bars. Off a terminal, or with NO_COLOR, everything is plain."""

import math
import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import groupby, islice

from textgen.cli import terminal
from textgen.wording import printable

PLAIN, MODEL, FAINT, HINT = "", "36", "2", "33"

# A character's style, by the chance that the model gave it.
_SURPRISE = [(0.5, FAINT), (0.1, PLAIN), (0.01, "33"), (0, "1;31")]
_BARS = 10
_USAGE = 19  # columns


def is_coloured() -> bool:
    is_refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdin.isatty() and sys.stdout.isatty() and not is_refused


def show(text: str, style: str = PLAIN, end: str = "\n") -> None:
    if style and text and is_coloured():
        print(f"\x1b[{style}m{printable(text)}\x1b[0m", end=end, flush=True)
    else:
        terminal.result(text, end)


def tell(message: str, style: str = FAINT) -> None:
    """The program's own words, wrapped to the window."""
    show("\n".join(_wrapped(message, 0)), style)


def show_usage(usage: str, help: str) -> None:
    show(f"{usage:<{_USAGE}}", MODEL, end="")
    if shutil.get_terminal_size().columns < 3 * _USAGE:
        show("".join(f"\n  {line}" for line in _wrapped(help, 2)))
    else:
        show(f"\n{'':{_USAGE}}".join(_wrapped(help, _USAGE)))


def _wrapped(text: str, indent: int) -> list[str]:
    room = max(1, shutil.get_terminal_size().columns - indent)
    return textwrap.wrap(text, room, break_long_words=False) if sys.stdout.isatty() else [text]


def show_probabilities(chances: dict[str, float]) -> None:
    room = max(4, min(40, shutil.get_terminal_size().columns - 16))
    for character, chance in islice(chances.items(), _BARS):
        names = {"": "end", " ": "space", "\n": "newline", "\t": "tab"}
        name = names.get(character, printable(character))
        is_wide = len(name) == 1 and unicodedata.east_asian_width(name) in "WF"
        whole, eighths = divmod(round(8 * room * chance), 8)
        show(f"{name:>{7 - is_wide}} {chance:6.1%} ", end="")
        show("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), MODEL)


def show_surprise(text: str, nats: Sequence[float]) -> None:
    styles = (next(s for least, s in _SURPRISE if math.exp(-each) >= least) for each in nats)
    for style, pairs in groupby(zip(text, styles, strict=True), key=lambda pair: pair[1]):
        run = "".join(character for character, _ in pairs)
        if not is_coloured() and style == _SURPRISE[-1][1]:
            run = f"[{run}]"
        # A space has no colour to show, but its background has.
        show(
            run,
            f"{style};7" if run.strip(" ") == "" and style not in (PLAIN, FAINT) else style,
            end="",
        )
    show("")


def show_surprise_key() -> None:
    if not is_coloured():
        return show("[ ] marks what had a chance of under 1%.")
    for name, (_, style) in zip(
        ["over 50%", "over 10%", "over 1%", "less"], _SURPRISE, strict=True
    ):
        show(name, style, end="  ")
    show("")
