"""Matrix products for training: float32 in and out, bfloat16 inside where the CPU has it."""

import numpy as np

from textgen.kernels.arrays import aligned, checked
from textgen.kernels.paths import KernelPath, native
from textgen.kernels.threads import in_parallel
from textgen.weights import Floats

# Waking a thread costs about as much as this many multiplications, or packed values.
_WORTH_A_THREAD = 10_000_000
_WORTH_PACKING = 100_000


def matmul(path: KernelPath, left: Floats, right: Floats) -> Floats:
    """`left @ right`. Either may be a transposed view, at no extra cost."""
    if left.shape[1:] != right.shape[:1]:
        raise ValueError(f"Cannot multiply {left.shape} by {right.shape}.")
    return multiply(path, left, pack(path, right), right.shape[1])


def empty_panels(path: KernelPath, depth: int, columns: int) -> Floats:
    return aligned(path.panels_in(columns), -(-depth // path.per_word), 3 * path.lanes)


def pack(path: KernelPath, right: Floats) -> Floats:
    panels = empty_panels(path, *right.shape)
    grain = 1 + _WORTH_PACKING // max(1, len(right) * 3 * path.lanes)
    in_parallel(native.pack, path.number, _matrix(right), panels, count=len(panels), grain=grain)
    return panels


def multiply(path: KernelPath, left: Floats, panels: Floats, columns: int) -> Floats:
    rows, depth = left.shape
    out = aligned(rows, columns)
    grain = 8 * (1 + _WORTH_A_THREAD // max(1, 8 * depth * columns))
    arguments = path.number, _matrix(left), panels, _matrix(out)
    in_parallel(native.multiply, *arguments, count=rows, grain=grain)
    return out


def _matrix(array: Floats) -> tuple[Floats, int, int, bool]:
    rows, columns = array.shape
    transposed = array.flags.f_contiguous and not array.flags.c_contiguous
    stored = array.T if transposed else array
    return checked("a matrix", stored, np.float32, *stored.shape), rows, columns, transposed
