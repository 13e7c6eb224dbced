"""The settings, and the commands that every model has."""

import itertools
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from textgen.cli.partner import screen
from textgen.cli.partner.commands import command, commands_of, unknown
from textgen.errors import OptionError, TextgenError, check_range
from textgen.filenames import expanded
from textgen.generation.judging import WordFile
from textgen.generation.model import TextModel
from textgen.generation.session import Session
from textgen.generation.settings import MAX_SEED, Settings
from textgen.text import unescaped

_SUGGESTION = 30  # characters


def _switch(typed: str) -> bool:
    return {"on": True, "yes": True, "true": True, "no": False, "false": False}[typed.lower()]


# How each setting is read, and what it takes. "off" puts any of them back to its default.
SETTINGS: dict[str, tuple[Callable[[str], Any], str]] = {
    "temperature": (float, "a number"),
    "length": (int, "a whole number"),
    "count": (int, "a whole number"),
    "top-k": (int, "a whole number"),
    "top-p": (float, "a number"),
    "min-p": (float, "a number"),
    "repeat-penalty": (float, "a number"),
    "stop": (lambda typed: [unescaped(typed)], "a text"),
    "match": (str, "a regular expression"),
    "exclude": (Path, "a file"),
    "novel": (_switch, "on"),
    "label": (str, "a label"),
    "seed": (int, "a whole number"),
}


class Leave(Exception):
    pass


class Desk(ABC):
    greeting: str

    def __init__(self, model: TextModel, settings: Settings, count: int | None) -> None:
        self.model = model
        self._turns_taken = itertools.count()
        self._apply(settings, count)

    @abstractmethod
    def take_turn(self, typed: str) -> None: ...

    @abstractmethod
    def text_to_save(self) -> str: ...

    def after(self, typed: str) -> Session:
        """A session of its own, which has read everything up to the end of what is typed."""
        session = self.fresh_session()
        session.feed(typed)
        return session

    def fresh_session(self) -> Session:
        return self.model.session(label=self.settings.label, precision=self.settings.precision)

    def answer(self, line: str) -> None:
        if not line.startswith("/") or line.startswith("//"):
            return self.take_turn(line.removeprefix("/"))
        name, _, rest = line.partition(" ")
        commands = commands_of(self)
        if name.lower() in commands:
            commands[name.lower()](rest)
        elif name[1:] in SETTINGS:
            self.set(line[1:])
        else:
            raise unknown("command", name, [*commands, *(f"/{setting}" for setting in SETTINGS)])

    def suggestion(self, typed: str) -> str:
        """The likeliest way on, to the end of a word or of the line."""
        with warnings.catch_warnings(action="ignore"):
            text = self.after(typed).generate(length=_SUGGESTION, temperature=0)
        line = "".join(itertools.takewhile(str.isprintable, text))
        return line if len(line) < _SUGGESTION or " " not in line[1:] else line.rpartition(" ")[0]

    def next_settings(self) -> Settings:
        """With a seed, each turn has its own, so that a retry differs and a session repeats."""
        seed = self.settings.seed
        return replace(
            self.settings,
            seed=None if seed is None else (seed + next(self._turns_taken)) % MAX_SEED,
        )

    @command("/next [TEXT]", "the next character's probabilities")
    def next(self, typed: str) -> None:
        screen.show_probabilities(self.after(typed).probabilities())

    @command("/set [NAME VALUE]", "show the settings, or change one; off resets it")
    def set(self, typed: str) -> None:
        name, _, value = typed.strip().partition(" ")
        name, value = name.lstrip("-").replace("_", "-").lower(), value.strip()
        if name and name not in SETTINGS:
            raise unknown("setting", name, SETTINGS)
        if value:
            self._change(name, value)
        for shown in [name] if name else SETTINGS:
            now = (
                self.count if shown == "count" else getattr(self.settings, shown.replace("-", "_"))
            )
            screen.show(f"{shown:<15}{_spelt(now)}", screen.FAINT)

    @command("/save FILE", "write the text to a new file; /save! replaces one")
    def save(self, typed: str, mode: str = "x") -> None:
        if not (name := typed.strip().strip("'\"")):
            raise OptionError("Name the file, as in /save story.txt")
        if not (text := self.text_to_save()):
            raise TextgenError("There is nothing to save yet.")
        try:
            with expanded(name).open(mode, encoding="utf-8", errors="surrogateescape") as file:
                file.write(text if text.endswith("\n") else text + "\n")
        except FileExistsError:
            raise TextgenError(
                f"{name} exists. Choose another name, or use /save! {name}"
            ) from None
        except (OSError, ValueError) as error:
            raise TextgenError(
                f"Cannot write {name}: {getattr(error, 'strerror', error)}."
            ) from None
        screen.tell(f"Saved in {name}.")

    @command("/save! FILE", "")
    def save_over(self, typed: str) -> None:
        self.save(typed, "w")

    @command("/help", "this list")
    def help(self, typed: str) -> None:
        screen.tell(self.greeting, screen.PLAIN)
        for details in map(vars, commands_of(self).values()):
            if details["help"]:
                screen.show_usage(details["usage"], details["help"])
        screen.tell("Alt-Enter starts a new line, and // a text that begins with /.")

    @command("/quit", "leave, as Ctrl-D does")
    def quit(self, typed: str) -> None:
        raise Leave

    def _change(self, name: str, typed: str) -> None:
        parse, takes = SETTINGS[name]
        key = name.replace("-", "_")
        try:
            value = getattr(Settings(), key, None) if typed.lower() == "off" else parse(typed)
        except (ValueError, KeyError):
            raise OptionError(f"{name} takes {takes} or off, not {typed!r}.") from None
        if name == "count":
            self._apply(self.settings, value)
        else:
            changes: dict[str, Any] = {key: value}
            self._apply(replace(self.settings, **changes), self.count)

    def _apply(self, settings: Settings, count: int | None) -> None:
        check_range("The count", count, 1, 10_000)
        if isinstance(settings.exclude, Path):  # once, since it may be a pipe
            settings = replace(settings, exclude=WordFile(settings.exclude))
        self.model._writer("", settings)  # refuses a bad label or pattern now
        self.settings, self.count = settings, count or (10 if self.model.mode == "lines" else 3)


def _spelt(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(repr, value)) or "off"
    return "on" if value is True else "off" if value is None or value is False else str(value)
