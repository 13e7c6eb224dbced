"""Leaves out Project Gutenberg's header and licence, also between books that were joined."""

import re
from collections.abc import Iterable, Iterator

from textgen.text import split

_START = re.compile(
    r"^\W*\*\*\* ?START OF TH(E|IS) PROJECT GUTENBERG|^\*END\*? ?THE SMALL PRINT", re.I | re.M
)
_END = re.compile(r"\W*END OF (TH(E|IS) )?PROJECT GUTENBERG", re.I)
_UP_TO_THE_LAST_MENTION = re.compile(r".*(gutenberg|ebook)[^\n]*", re.I | re.S)

_LONGEST_BOILERPLATE = 50_000


def has_header(head: str) -> bool:
    return bool(_START.search(head, 0, _LONGEST_BOILERPLATE))


def without_boilerplate(pieces: Iterable[str]) -> Iterator[str]:
    outside: list[str] | None = []  # the lines since a book ended; None inside one
    size = 0
    for lines in split(pieces):
        kept = []
        for line in lines:
            if outside is None and _END.match(line):
                outside, size = [], 0
            if outside is None:
                kept.append(line)
            elif _START.match(line):
                outside = None
            else:
                outside.append(line)
                size += len(line) + 1
                if size > _LONGEST_BOILERPLATE:
                    kept.append(_after_licence(outside))
                    outside = None
        yield "\n".join([*kept, ""])
    yield _after_licence(outside or [])


def _after_licence(lines: list[str]) -> str:
    """Whatever other text was joined on behind it."""
    text = "\n".join(lines)
    licence = _UP_TO_THE_LAST_MENTION.match(text)
    return text[licence.end() if licence else 0 :]
