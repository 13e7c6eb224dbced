"""A GRU layer's forward and backward scan over one window, for training.

Step t of row b takes `table[ids[b, t]]` as its input: x @ kernel + bias for all three gates. A
first layer passes one row a character; dense inputs are a table with one row a position.

Nothing is kept between calls. `forward` returns what `backward` needs, so any number of forward
passes may come before a backward one.
"""

import numpy as np
from numpy.typing import NDArray

from textgen.kernels.arrays import aligned, aligned_copy, checked, checked_ids
from textgen.kernels.paths import UNIT_MULTIPLE, KernelPath, native
from textgen.kernels.product import empty_panels, multiply, pack
from textgen.kernels.threads import in_parallel
from textgen.weights import Floats, Ids

_ROWS_A_THREAD = 4  # with fewer, a thread spends its time reading weights


def forward(
    path: KernelPath,
    table: Floats,  # (entries, 3 * units)
    kernel: Floats,  # (units, 3 * units): the recurrent kernel
    bias: Floats,  # (3 * units,): the recurrent bias
    state: Floats,  # (batch, units)
    ids: Ids,  # (batch, length)
    restarts: NDArray[np.bool_],  # (batch, length): zero the state before these steps
    dropout: Floats,  # (batch, units): scales the outputs
) -> tuple[Floats, Floats, Floats]:
    """Returns the outputs (batch, length, units), every state (length + 1, batch, units), and
    the gates in a layout of the kernels' own."""
    (batch, length), units = ids.shape, len(kernel)
    states = aligned(length + 1, batch, units)
    states[0] = checked("state", state, np.float32, batch, units)
    gates = aligned(4 * length * batch * units // path.per_word)
    outputs = aligned(batch, length, units)
    in_parallel(
        native.scan_forward,
        path.number,
        _window(path, table, kernel, ids, restarts, dropout, states, gates),
        np.ascontiguousarray(table),
        pack(path, kernel),
        checked("bias", bias, np.float32, 3 * units),
        outputs,
        count=batch,
        grain=_ROWS_A_THREAD,
    )
    return outputs, states, gates


def backward(
    path: KernelPath,
    table: Floats,
    kernel: Floats,
    ids: Ids,
    restarts: NDArray[np.bool_],
    dropout: Floats,
    states: Floats,
    gates: Floats,
    d_outputs: Floats,
    d_state: Floats,  # the gradient of the last state
) -> tuple[Floats, Floats, Floats, Floats]:
    """Returns the gradients of the table, the kernel, the bias and the first state."""
    (batch, length), units = ids.shape, len(kernel)
    window = path.number, _window(path, table, kernel, ids, restarts, dropout, states, gates)
    d_outputs = checked("d_outputs", d_outputs, np.float32, batch, length, units)
    d_state = aligned_copy(checked("d_state", d_state, np.float32, batch, units))
    d_gates = aligned(len(gates))
    arrays = pack(path, kernel.T), d_outputs, d_state, d_gates
    in_parallel(native.scan_backward, *window, *arrays, count=batch, grain=_ROWS_A_THREAD)

    panels = empty_panels(path, length * batch, 3 * units)
    d_table, d_bias = aligned(*table.shape), aligned(3 * units)
    d_table.fill(0)
    arrays = d_gates, panels, d_table, d_bias
    in_parallel(native.gather_gradients, *window, *arrays, count=len(panels), grain=4)
    d_kernel = multiply(path, states[:-1].reshape(-1, units).T, panels, 3 * units)
    return d_table, d_kernel, d_bias, d_state


def _window(
    path: KernelPath,
    table: Floats,
    kernel: Floats,
    ids: Ids,
    restarts: NDArray[np.bool_],
    dropout: Floats,
    states: Floats,
    gates: Floats,
) -> tuple[object, ...]:
    """The C's `Scan`."""
    (batch, length), units = ids.shape, len(kernel)
    if units % UNIT_MULTIPLE:
        raise ValueError(f"The scan needs a multiple of {UNIT_MULTIPLE} units, not {units}.")
    checked("table", table, np.float32, len(table), 3 * units)
    checked("kernel", kernel, np.float32, units, 3 * units)
    return (
        batch,
        length,
        units,
        checked_ids(ids, len(table), batch, length),
        checked("restarts", restarts, np.bool_, batch, length),
        checked("dropout", dropout, np.float32, batch, units),
        checked("states", states, np.float32, length + 1, batch, units),
        checked("gates", gates, np.float32, 4 * length * batch * units // path.per_word),
    )
