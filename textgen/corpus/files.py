"""Paths to files of clean text."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from textgen.corpus import gutenberg
from textgen.corpus.encoding import (
    Encoding,
    decoded,
    detect_encoding,
    is_utf8,
    marked_encoding,
    wide_encoding,
)
from textgen.corpus.formats import Format, binary_format, known_format
from textgen.corpus.sources import Source, find_sources
from textgen.errors import OptionError, TextgenError, notify
from textgen.filenames import PathLike
from textgen.text import normalized, trimmed
from textgen.wording import counted

HEAD_LENGTH = 200_000


@dataclass(frozen=True)
class TextFile:
    source: Source
    encoding: Encoding
    from_gutenberg: bool = False

    def __str__(self) -> str:
        return str(self.source)

    def lines_intact(self) -> Iterator[str]:
        """The text in pieces, with every line where an editor would show it."""
        return normalized(decoded(self.source, self.encoding.name))

    def pieces(self) -> Iterator[str]:
        text = self.lines_intact()
        return trimmed(gutenberg.without_boilerplate(text) if self.from_gutenberg else text)

    def head(self) -> str:
        """The text's start, from which its form is judged."""
        head = ""
        for piece in self.pieces():
            if len(head := head + piece) >= HEAD_LENGTH:
                break
        return head[:HEAD_LENGTH]


def open_files(paths: Sequence[PathLike], encoding: str | None, stack: ExitStack) -> list[TextFile]:
    """The text files at the paths. Says what it guessed, and what it left out."""
    if not paths:
        raise OptionError("Give at least one file or folder.")
    files: list[TextFile] = []
    for path in dict.fromkeys(paths):
        sources, hidden = find_sources(path, stack)
        opened = [(source, _open(source, encoding)) for source in sources]
        others = [(source, kind) for source, kind in opened if isinstance(kind, Format)]
        texts = [file for _, file in opened if isinstance(file, TextFile)]
        if others and not texts:
            source, kind = others[0]
            raise TextgenError(f"{source} is {kind.name}, not text. {kind.advice}")
        if not texts and len(paths) == 1:
            is_file = sources and not sources[0].in_folder
            raise TextgenError(f"{sources[0]} is empty." if is_file else f"{path} holds no text.")
        _notify_skipped(path, hidden, others, empty=len(sources) - len(texts) - len(others))
        files += texts
    if not files:
        raise TextgenError(f"{paths[0]} is empty, and so are the others.")
    _notify_guesses([file for file in files if file.encoding.evidence])
    if books := [file for file in files if file.from_gutenberg]:
        where = books[0] if len(books) == 1 else counted(len(books), "file")
        notify(f"Left out Project Gutenberg's header and licence from {where}.")
    return files


def _open(source: Source, given: str | None) -> TextFile | Format | None:
    """None for an empty file."""
    start = next(source.chunks(8192), b"")
    if kind := known_format(start, source.suffix):
        return kind
    name = marked_encoding(start)
    if not name and (kind := binary_format(start)):
        name = given if given and b"\0" in " ".encode(given) else wide_encoding(start)
        if not name:
            return kind
    # In a folder of mixed files, --encoding is for those that need it.
    if not name and given and not (source.in_folder and is_utf8(source)):
        name = given
    file = TextFile(source, Encoding(name) if name else detect_encoding(source))
    head = file.head()
    return TextFile(source, file.encoding, gutenberg.has_header(head)) if head else None


def _notify_skipped(
    path: PathLike, hidden: int, others: list[tuple[Source, Format]], empty: int
) -> None:
    counts = {"hidden file": hidden, "empty file": empty, "binary file": len(others)}
    if skipped := [counted(count, noun) for noun, count in counts.items() if count]:
        example = f", such as {others[0][0].path.name}" if others else ""
        notify(f"In {path}, skipped {' and '.join(skipped)}{example}.")


def _notify_guesses(files: list[TextFile]) -> None:
    for name in dict.fromkeys(file.encoding.name for file in files):
        alike = [file for file in files if file.encoding.name == name]
        where = f"{alike[0]}" + (f" and {len(alike) - 1:,} more" if alike[1:] else "")
        words = [word for file in alike[:3] for word in file.encoding.evidence]
        notify(
            f"Read {where} as {name}, which gives {', '.join(dict.fromkeys(words))}. "
            "If that is wrong, use --encoding."
        )
