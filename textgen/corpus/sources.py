"""Paths to streams of bytes that can be read more than once."""

import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from textgen.checkpoint.manifest import holds_model
from textgen.errors import TextgenError
from textgen.filenames import PathLike, expanded
from textgen.text import from_system

_CHUNK = 1 << 20


@dataclass(frozen=True)
class Source:
    path: Path
    in_folder: bool = False  # found, not named
    copy: IO[bytes] | None = None  # of a pipe

    def __str__(self) -> str:
        return from_system(str(self.path))

    @property
    def stem(self) -> str:
        return from_system(self._without_gz.stem)

    @property
    def suffix(self) -> str:
        return self._without_gz.suffix.lower()

    @property
    def _without_gz(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    def chunks(self, size: int = _CHUNK) -> Iterator[bytes]:
        """The bytes from the start, unzipped."""
        with _explained(self.path), ExitStack() as stack:
            file = self.copy or stack.enter_context(self.path.open("rb"))
            file.seek(0)
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            read = gzip.GzipFile(fileobj=file, mode="rb").read if zipped else file.read
            yield from iter(lambda: read(size), b"")


def find_sources(path: PathLike, stack: ExitStack) -> tuple[list[Source], int]:
    """The files at a path, in a fixed order, and how many hidden ones were passed over.

    `stack` closes the copies of pipes.
    """
    is_stdin, path = path == "-", expanded("stdin" if path == "-" else path)
    with _explained(path):
        if not is_stdin and path.is_dir():
            found = list(_walk(path, seen=set()))
            return [Source(file, in_folder=True) for file in found if file], found.count(None)
        if not is_stdin and path.is_file():
            return [Source(path)], 0
        pipe = sys.stdin.buffer if is_stdin else stack.enter_context(path.open("rb"))
        if path.is_char_device() and not pipe.isatty():
            raise TextgenError(f"{path} is a device, not a file.")
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(pipe, copy)
        return [Source(path, copy=copy)], 0


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path | None]:
    """Yields None for each entry that is passed over."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: from_system(path.name)):
        if path.name.startswith(".") or path.name.lower() in ("__macosx", "desktop.ini"):
            yield None
        elif not path.is_dir():
            yield path if path.is_file() else None
        elif path.resolve() not in seen and not holds_model(os.listdir(path)):
            yield from _walk(path, seen)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TextgenError(f"{path} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise TextgenError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
