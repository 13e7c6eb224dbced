"""The loss curves, in text."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

_HEIGHT = 12
_DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # of a Braille cell
_MARGIN = 8


def loss_curves(entries: Iterable[dict[str, Any]], width: int) -> str | None:
    """Training as a line of dots, and each validation as an o."""
    series: dict[str, list[tuple[int, float]]] = {"loss": [], "val_loss": []}
    for entry in entries:
        for name, points in series.items():
            if isinstance(value := entry.get(name), float) and abs(value) < 1e9 > entry["step"] > 0:
                points.append((entry["step"], value))
    if len(series["loss"]) < 2:
        return None
    (steps, losses), held_out = np.array(series["loss"]).T, np.reshape(series["val_loss"], (-1, 2))
    columns, last = max(10, width - _MARGIN - 1), steps.max()

    # Through the means of 40 stretches of steps, since single steps are noisy.
    stretches = np.array_split(np.column_stack([steps, losses]), min(40, len(steps)))
    means = np.array([stretch.mean(axis=0) for stretch in stretches])
    line = np.interp(np.linspace(steps.min(), last, 2 * columns), *means.T)
    # The first steep drop would flatten all the rest.
    shown = np.append(line[len(line) // 20 :], held_out[:, 1])
    low, high = shown.min(), max(shown.max(), shown.min() + 0.01)

    def dot_row(loss: float) -> int:
        return round((high - loss) / (high - low) * (4 * _HEIGHT - 1))

    cells = np.zeros((_HEIGHT, columns), int)
    for x, ends in enumerate(pairwise(map(dot_row, line))):
        for y in range(max(0, min(ends)), max(ends) + 1):
            cells[y // 4, x // 2] |= _DOTS[y % 4, x % 2]
    rows = [[chr(0x2800 + cell) if cell else " " for cell in row] for row in cells]
    for step, loss in held_out:
        rows[dot_row(loss) // 4][min(int(step / last * columns), columns - 1)] = "o"

    marks = {0: high, _HEIGHT - 1: low}
    lines = [
        (f"{marks[n]:6.3f} ┤" if n in marks else "│".rjust(_MARGIN)) + "".join(row).rstrip()
        for n, row in enumerate(rows)
    ]
    legend = "⠒⠒ training" + ("   o held out" if len(held_out) else "")
    axis = "└".rjust(_MARGIN) + "─" * columns
    footer = " " * _MARGIN + legend + f" step {last:,.0f}".rjust(columns - len(legend))
    return "\n".join([*lines, axis, footer])
