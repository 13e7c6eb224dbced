"""Divides a kernel's work between the cores. The kernels release the GIL; idle threads sleep."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


@cache
def thread_count() -> int:
    """The cores that this process may really use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *container_limits(Path("/"))])


def container_limits(root: Path) -> Iterator[int]:
    """The CPU quotas, in cores, of this process's control group and those above it."""
    groups: list[str] = []
    with suppress(OSError):
        groups = (root / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, name in (group.split(":", 2) for group in groups):
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = Path(name.lstrip("/"))
        for folder in group, *group.parents:
            with suppress(OSError, ValueError):  # no such file, or a quota of "max"
                paths = (root / "sys/fs/cgroup" / controllers / folder / file for file in files)
                quota, period = map(int, " ".join(map(Path.read_text, paths)).split())
                if quota > 0:
                    yield math.ceil(quota / period)


@cache
def _pool(process_id: int) -> "Executor":
    """One pool a process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import; one stream needs none

    return ThreadPoolExecutor(thread_count() - 1, "textgen")


def in_parallel(kernel: Callable[..., None], *arguments: object, count: int, grain: int) -> None:
    """Call `kernel(*arguments, first, last)` on shares of `range(count)`, cut at whole grains."""
    grains = -(-count // grain)
    threads = min(thread_count(), grains) if grains > 1 else 1
    cuts = [min(count, grains * share // threads * grain) for share in range(threads + 1)]
    own, *others = pairwise(cuts)
    offered = {share: _pool(os.getpid()).submit(kernel, *arguments, *share) for share in others}
    kernel(*arguments, *own)
    for share, future in offered.items():
        if future.cancel():  # no other core has been free to take it
            kernel(*arguments, *share)
        else:
            future.result()
