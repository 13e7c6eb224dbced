"""An export appears whole or not at all, and replaces nothing but an export."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textgen.checkpoint.writing import explained
from textgen.errors import TextgenError
from textgen.export.exported import DESCRIPTION_NAME, SIGNATURE

EXTRA_ASSETS = "assets.extra"  # where a SavedModel keeps files that its graph does not read

_SAVED_MODEL = re.compile(
    r"(saved_model|fingerprint)\.pb|assets|variables(/variables\.(index|data-\d+-of-\d+))?"
    f"|{EXTRA_ASSETS}(/{DESCRIPTION_NAME})?"
)
_LARGEST_FILE = 2**31


@contextmanager
def staged(out: Path, is_folder: bool, overwrite: bool) -> Iterator[Path]:
    """A path to write to, which is renamed to `out` if the block succeeds."""
    with explained(out):
        _check(out, is_folder, overwrite)
        target = out.resolve()
        nearby = next(parent for parent in target.parents if parent.exists())
        with tempfile.TemporaryDirectory(prefix=".textgen-export-", dir=nearby) as stage:
            new, old = Path(stage, "new"), Path(stage, "old")
            yield new
            _check(out, is_folder, overwrite)  # it may have appeared meanwhile
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                if target.exists() and (is_folder or target.is_dir()):
                    target.rename(old)  # only a file can be replaced in one step
                new.replace(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)


def _check(out: Path, is_folder: bool, overwrite: bool) -> None:
    if not out.exists():
        return
    if is_folder and out.is_dir() and not os.listdir(out) and not out.samefile(os.curdir):
        return
    if not _is_export(out):
        raise TextgenError(f"{out} exists, and is not only an export. Choose another name.")
    if not overwrite:
        raise TextgenError(f"{out} exists. Choose another name, or add --overwrite.")


def _is_export(path: Path) -> bool:
    if path.is_dir():
        inside = (found for found in path.rglob("*") if found.name != ".DS_Store")
        is_only_ours = all(_SAVED_MODEL.fullmatch(x.relative_to(path).as_posix()) for x in inside)
        return is_only_ours and _is_export(path / EXTRA_ASSETS / DESCRIPTION_NAME)
    return path.is_file() and path.stat().st_size < _LARGEST_FILE and SIGNATURE in path.read_bytes()
