"""Slash commands: methods of a desk, marked with their usage and help."""

import difflib
from collections.abc import Callable, Iterable

from textgen.errors import OptionError

Command = Callable[[str], None]


def command(usage: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def mark(method: Callable[..., None]) -> Callable[..., None]:
        vars(method).update(usage=usage, help=help)
        return method

    return mark


def commands_of(desk: object) -> dict[str, Command]:
    """By name, a subclass's first."""
    methods = (
        name for kind in type(desk).__mro__ for name, x in vars(kind).items() if hasattr(x, "usage")
    )
    return {vars(getattr(desk, name))["usage"].split()[0]: getattr(desk, name) for name in methods}


def unknown(kind: str, typed: str, known: Iterable[str]) -> OptionError:
    alike = difflib.get_close_matches(typed, [*known], n=1)
    hint = f"Did you mean {alike[0]}?" if alike else "/help lists them."
    return OptionError(f"There is no {kind} {typed}. {hint}")


def numbers(typed: str, most: int) -> list[int]:
    """From "1 3" or "1,3", counted from 0."""
    words = typed.replace(",", " ").split()
    if not words or not all(word.isdecimal() and 1 <= int(word[:9]) <= most for word in words):
        raise OptionError(f"Give a number from 1 to {most}.")
    return [int(word) - 1 for word in words]
