"""One form for the same text, however it was saved or typed. A long text comes in pieces."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from textgen.errors import TextgenError

MAX_ITEM_LENGTH = 1_000_000

_BLANK_LINES = re.compile(r"\s*\n")
_END_OF_FILE = "\x1a"  # as DOS marked it


class ItemTooLong(TextgenError):
    def __init__(self, where: object = "The text") -> None:
        super().__init__(
            f"{where} has an item of over {MAX_ITEM_LENGTH:,} characters, which is the limit. "
            "Running text takes --mode prose."
        )


def normalize(text: str) -> str:
    """Unix line ends, composed accents (NFC), and no byte-order marks."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))


def normalized(pieces: Iterable[str]) -> Iterator[str]:
    """`normalize`, wherever the pieces were cut."""
    line_ends, held = io.IncrementalNewlineDecoder(None, translate=True), ""
    for piece in pieces:
        text = normalize(held + line_ends.decode(piece))
        # The next piece may bring an accent for the last letter.
        cut = len(text) - 1
        while cut > max(0, len(text) - 1000) and unicodedata.combining(text[cut]):
            cut -= 1
        yield text[:cut]
        held = text[cut:]
    yield held + line_ends.decode("", final=True)


def trim(text: str) -> str:
    """Without blank lines at the start, or space at the end. The first line keeps its indent."""
    blank = _BLANK_LINES.match(text)
    return text[blank.end() if blank else 0 :].rstrip().rstrip(_END_OF_FILE).rstrip()


def trimmed(pieces: Iterable[str]) -> Iterator[str]:
    """`trim`, wherever the pieces were cut."""
    held, started = "", False
    for piece in pieces:
        text = held + piece
        if not started and (blank := _BLANK_LINES.match(text)):
            text = text[blank.end() :]
        body = text.rstrip().rstrip(_END_OF_FILE).rstrip()
        held = text[len(body) :]
        if body:
            started = True
            yield body


def split(pieces: Iterable[str], separator: re.Pattern[str] | None = None) -> Iterator[list[str]]:
    """The parts between separators, or else the lines, many at a time."""
    held = ""
    for piece in pieces:
        *parts, held = separator.split(held + piece) if separator else (held + piece).split("\n")
        if len(held) > MAX_ITEM_LENGTH:
            raise ItemTooLong
        yield parts
    yield [held]


def lines_as_items(pieces: Iterable[str]) -> Iterator[list[str]]:
    """The lines that are not blank, without the space around them."""
    for lines in split(pieces):
        yield list(filter(None, map(str.strip, lines)))


def documents(pieces: Iterable[str], separator: str | None, head: str) -> Iterator[list[str]]:
    """The parts between separators, or else the whole. `head` is the text's start."""
    pattern = re.compile("(?!)") if separator is None else _separator_pattern(separator, head)
    for parts in split(chain("\n", pieces, "\n"), pattern):
        yield list(filter(None, map(as_document, parts)))


def as_document(text: str) -> str:
    """Only a text of several lines keeps its indent."""
    text = trim(text)
    return text if "\n" in text else text.strip()


def _separator_pattern(typed: str, head: str) -> re.Pattern[str]:
    """A line of its own, if the file has such a line; else wherever it stands."""
    text = from_system(unescaped(typed))
    if not text.strip("\n"):
        return re.compile(rf"\n(?:[ \t]*\n){{{max(1, len(text) - 1)}}}")
    line = re.compile(r"\n[ \t]*" + re.escape(text.strip(" \n")) + r"[ \t]*(?=\n)")
    return line if line.search(f"\n{head}\n") else re.compile(re.escape(text))


def passages(pieces: Iterable[str], size: int) -> Iterator[list[str]]:
    """Prose cut where lines start, so that a fresh state comes to mean the start of a line."""
    held = ""
    for piece in pieces:
        text, start, batch = held + piece, 0, []
        while len(text) - start > 2 * size:
            cut = start + size
            end = text.find("\n", cut, cut + size // 2) + 1 or cut
            batch.append(text[start:end])
            start = end
        held = text[start:]
        yield batch
    yield [held] if held else []


def item_keys(texts: Sequence[str]) -> NDArray[np.uint32]:
    """Hashes that are equal for equal texts, in any letter case."""
    folded = map(str.encode, map(str.casefold, texts))
    return np.fromiter(map(zlib.crc32, folded), np.uint32, len(texts))


def from_system(text: str) -> str:
    """An argument or a file's name, normalised, and as UTF-8 even where the locale is ASCII."""
    if re.search("[\udc80-\udcff]", text):
        with suppress(UnicodeError):
            text = os.fsencode(text).decode()
    return normalize(text)


def unescaped(typed: str) -> str:
    """For the characters that are hard to type in an argument."""
    return typed.replace("\\n", "\n").replace("\\t", "\t").replace("\\f", "\f")
