"""Reads a model folder, checking everything on the way. Nothing in it can run code."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from textgen.bloom import LONGEST_TILE, MOST_PROBES, Filter
from textgen.checkpoint.manifest import (
    FORMAT_VERSION,
    MANIFEST_NAME,
    Manifest,
    NewerFormatError,
    digest,
)
from textgen.errors import TextgenError
from textgen.filenames import PathLike, expanded
from textgen.weights import Weights

Arrays = dict[str, NDArray[Any]]

_DEMO = Path(__file__).parents[1] / "demo"


def find_model(name: PathLike) -> Path:
    """The folder that a user means. A model of their own named demo comes before the package's."""
    folder = expanded(name)
    is_demo = folder == Path(_DEMO.name) and not os.path.exists(folder / MANIFEST_NAME)
    return _DEMO if is_demo else folder


def read_model(folder: Path) -> tuple[Manifest, Weights]:
    manifest = read_manifest(folder)
    while True:
        try:
            weights = read_arrays(folder, manifest, "weights")
            break
        except TextgenError:
            # A run that is still training may have replaced the file since the manifest was read.
            earlier, manifest = manifest, read_manifest(folder)
            if manifest == earlier:
                raise
    found = {name: array.shape for name, array in weights.items() if array.dtype == np.float32}
    if found != manifest.shape.arrays:
        raise damaged(folder, manifest.files["weights"], f"it does not fit {MANIFEST_NAME}")
    return manifest, weights


def read_filter(folder: Path, manifest: Manifest) -> Filter | None:
    if "filter" not in manifest.files:
        return None
    arrays = read_arrays(folder, manifest, "filter")
    kinds = {name: (array.dtype.str[1:], array.ndim) for name, array in arrays.items()}
    if kinds == {"bits": ("u1", 1), "probes": ("i8", 0), "tile": ("i8", 0)}:
        found = Filter(arrays["bits"], int(arrays["probes"]), int(arrays["tile"]))
        if (
            found.bits.size
            and 1 <= found.probes <= MOST_PROBES
            and found.tile in range(LONGEST_TILE + 1)
        ):
            return found
    raise damaged(folder, manifest.files["filter"], "it is not a filter")


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.from_json((folder / MANIFEST_NAME).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        reason = f"it has no {MANIFEST_NAME}" if folder.is_dir() else "there is no such folder"
        raise TextgenError(
            f"{folder} is not a model: {reason}. Give the folder that `textgen train` wrote."
        ) from None
    except OSError as error:
        raise TextgenError(f"Cannot read {folder / MANIFEST_NAME}: {error.strerror}.") from None
    except NewerFormatError as version:
        raise TextgenError(
            f"{folder} is in format {version}, and this textgen reads up to format "
            f"{FORMAT_VERSION}. Upgrade textgen."
        ) from None
    except (ValueError, RecursionError) as error:
        raise damaged(folder, MANIFEST_NAME, error) from None


def read_arrays(folder: Path, manifest: Manifest, role: str) -> Arrays:
    name = manifest.files[role]
    try:
        data = (folder / name).read_bytes()
    except OSError as error:
        raise damaged(folder, name, error.strerror) from None
    if name != f"{role}-{digest(data)}.safetensors":
        raise damaged(folder, name, "its checksum does not match")
    try:
        arrays = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise damaged(folder, name, error) from None
    if not all_finite(arrays):
        raise damaged(folder, name, "it holds numbers that are not finite")
    return arrays


def all_finite(arrays: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())


def damaged(folder: Path, name: str, reason: object) -> TextgenError:
    return TextgenError(f"{folder / name} is damaged: {reason}. Restore a copy, or train again.")
