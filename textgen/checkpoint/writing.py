"""Claims a model folder for one run, and saves into it.

Array files are written once under new names, and the manifest is replaced last. So a reader, or a
crash at any moment, finds either the old model or the new one.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import safetensors.numpy
from filelock import FileLock, Timeout

from textgen.checkpoint.manifest import ARRAYS_NAME, MANIFEST_NAME, Manifest, digest, holds_model
from textgen.checkpoint.reading import Arrays, all_finite
from textgen.errors import TextgenError

CARD_NAME = "README.md"
METRICS_NAME = "metrics.jsonl"
TENSORBOARD_NAME = "tensorboard"
_LOCK_NAME = ".textgen-lock"
_UNFINISHED_NAME = ".textgen-unfinished"


def free_folder(name: str) -> Path:
    """checkpoints/NAME, or else NAME-2 and so on."""
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(path for name in names if not os.path.lexists(path := Path("checkpoints", name)))


def check_destination(folder: Path, may_hold_model: bool) -> None:
    """Refuse a folder in which saving could destroy something."""
    with explained(folder):
        if folder.exists() and not folder.is_dir():
            raise TextgenError(f"{folder} is a file. Give --out a new or empty folder.")
        names = os.listdir(folder) if folder.exists() else []
    if holds_model(names):
        if not may_hold_model:
            raise TextgenError(
                f"{folder} already holds a model. Choose another --out, or add --overwrite."
            )
    elif others := sorted(name for name in names if not _is_leftover(name, _LOCK_NAME in names)):
        raise TextgenError(
            f"{folder} holds other files, such as {others[0]}. Give --out a new or empty folder."
        )


def _is_leftover(name: str, was_claimed: bool) -> bool:
    """Whether a run that was killed before its first save could have left this."""
    if was_claimed and name in (METRICS_NAME, TENSORBOARD_NAME):
        return True
    return name in (_LOCK_NAME, _UNFINISHED_NAME, ".DS_Store") or bool(ARRAYS_NAME.fullmatch(name))


@contextmanager
def claimed(folder: Path, may_hold_model: bool) -> Iterator[None]:
    """Keep other runs out of the folder. A new folder that gets no model is removed again."""
    check_destination(folder, may_hold_model)
    is_new, lock = not folder.exists(), FileLock(folder / _LOCK_NAME)
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise TextgenError(
                f"Another run is training in {folder}. Wait for it, or choose another --out."
            ) from None
    try:
        check_destination(folder, may_hold_model)  # a run may have ended since the first check
        yield
    finally:
        if is_new and not (folder / MANIFEST_NAME).exists():
            with suppress(OSError):
                _remove_unused(folder, keep=[])
                remove_logs(folder)
                if os.name == "nt":  # where an open file cannot be removed
                    lock.release()
                (folder / _LOCK_NAME).unlink(missing_ok=True)
                folder.rmdir()
        lock.release()


def save(folder: Path, manifest: Manifest, **arrays_by_role: Arrays) -> Manifest:
    """Save the manifest with these files, and any others that it names already."""
    files = dict(manifest.files)
    with explained(folder):
        for role, arrays in arrays_by_role.items():
            if not all_finite(arrays):
                raise TextgenError(f"Not saving to {folder}: the {role} are not all finite.")
            # safetensors scrambles an array that is not contiguous.
            contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
            data = safetensors.numpy.save(contiguous)
            files[role] = f"{role}-{digest(data)}.safetensors"
            write_atomically(folder / files[role], data)
        manifest = replace(manifest, files=files)
        write_atomically(folder / MANIFEST_NAME, manifest.to_json())
        _remove_unused(folder, keep=list(files.values()))
    return manifest


def save_card(folder: Path, text: str) -> None:
    with explained(folder):
        write_atomically(folder / CARD_NAME, text.encode(errors="backslashreplace"))


def remove_logs(folder: Path) -> None:
    """Those of an earlier run, and nothing of the user's."""
    with explained(folder):
        (folder / METRICS_NAME).unlink(missing_ok=True)
        for events in folder.glob(f"{TENSORBOARD_NAME}/*/events.out.tfevents.*"):
            events.unlink()
            with suppress(OSError):
                events.parent.rmdir()
                events.parent.parent.rmdir()


def write_atomically(path: Path, data: bytes) -> None:
    unfinished = path.with_name(_UNFINISHED_NAME)
    try:
        with unfinished.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is safe only once its folder is synced too
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_unused(folder: Path, keep: list[str]) -> None:
    for path in folder.iterdir():
        if ARRAYS_NAME.fullmatch(path.name) and path.name not in keep:
            with suppress(PermissionError):  # on Windows, a reader has it open
                path.unlink()


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TextgenError(f"Cannot write to {folder}: {error.strerror}.") from None
