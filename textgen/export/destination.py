"""An export appears whole or not at all, and replaces nothing but an export."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textgen.checkpoint.writing import explained
from textgen.errors import TextgenError
from textgen.export.exported import DESCRIPTION_NAME, SIGNATURE

EXTRA_ASSETS = "assets.extra"  # where a SavedModel keeps files that its graph does not read

_SAVED_MODEL = {
    "saved_model.pb",
    "fingerprint.pb",
    "variables",
    "assets",
    EXTRA_ASSETS,
    ".DS_Store",
}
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
        described = path / EXTRA_ASSETS / DESCRIPTION_NAME
        return set(os.listdir(path)) <= _SAVED_MODEL and _is_export(described)
    return path.is_file() and path.stat().st_size < _LARGEST_FILE and SIGNATURE in path.read_bytes()
