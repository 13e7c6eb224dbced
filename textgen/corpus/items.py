"""Files to the texts that are learnt, each from a fresh state: passages, lines or documents."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from textgen.checkpoint.manifest import Mode
from textgen.corpus import tables
from textgen.corpus.columns import Layout, find_header, find_layout, is_named
from textgen.corpus.files import TextFile
from textgen.corpus.modes import are_short, mode_of_files
from textgen.corpus.options import Reading
from textgen.errors import TextgenError, notify
from textgen.text import (
    MAX_ITEM_LENGTH,
    ItemTooLong,
    from_system,
    lines_as_items,
    split,
    trim,
    unescaped,
)
from textgen.wording import counted

_FILES_JUDGED = 60
_ROWS_A_BATCH = 1000


class Items(NamedTuple):
    texts: list[str]
    labels: list[str] | str  # one each, or one for all; "" is none


class Document(NamedTuple):
    """Prose, which may be too long to hold."""

    pieces: Iterable[str]
    label: str


class Reader:
    """Settles the mode and each table's layout at once; the text comes later, in a stream."""

    def __init__(self, files: list[TextFile], reading: Reading) -> None:
        self.files, table_files = _sort_out(files, reading)
        only_tables = len(table_files) == len(self.files)
        self._reading = replace(reading, separator=None) if only_tables else reading
        self._tables: dict[TextFile, tuple[tables.Table, Layout]] = {}
        names = [name for name in (reading.column, reading.label_column) if isinstance(name, str)]
        for file in table_files:
            with _named(file):
                table = tables.open_table(file, names)
                self._tables[file] = table, find_layout(table, reading)
        judged = self.files[:: 1 + len(self.files) // _FILES_JUDGED]
        self._heads = [file.head() for file in judged]
        self.mode: Mode = self._choose_mode() if reading.mode == "auto" else reading.mode

    @property
    def separator(self) -> str | None:
        return self._reading.separator

    @property
    def column(self) -> str | None:
        """Where the text was found, if in a table."""
        return next((layout.describe() for _, layout in self._tables.values()), None)

    @property
    def size_hint(self) -> int:
        """The number of characters, if they are few."""
        return sum(map(len, self._heads)) * len(self.files) // len(self._heads)

    def items(self) -> Iterator[Items]:
        """The lines or documents, many at a time."""
        for file in self.files:
            with _named(file):
                for items in self._items_of(file):
                    if max(map(len, items.texts), default=0) > MAX_ITEM_LENGTH:
                        raise ItemTooLong
                    if items.texts:
                        yield items

    def documents(self) -> Iterator[Document]:
        """The prose. One document does not run on into the next."""
        for file in self.files:
            if file not in self._tables and self._reading.separator is None:
                yield Document(file.pieces(), self._label(file))
                continue
            with _named(file):
                for texts, labels in self._items_of(file):
                    for number, text in enumerate(texts):
                        yield Document(
                            [text], labels if isinstance(labels, str) else labels[number]
                        )

    def _choose_mode(self) -> Mode:
        if self._reading.separator is not None:
            return "documents"
        if not self._tables:
            return mode_of_files(self._heads)
        if len(self._tables) < len(self.files):
            return "lines"
        table, layout = next(iter(self._tables.values()))
        cells = [row[layout.text] for row in tables.sample_rows(table) if layout.text < len(row)]
        return "documents" if are_short(cells) else "prose"

    def _label(self, file: TextFile) -> str:
        return file.source.stem if self._reading.label_by_file else ""

    def _items_of(self, file: TextFile) -> Iterator[Items]:
        if file in self._tables:
            yield from self._cells(file)
            return
        if self._reading.separator is not None:
            separator = _separator_pattern(self._reading.separator, file.head())
            batches = map(self._tidied, split(chain("\n", file.pieces(), "\n"), separator))
        elif self.mode == "lines":
            yield from (Items(texts, self._label(file)) for texts in lines_as_items(file.pieces()))
            return
        else:
            batches = map(self._tidied, split(file.pieces(), re.compile("(?!)")))
        yield from (Items(list(filter(None, texts)), self._label(file)) for texts in batches)

    def _cells(self, file: TextFile) -> Iterator[Items]:
        table, layout = self._tables[file]
        rows = islice(table.rows(), layout.first_row, None)
        while batch := list(islice(rows, _ROWS_A_BATCH)):
            cells = [_text_and_label(table, layout, *numbered) for numbered in batch]
            texts = self._tidied([text for text, _ in cells])
            labels = [label for text, (_, label) in zip(texts, cells, strict=True) if text]
            by_file = layout.label is None
            yield Items(list(filter(None, texts)), self._label(file) if by_file else labels)

    def _tidied(self, texts: list[str]) -> list[str]:
        if self.mode == "lines":
            return [" ".join(filter(None, map(str.strip, text.split("\n")))) for text in texts]
        return [text if "\n" in text else text.strip() for text in map(trim, texts)]


def _text_and_label(
    table: tables.Table, layout: Layout, line: int, row: tables.Row
) -> tuple[str, str]:
    width = len(layout.names)
    if width and isinstance(table, tables.Delimited) and any(map(str.strip, row[width:])):
        raise TextgenError(
            f"{table.file}, line {line}: {len(row)} cells under a header of {width}. "
            f"Put quotes around a cell that holds {table.dialect['delimiter']!r}."
        )
    text, label = (
        row[n] if n is not None and n < len(row) else "" for n in (layout.text, layout.label)
    )
    return text, label.strip()


def _sort_out(files: list[TextFile], reading: Reading) -> tuple[list[TextFile], list[TextFile]]:
    """The files to read, and those of them that are tables."""
    named = [file for file in files if not file.source.in_folder]
    found = [file for file in files if file.source.in_folder]
    found_tables = [file for file in found if file.source.suffix in tables.SUFFIXES]
    if reading.names_a_table:
        chosen = {*named, *(found_tables or found)}
    else:
        chosen = {*filter(_is_table, named)}
        # In a folder of other text, such as source code, a table is text too.
        chosen.update(found_tables if 2 * len(found_tables) >= len(found) else [])
    others = {file for file in found if file not in chosen} if chosen & {*found} else set()
    if others:
        notify(f"Read the tables, and skipped {counted(len(others), 'other file')}.")
    return [file for file in files if file not in others], [f for f in files if f in chosen]


def _is_table(file: TextFile) -> bool:
    """Without a table's suffix, it takes JSON objects, or a header with a usual column name."""
    head = file.head()
    if file.source.suffix in tables.SUFFIXES or tables.is_json_lines(file, head):
        return True
    delimiter = tables.find_delimiter(head)
    if not delimiter:
        return False
    rows = [
        [cell.strip('" ') for cell in line.split(delimiter)] for line in head.split("\n", 50)[:50]
    ]
    has_header = len(rows[0]) > 1 and is_named(rows[0]) and find_header(rows, Reading()) == 0
    return has_header and 2 * sum(len(row) >= len(rows[0]) for row in rows[1:]) >= len(rows)


def _separator_pattern(typed: str, head: str) -> re.Pattern[str]:
    """A line of its own, if the file has such a line; else wherever it stands."""
    text = from_system(unescaped(typed))
    if not text.strip("\n"):
        return re.compile(rf"\n(?:[ \t]*\n){{{max(1, len(text) - 1)}}}")
    line = re.compile(r"\n[ \t]*" + re.escape(text.strip(" \n")) + r"[ \t]*(?=\n)")
    return line if line.search(f"\n{head}\n") else re.compile(re.escape(text))


@contextmanager
def _named(file: TextFile) -> Iterator[None]:
    try:
        yield
    except ItemTooLong:
        raise ItemTooLong(file) from None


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
