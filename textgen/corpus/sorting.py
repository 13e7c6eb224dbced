"""Which files are read, and which of them as tables."""

from textgen.corpus import tables
from textgen.corpus.columns import find_header, is_named
from textgen.corpus.files import TextFile
from textgen.corpus.options import Reading
from textgen.errors import notify
from textgen.wording import counted

_SIDE_FILES = 3  # such as a README and a licence


def sort_out(files: list[TextFile], reading: Reading) -> tuple[list[TextFile], list[TextFile]]:
    """The files to read, and those of them that are tables."""
    named = [file for file in files if not file.source.in_folder]
    found = [file for file in files if file.source.in_folder]
    found_tables = [file for file in found if file.source.suffix in tables.SUFFIXES]
    if reading.names_a_table:
        chosen = {*named, *(found_tables or found)}
    else:
        chosen = {*filter(_is_table, named)}
        chosen.update(found_tables if _are_the_corpus(found_tables, found) else [])
    others = {file for file in found if file not in chosen} if chosen & {*found} else set()
    if others:
        notify(f"Read the tables, and skipped {counted(len(others), 'other file')}.")
    return [file for file in files if file not in others], [f for f in files if f in chosen]


def _are_the_corpus(some: list[TextFile], folder: list[TextFile]) -> bool:
    """Beside a book, or in a folder of source code, a table is text too."""
    their_size, whole_size = (sum(f.source.path.stat().st_size for f in x) for x in (some, folder))
    return 2 * their_size >= whole_size and len(folder) - len(some) <= max(len(some), _SIDE_FILES)


def _is_table(file: TextFile) -> bool:
    """Without a table's suffix, it takes JSON objects, or a header with a usual column name."""
    head = file.head()
    if file.source.suffix in tables.SUFFIXES or tables.holds_records(file, head):
        return True
    delimiter = tables.find_delimiter(head)
    if not delimiter:
        return False
    rows = [
        [cell.strip('" ') for cell in line.split(delimiter)] for line in head.split("\n", 50)[:50]
    ]
    has_header = len(rows[0]) > 1 and is_named(rows[0]) and find_header(rows, Reading()) == 0
    return has_header and 2 * sum(len(row) >= len(rows[0]) for row in rows[1:]) >= len(rows)
