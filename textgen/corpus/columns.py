"""Finds a table's header and its column of text, from its first rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from textgen.corpus.options import Reading
from textgen.corpus.tables import Records, Row, Table, sample_rows
from textgen.errors import TextgenError
from textgen.text import from_system
from textgen.wording import listed, shortened

_COLUMN_NAME = re.compile(
    r"(?:[a-z]+[ _-]?)?(?:name|text|title|label|_id)s?|ids?|(?:word|item|line|value|sentence|quote"
    r"|content|body|author|categor|class|type|description|comment|review|tweet|poem|lyric|joke"
    r"|message|date|year|count|cit|town|countr|language|gender|question|answer|smile)(?:s|y|ies)?"
    r"|nom|nombre|nome|naam|navn|namn|texte|texto|tekst|имя|текст|名前|姓名|名字|文本",
    re.IGNORECASE,
)
_CODE = re.compile(r"[^\W\d]{0,4}[\d\W_]*\d[\d\W_TZ]*|[\da-f-]{16,}|https?://\S+", re.IGNORECASE)
_TOP_ROWS = 12  # a title and notes above the header take no more


@dataclass(frozen=True)
class Layout:
    names: Row  # empty without a header
    first_row: int
    text: int
    label: int | None
    width: int  # a row with more cells has had its text cut; 0 if rows differ in width

    def describe(self) -> str:
        if self.names and self.names[self.text]:
            return f'column "{self.names[self.text]}"'
        return f"column {self.text + 1}" + ("" if self.names else " (no header)")


def find_layout(table: Table, reading: Reading) -> Layout:
    rows = sample_rows(table)
    if isinstance(table, Records):
        names, first = [key.strip() for key in table.keys], 0
    elif (header := find_header(rows, reading)) is not None:
        names, first = rows[header], header + 1
    else:
        has_title = len(rows) > 2 and not any(rows[1]) and _filled(rows[0]) < _filled(rows[2])
        names, first = [], int(has_title)
    columns = _columns(rows[first:], len(names))
    if not any(columns):
        raise TextgenError(f"{table.file} has no rows of data.")
    names = (names + [""] * len(columns))[: len(columns)] if names else []

    def choices() -> str:
        titles = [names[n] if names and names[n] else None for n in range(len(columns))]
        examples = [f'"{shortened(cells[0], 20)}"' if cells else "empty" for cells in columns]
        pairs = enumerate(zip(titles, examples, strict=True), start=1)
        return listed([f"{n} {title or f'({example})'}" for n, (title, example) in pairs])

    def index(wanted: str | int) -> int:
        spelt = from_system(str(wanted)).strip()
        for found in names, [name.casefold() for name in names]:
            for name in (spelt, spelt.casefold()) if isinstance(wanted, str) else ():
                if name in found:
                    return found.index(name)
        if spelt.isdecimal() and 1 <= int(spelt) <= len(columns):
            return int(spelt) - 1
        raise TextgenError(f"{table.file} has no column {wanted!r}. Its columns: {choices()}.")

    label = None if reading.label_column is None else index(reading.label_column)
    texts = (
        _text_columns(columns, names, label) if reading.column is None else [index(reading.column)]
    )
    if len(texts) != 1:
        raise TextgenError(
            f"{table.file} has {'several columns' if texts else 'no column'} of text. "
            f"Choose one with --column: {choices()}."
        )
    if texts[0] == label:
        raise TextgenError("--column and --label-column name the same column.")
    usual, count = Counter(len(row) for row in rows[first:] if any(row)).most_common(1)[0]
    is_regular = texts[0] == usual - 1 and count >= 0.9 * sum(map(any, rows[first:]))
    return Layout(names, first, texts[0], label, len(names) or usual * is_regular)


def find_header(rows: list[Row], reading: Reading) -> int | None:
    if reading.header is False or not any(map(any, rows)):
        return None
    top = [number for number, row in enumerate(rows[:_TOP_ROWS]) if any(row)]
    wanted = {
        from_system(name).strip().casefold()
        for name in (reading.column, reading.label_column)
        if isinstance(name, str) and not name.isdecimal()
    }
    usual = Counter(_filled(row) for row in rows if any(row)).most_common(1)[0][0]
    wide = [number for number in top if _filled(rows[number]) >= max(min(2, usual), usual - 1)]
    for number in [*wide, *top] if wanted else []:
        if wanted <= {cell.casefold() for cell in rows[number]}:
            return number

    # Past the first row of data, only a blank row can set a header apart.
    evidence: dict[int, int] = {}
    in_data = False
    for number in wide:
        signs = _signs_of_header(rows[number], rows[number + 1 :])
        if not in_data or (not any(rows[number - 1]) and is_named(rows[number])):
            evidence[number] = signs
        in_data |= signs <= 0 and _filled(rows[number]) >= usual
    best = max(evidence, key=evidence.__getitem__, default=None)
    if best is not None and evidence[best] > 0:
        return best
    return next(iter(wide), None) if reading.header or wanted else None


def is_named(row: Row) -> bool:
    return any(map(_COLUMN_NAME.fullmatch, row))


def _signs_of_header(row: Row, below: list[Row]) -> int:
    """How many cells stand out from their columns, less those that fit in."""
    signs = 0
    for cell, column in zip(row, _columns(below, len(row)), strict=False):
        if not cell:
            continue
        if cell in column or _CODE.fullmatch(cell) or len(cell) > 60:
            signs -= 2
        elif _COLUMN_NAME.fullmatch(cell):
            signs += 2
        elif column:
            few_values = len(column) >= 20 and min(Counter(column).values()) > 2
            long_texts = len(cell) < min(map(len, column)) and median(map(len, column)) > 4 * len(
                cell
            )
            signs += _is_code(column) or few_values or long_texts
    return signs


def _text_columns(columns: list[Row], names: Row, label: int | None) -> list[int]:
    found = [number for number in range(len(columns)) if number != label]
    if named := [number for number in found if names and names[number].casefold() == "text"]:
        return named
    found = [number for number in found if columns[number]]
    if len(found) == 1:
        return found
    found = [number for number in found if not _is_code(columns[number])]
    preferences: list[Callable[[int], bool]] = [
        lambda n: 2 * len(set(columns[n])) > len(columns[n]),  # not a few values, over and over
        lambda n: bool(names) and not re.fullmatch(r"(.*[ _])?id", names[n], re.IGNORECASE),
    ]
    for prefers in preferences:
        found = list(filter(prefers, found)) or found
    return found


def _is_code(cells: Row) -> bool:
    """Numbers, dates, ids or links."""
    return sum(bool(_CODE.fullmatch(cell[:100])) for cell in cells) >= 0.8 * len(cells)


def _columns(rows: list[Row], at_least: int) -> list[Row]:
    """Each column's cells that are not empty."""
    width = at_least or max(map(len, rows), default=0)
    return [[row[n] for row in rows if n < len(row) and row[n]] for n in range(width)]


def _filled(row: Row) -> int:
    return sum(map(bool, row))
