"""Arrays as the C wants them: aligned, contiguous and checked."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from textgen.weights import Ids


def aligned(*shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An empty array on a cache line's boundary, which TensorFlow also adopts without a copy."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_copy(array: NDArray[Any]) -> NDArray[Any]:
    copy = aligned(*array.shape, dtype=array.dtype)
    copy[...] = array
    return copy


def checked(name: str, array: NDArray[Any], dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    if array.dtype != dtype or array.shape != shape:
        expected = f"{np.dtype(dtype)} {shape}"
        raise ValueError(f"{name} must be {expected}, not {array.dtype} {array.shape}.")
    return np.ascontiguousarray(array)


def checked_ids(ids: Ids, limit: int, *shape: int) -> Ids:
    ids = checked("ids", ids, np.int32, *shape)
    if ids.size and not 0 <= ids.min() <= ids.max() < limit:
        raise ValueError(f"ids must be from 0 to {limit - 1}, not {ids.min()} to {ids.max()}.")
    return ids
