"""Files to the texts that are learnt, each from a fresh state: passages, lines or documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from textgen.checkpoint.manifest import Mode
from textgen.corpus import tables
from textgen.corpus.columns import Layout, find_layout
from textgen.corpus.files import TextFile
from textgen.corpus.modes import are_short, mode_of_files
from textgen.corpus.options import Reading
from textgen.corpus.sorting import sort_out
from textgen.errors import TextgenError, notify
from textgen.text import (
    MAX_ITEM_LENGTH,
    ItemTooLong,
    as_document,
    documents,
    lines_as_items,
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
        self.files, table_files = sort_out(files, reading)
        only_tables = len(table_files) == len(self.files)
        self._reading = replace(reading, separator=None) if only_tables else reading
        self._tables: dict[TextFile, tuple[tables.Table, Layout]] = {}
        names = [name for name in (reading.column, reading.label_column) if isinstance(name, str)]
        for file in table_files:
            with _named(file):
                table = tables.open_table(file, names)
                self._tables[file] = table, find_layout(table, reading)
        judged = [file for file in self.files if file not in self._tables] or self.files
        self._heads = [file.head() for file in judged[:: 1 + len(judged) // _FILES_JUDGED]]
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
        if len(self._tables) < len(self.files):
            return mode_of_files(self._heads)
        table, layout = next(iter(self._tables.values()))
        cells = [row[layout.text] for row in tables.sample_rows(table) if layout.text < len(row)]
        return "documents" if are_short(cells) else "prose"

    def _label(self, file: TextFile) -> str:
        return file.source.stem if self._reading.label_by_file else ""

    def _items_of(self, file: TextFile) -> Iterator[Items]:
        if file in self._tables:
            yield from self._cells(file)
            return
        if self.mode == "lines" and self.separator is None:
            batches = lines_as_items(file.pieces())
        else:
            head = "" if self.separator is None else file.head()
            batches = map(self._tidied, documents(file.pieces(), self.separator, head))
        yield from (Items(texts, self._label(file)) for texts in batches)

    def _cells(self, file: TextFile) -> Iterator[Items]:
        table, layout = self._tables[file]
        rows, blanks = islice(table.rows(), layout.first_row, None), 0
        while batch := list(islice(rows, _ROWS_A_BATCH)):
            cells = [_text_and_label(table, layout, *numbered) for numbered in batch]
            texts = self._tidied([text for text, _ in cells])
            labels = [label for text, (_, label) in zip(texts, cells, strict=True) if text]
            by_file = layout.label is None
            yield Items(list(filter(None, texts)), self._label(file) if by_file else labels)
            blanks += texts.count("")
        if blanks and isinstance(table, tables.Records):
            skipped = counted(blanks, "record")
            notify(f"In {file}, skipped {skipped} with no text in {layout.describe()}.")

    def _tidied(self, texts: list[str]) -> list[str]:
        if self.mode == "lines":
            return [" ".join(filter(None, map(str.strip, text.split("\n")))) for text in texts]
        return list(map(as_document, texts))


def _text_and_label(
    table: tables.Table, layout: Layout, line: int, row: tables.Row
) -> tuple[str, str]:
    width = layout.width
    if width and isinstance(table, tables.Delimited) and any(map(str.strip, row[width:])):
        raise TextgenError(
            f"{table.file}, line {line}: {len(row)} cells where other rows have {width}. "
            f"Put quotes around a cell that holds {table.dialect['delimiter']!r}."
        )
    text, label = (
        row[n] if n is not None and n < len(row) else "" for n in (layout.text, layout.label)
    )
    return text, label.strip()


@contextmanager
def _named(file: TextFile) -> Iterator[None]:
    try:
        yield
    except ItemTooLong:
        raise ItemTooLong(file) from None
