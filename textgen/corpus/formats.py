"""Tells text from other files by their first bytes, and says what to do with those."""

import re
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    advice: str


_AS_TEXT = "Save it as plain text (.txt), and give that."
_WORD = Format("a word processor's document", _AS_TEXT)
_SPREADSHEET = Format("a spreadsheet in its own format", "Save it as CSV, and give that.")
_ARCHIVE = Format("an archive", "Unpack it, and give the files or their folder.")
_BINARY = Format("a binary file", "Give plain text, CSV, TSV or JSON Lines.")

_BY_SIGNATURE = {
    rb"%PDF-\d": Format("a PDF", "Get its text out first, with pdftotext for one."),
    rb"\{\\rtf": Format("a rich text (RTF) document", _AS_TEXT),
    rb"SQLite format 3\0": Format("an SQLite database", "Export a table as CSV, and give that."),
    rb"PAR1\x15": Format("a Parquet table", "Export it as CSV or JSON Lines, and give that."),
    rb"BZh\d1AY&SY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": _ARCHIVE,
    rb".{257}ustar(?:\x0000|  \0)": _ARCHIVE,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": Format("an image", _BINARY.advice),
}

# Office files are zip archives or, the old ones, compound files.
_CONTAINER = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_CONTAINED = [
    (Format("a Word document", _AS_TEXT), {".doc", ".docx"}, rb"word/"),
    (_SPREADSHEET, {".xls", ".xlsx", ".xlsm", ".ods", ".numbers"}, rb"xl/|\.spreadsheet"),
    (_WORD, {".odt", ".pages"}, rb"opendocument\.text"),
    (Format("an EPUB book", _AS_TEXT), {".epub"}, rb"epub\+zip"),
]

_NOT_IN_TEXT = re.compile(rb"[\0-\x06\x0e-\x19\x1c-\x1f]")


def known_format(head: bytes, suffix: str) -> Format | None:
    if _CONTAINER.match(head):
        by_name = (kind for kind, suffixes, _ in _CONTAINED if suffix in suffixes)
        by_content = (kind for kind, _, mark in _CONTAINED if re.search(mark, head))
        return next(by_name, None) or next(by_content, _ARCHIVE if head[:2] == b"PK" else _BINARY)
    matches = (kind for mark, kind in _BY_SIGNATURE.items() if re.match(mark, head, re.DOTALL))
    return next(matches, None)


def binary_format(head: bytes) -> Format | None:
    """A stray control character does not make a file binary. UTF-16 must be ruled out first."""
    return _BINARY if len(_NOT_IN_TEXT.findall(head)) > 1 + len(head) / 50 else None
