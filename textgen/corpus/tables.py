"""CSV, TSV, JSON Lines and JSON arrays to rows of text."""

import csv
import io
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from textgen.corpus.files import TextFile
from textgen.errors import TextgenError
from textgen.text import MAX_ITEM_LENGTH, normalize, split

Row = list[str]

SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson"}

_DELIMITERS = "\t;,|"  # the rarer in text, the earlier: the first wins a tie
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r"sep=(.)\n")
_FENCE = re.compile(r"```\w*\s*$")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAMPLE_ROWS = 500
_LONGEST_ARRAY = 100_000_000  # characters; it is parsed whole

csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM_LENGTH))


@dataclass(frozen=True)
class Delimited:
    file: TextFile
    dialect: dict[str, Any]

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row, blank ones too, with the line that it starts on."""
        reader, line = csv.reader(_lines(self.file), strict=True, **self.dialect), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            too_long = f"a cell passes the limit of {MAX_ITEM_LENGTH:,} characters, or "
            raise _BadQuotes(
                f"{self.file}, line {line}: {too_long if 'limit' in str(error) else ''}a quoted "
                'cell is not closed. A quote inside a cell must be doubled ("").'
            ) from None


@dataclass(frozen=True)
class Records:
    file: TextFile
    keys: tuple[str, ...]

    def rows(self) -> Iterator[tuple[int, Row]]:
        for line, record in _records(self.file):
            values = map(record.get, self.keys) if isinstance(record, dict) else record
            row = [_cell(value) for value in values]
            if any(map(_SURROGATE.search, row)):
                raise TextgenError(f"{self.file}, line {line}: a \\u escape is half a character.")
            yield line, row


Table = Delimited | Records


class _BadQuotes(TextgenError):
    pass


def holds_records(file: TextFile, head: str) -> bool:
    if file.source.suffix in (".jsonl", ".ndjson") or _is_array(file, head):
        return True
    lines = [line for line in head.split("\n", 3)[:3] if line.strip()]
    try:
        return all(isinstance(json.loads(line), dict) for line in lines)
    except (ValueError, RecursionError):
        return False


def open_table(file: TextFile, wanted: Iterable[str] = ()) -> Table:
    """`wanted` names keys that the first records of JSON Lines may lack."""
    head = file.head()
    if holds_records(file, head):
        records = (record for _, record in islice(_records(file), _SAMPLE_ROWS))
        keys = dict.fromkeys(key for r in records if isinstance(r, dict) for key in r)
        if missing := {name.casefold() for name in wanted} - {key.casefold() for key in keys}:
            later = (key for _, r in _records(file) if isinstance(r, dict) for key in r)
            keys |= dict.fromkeys(key for key in later if key.casefold() in missing)
        return Records(file, tuple(keys))

    delimiter = find_delimiter(head) or ("\t" if file.source.suffix == ".tsv" else _ONE_COLUMN)
    quotings: list[dict[str, Any]] = [{"skipinitialspace": True}]
    quotings.append({"skipinitialspace": True, "escapechar": "\\", "doublequote": False})
    if delimiter in ("\t", _ONE_COLUMN):  # these often take a quote as any other character
        quotings[1] = {"quoting": csv.QUOTE_NONE}
    elif '\\"' not in head:
        del quotings[1]
    tables = [Delimited(file, {"delimiter": delimiter, **quoting}) for quoting in quotings]
    return next((table for table in tables[:-1] if _parses(table)), tables[-1])


def sample_rows(table: Table) -> list[Row]:
    return [[cell.strip() for cell in row] for _, row in islice(table.rows(), _SAMPLE_ROWS)]


def find_delimiter(head: str) -> str | None:
    """The one that cuts the most rows into equally many cells; None for a single column."""
    if hint := _EXCEL_HINT.match(head):
        return hint[1]
    scores = {}
    for delimiter in _DELIMITERS:
        rows = list(islice(filter(None, csv.reader(io.StringIO(head), delimiter=delimiter)), 200))
        cut = [row for row in rows if len(row) > 1]
        # A comma with a space after it is punctuation, unless the first row has it too.
        spaced = sum(all(cell[:1] == " " for cell in row[1:]) for row in cut)
        if not cut or (2 * spaced > len(cut) and len(rows[0]) == 1 and delimiter != "\t"):
            continue
        width, count = Counter(map(len, cut)).most_common(1)[0]
        if 2 * spaced > len(cut) and count < 0.9 * len(cut):
            continue
        if 2 * count > len(rows) or (len(rows[0]) >= width and not spaced):
            scores[delimiter] = count / len(rows) + (len(rows[0]) >= width) - spaced / len(rows) / 2
    return max(scores, key=scores.__getitem__, default=None)


def _parses(table: Delimited) -> bool:
    try:
        deque(table.rows(), maxlen=0)
    except _BadQuotes:
        return False
    return True


def _lines(file: TextFile) -> Iterator[str]:
    """Excel's `sep=` line, and a Markdown fence around the whole, become blank."""
    lines = (line + "\n" for lines in split(file.lines_intact()) for line in lines)
    first = next(lines)
    fenced = _FENCE.match(first)
    yield "\n" if fenced or _EXCEL_HINT.match(first) else first
    yield from ("\n" if _FENCE.match(line) else line for line in lines) if fenced else lines


def _is_array(file: TextFile, head: str) -> bool:
    return file.source.suffix == ".json" and head.lstrip().startswith("[")


def _records(file: TextFile) -> Iterator[tuple[int, dict[str, Any] | list[Any]]]:
    if _is_array(file, file.head()):
        records: Iterable[tuple[int, Any]] = enumerate(_parsed(file, _whole(file), 1), start=1)
    else:
        lines = enumerate(_lines(file), start=1)
        records = ((n, _parsed(file, line.rstrip(), n)) for n, line in lines if line.strip())
    for number, record in records:
        if isinstance(record, list) and any(isinstance(value, dict) for value in record):
            raise TextgenError(f"{file} has an array of objects where one object should be.")
        yield number, record if isinstance(record, dict | list) else [record]


def _whole(file: TextFile) -> str:
    whole = io.StringIO()
    for piece in file.lines_intact():
        whole.write(piece)
        if whole.tell() > _LONGEST_ARRAY:
            raise TextgenError(
                f"{file} is a JSON array of over {_LONGEST_ARRAY:,} characters, which is the "
                "limit. Save it as JSON Lines, with one object a line."
            )
    return whole.getvalue()


def _parsed(file: TextFile, text: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise TextgenError(
            f"{file}, line {line}: this is not JSON ({getattr(error, 'msg', 'too large')}). "
            "Give a .json file of one array, or JSON Lines with one whole object a line."
        ) from None


def _cell(value: object) -> str:
    if isinstance(value, str):
        return normalize(value)
    return "" if value is None or isinstance(value, dict | list) else json.dumps(value)
