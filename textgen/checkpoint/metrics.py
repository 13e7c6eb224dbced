"""metrics.jsonl: one JSON object for each step and each validation, in the order of the steps."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from textgen.checkpoint.writing import METRICS_NAME, explained


class MetricsWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __enter__(self) -> Self:
        with explained(self._folder):
            self._file = (self._folder / METRICS_NAME).open("ab", buffering=0)
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def write(self, step: int, **figures: float | None) -> None:
        """JSON has no NaN, so a figure that is not finite is null."""
        short = {
            name: float(f"{x:.7g}") if x is not None and math.isfinite(x) else None
            for name, x in figures.items()
        }
        with explained(self._folder):
            self._file.write(json.dumps({"step": step, **short}).encode() + b"\n")

    def withdraw_after(self, step: int) -> None:
        """Also cuts off a line that a crash left half written."""
        size = 0
        with explained(self._folder):
            for end, entry in _entries(self._folder):
                if entry["step"] > step:
                    break
                size = end
            self._file.truncate(size)


def read_metrics(folder: Path) -> Iterator[dict[str, Any]]:
    try:
        yield from (entry for _, entry in _entries(folder))
    except OSError:
        return  # a model is whole without its log


def _entries(folder: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each sound line, and the offset of its end."""
    end = 0
    with (folder / METRICS_NAME).open("rb") as file:
        for line in file:
            end += len(line)
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if (
                line[-1:] == b"\n"
                and isinstance(entry, dict)
                and isinstance(entry.get("step"), int)
            ):
                yield end, entry
