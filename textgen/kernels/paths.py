"""Chooses the kernels for this CPU. The variable TEXTGEN_KERNELS forces a choice."""

import importlib
import os
from typing import Any, NamedTuple

from textgen.errors import TextgenError, notify

try:
    native: Any = importlib.import_module("textgen.kernels._native")
except ImportError:
    native = None

# Layers are widened to a multiple of this with units that stay zero, so that no loop has a tail.
UNIT_MULTIPLE = 16


class KernelPath(NamedTuple):
    """One instruction set's kernels; c/kernels.h explains the fields."""

    number: int
    name: str
    lanes: int
    per_word: int
    fast_int8: int
    int8_offset: int

    @property
    def state_scale(self) -> int:
        """The integer that stands for a state of 1."""
        return self.int8_offset - 1 if self.int8_offset else 127

    def panels_in(self, columns: int) -> int:
        return -(-columns // (3 * self.lanes))


SUPPORTED = {path[1]: KernelPath(*path) for path in (native.paths() if native else [])}


def chosen_path() -> KernelPath | None:
    """The kernels to use, or None for Keras and NumPy alone."""
    name = os.environ.get("TEXTGEN_KERNELS") or next(iter(SUPPORTED), "none")
    if name != "none" and name not in SUPPORTED:
        choices = ", ".join([*SUPPORTED, "none"])
        raise TextgenError(f"TEXTGEN_KERNELS is {name!r}, but this machine has only: {choices}.")
    return SUPPORTED.get(name)


def notify_if_not_built() -> None:
    if native is None:
        notify(
            "textgen was installed without its C kernels, so training on a CPU and generating are "
            "several times slower. Install GCC or Clang and Python's headers (on Windows, use "
            "WSL), then install textgen again."
        )
