"""Writing prose together."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from textgen.cli.partner import screen
from textgen.cli.partner.commands import command, numbers
from textgen.cli.partner.desk import Desk
from textgen.errors import TextgenError
from textgen.generation.model import TextModel
from textgen.generation.session import Session
from textgen.generation.settings import Settings
from textgen.text import from_system

_TURN, _OPTION, _REST_OF_A_WORD = 200, 80, 20  # characters
_RECALLED = 300
_TWO_WORDS = re.compile(r"[^\s\-(\[“‘\u2e80-\uffef][^\W\u2e80-\uffef]")


class Turn(NamedTuple):
    typed: str
    written: str
    label: str | None
    before: Session
    after: Session


class Story(Desk):
    greeting = (
        "Type, and the model goes on. Enter alone asks for more, and Tab takes the grey text."
    )

    def __init__(self, model: TextModel, settings: Settings, count: int | None) -> None:
        super().__init__(model, settings, count)
        self._turns: list[Turn] = []
        self._cleared: list[list[Turn]] = []  # by /reset, for /undo
        self._offer: tuple[str, list[str]] | None = None
        self._label, self._session = settings.label, self.fresh_session()

    def take_turn(self, typed: str) -> None:
        if self._offer and typed.strip().isdecimal():
            return self.pick(typed)
        self._write(self._joined(typed))

    def text_to_save(self) -> str:
        return "".join(turn.typed + turn.written for turn in self._turns)

    def after(self, typed: str) -> Session:
        session = self._now().fork()
        session.feed(self._joined(typed))
        return session

    @command("/retry", "write the last turn again")
    def retry(self, typed: str) -> None:
        last = self._take_back()
        try:
            self._write(last.typed)
        except TextgenError:
            self._add(last.typed, last.written)
            raise

    @command("/undo", "take the last turn back")
    def undo(self, typed: str) -> None:
        if not self._turns and self._cleared:
            self._turns = self._cleared.pop()
            self._label, self._session = self._turns[-1].label, self._turns[-1].after
        else:
            self._take_back()
        screen.show(self._tail() or "The page is empty.", screen.FAINT)

    @command("/options [TEXT]", "several ways to go on; a number picks one")
    def options(self, typed: str) -> None:
        sessions = [self.after(typed) for _ in range(self.count)]
        options = ["".join(self._continuation(session, _OPTION)) for session in sessions]
        for number, option in enumerate(options, start=1):
            screen.show(f"{number:>2}  {self._joined(typed)}", end="")
            screen.show(option.replace("\n", "\n    "), screen.MODEL)
        self._offer = self._joined(typed), options

    @command("/pick N", "")
    def pick(self, typed: str) -> None:
        if not self._offer:
            raise TextgenError("There is nothing to pick from. /options offers some.")
        before, options = self._offer
        option = options[numbers(typed, len(options))[0]]
        screen.show(before, end="")
        screen.show(option, screen.MODEL)
        self._add(before, option)

    @command("/surprise [TEXT]", "colour the last turn by how surprising it was")
    def surprise(self, typed: str) -> None:
        if typed:
            session, text = self._now(), self._joined(typed)
        else:
            last = self._last()
            session, text = last.before, last.typed + last.written
        screen.show_surprise(from_system(text), session.fork()._read(text).tolist())
        screen.show_surprise_key()

    @command("/show", "the whole text")
    def show(self, typed: str) -> None:
        for turn in self._turns:
            screen.show(turn.typed, end="")
            screen.show(turn.written, screen.MODEL, end="")
        screen.show("")

    @command("/reset", "start a new page")
    def reset(self, typed: str) -> None:
        self._cleared += [self._turns] if self._turns else []
        self._turns, self._offer = [], None
        self._label, self._session = self.settings.label, self.fresh_session()
        screen.tell("A new page. /undo brings the old one back.")

    def _write(self, typed: str) -> None:
        session, pieces = self._now().fork(), []
        session.feed(typed)
        screen.show(typed, end="")
        try:
            for piece in self._continuation(session, _TURN):
                pieces.append(piece)
                screen.show(piece, screen.MODEL, end="")
        except KeyboardInterrupt:
            pass  # what has been written stays
        finally:
            screen.show("")
        self._add(typed, "".join(pieces))

    def _continuation(self, session: Session, usual_length: int) -> Iterator[str]:
        """Unless the length is set, it runs to the end of a word."""
        settings = self.next_settings()
        if settings.length is not None:
            yield from session._stream(settings)
            return
        yield from session._stream(replace(settings, length=usual_length))
        if not (settings.stops or settings.match or settings.exclude):
            yield from session._stream(replace(settings, length=_REST_OF_A_WORD, stop=[" ", "\n"]))

    def _now(self) -> Session:
        if self._label != self.settings.label:  # a label is read first, so a new one starts afresh
            self._label, self._session = self.settings.label, self.fresh_session()
            self._session.feed(self._tail().removeprefix("…"))
        return self._session

    def _add(self, typed: str, written: str) -> None:
        before = self._now()
        self._session, self._offer = before.fork(), None
        self._session.feed(typed + written)
        self._turns.append(Turn(typed, written, self._label, before, self._session))

    def _last(self) -> Turn:
        if not self._turns:
            raise TextgenError("Nothing has been written yet.")
        return self._turns[-1]

    def _take_back(self) -> Turn:
        last = self._last()
        self._turns.pop()
        self._label, self._session, self._offer = last.label, last.before, None
        return last

    def _tail(self) -> str:
        text = "".join(turn.typed + turn.written for turn in self._turns[-_RECALLED:])
        return text if len(text) <= _RECALLED else "…" + text[-_RECALLED:]

    def _joined(self, typed: str) -> str:
        """With a space before it, where it would otherwise run into the last word."""
        last = self._turns[-1] if self._turns else None
        seam = (last.typed + last.written)[-1:] + typed[:1] if last else ""
        return " " + typed if _TWO_WORDS.fullmatch(seam) else typed
