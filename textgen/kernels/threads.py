"""Divides a kernel's work between the cores. The kernels release the GIL; idle threads sleep."""

import os
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


@cache
def thread_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(process_id: int) -> "Executor":
    """One pool a process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import; one stream needs none

    return ThreadPoolExecutor(thread_count(), "textgen")


def in_parallel(kernel: Callable[..., None], *arguments: object, count: int, grain: int) -> None:
    """Call `kernel(*arguments, first, last)` on shares of `range(count)`, cut at whole grains."""
    grains = -(-count // grain)
    threads = max(1, min(thread_count(), grains))
    cuts = [min(count, grains * share // threads * grain) for share in range(threads + 1)]
    own, *others = pairwise(cuts)
    running = [_pool(os.getpid()).submit(kernel, *arguments, *share) for share in others]
    try:
        kernel(*arguments, *own)
    finally:
        for future in running:
            future.result()
