"""The rules that reject whole samples: match, exclude, and novel for items.

Drawing again until one passes keeps the model's own distribution among those that do.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from textgen.bloom import Filter
from textgen.errors import OptionError
from textgen.filenames import PathLike
from textgen.generation.settings import Blocklist, Settings
from textgen.text import from_system, item_keys

_MATCH_SECONDS = 1.0
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff]")  # Thai to Chinese


class Judge:
    def __init__(self, settings: Settings, known_items: Filter | None) -> None:
        self._pattern = None if settings.match is None else _compile(settings.match)
        self._is_blocked = None if settings.exclude is None else _blocker(settings.exclude)
        self._known_items = known_items
        self._accepted: set[str] = set()

    @property
    def rules(self) -> list[str]:
        """The flags of those in force."""
        rules = {
            "--match": self._pattern,
            "--exclude": self._is_blocked,
            "--novel": self._known_items,
        }
        return [flag for flag, rule in rules.items() if rule is not None]

    def are_unknown(self, texts: list[str]) -> list[bool]:
        """Whether each is missing from the corpus. It is quicker for many at once."""
        if self._known_items is None:
            return [True] * len(texts)
        keys = item_keys([_plain(text) for text in texts]).astype(np.uint64)
        return (~self._known_items.holds(keys)).tolist()

    def accepts(self, text: str) -> bool:
        """Raises TimeoutError if the pattern backtracks without end."""
        if self._pattern and not self._pattern.fullmatch(from_system(text), timeout=_MATCH_SECONDS):
            return False
        if self._is_blocked and self._is_blocked(_plain(text)):
            return False
        if self._known_items is not None:
            if (item := _plain(text)) in self._accepted:
                return False
            self._accepted.add(item)
        return True


def _plain(text: str) -> str:
    return from_system(text).strip().casefold()


def _compile(pattern: str) -> Any:
    import regex  # slow to import; unlike `re`, it can time out

    try:
        return regex.compile(from_system(pattern), regex.DOTALL)
    except (regex.error, RecursionError, OverflowError) as error:
        raise OptionError(f"--match is not a regular expression: {error}.") from None


def _blocker(blocklist: Blocklist) -> Callable[[str], bool]:
    """In a text of one word, such as a name, a blocked word counts wherever it stands."""
    entries = WordFile(blocklist) if isinstance(blocklist, str | os.PathLike) else blocklist
    words = set(filter(None, map(_plain, entries)))
    unspaced = [word for word in words if _UNSPACED.search(word)]

    def is_blocked(text: str) -> bool:
        spaced = " ".join(text.split())
        if " " not in spaced:
            return any(word in spaced for word in words)
        return any(word in spaced for word in unspaced) or any(
            re.search(rf"(?<!\w){re.escape(word)}(?!\w)", spaced)
            for word in words
            if word in spaced
        )

    return is_blocked


class WordFile:
    """A blocklist's lines, read now."""

    def __init__(self, path: PathLike) -> None:
        from textgen.corpus.files import open_files  # keeps the start quick

        self._path = path
        with ExitStack() as stack:
            self._texts = ["".join(file.pieces()) for file in open_files([path], None, stack)]

    def __iter__(self) -> Iterator[str]:
        return (line for text in self._texts for line in text.split("\n"))

    def __str__(self) -> str:
        return str(self._path)
