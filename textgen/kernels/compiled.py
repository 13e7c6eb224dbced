"""The network in C: packs the weights as c/run.h reads them, and checks each call."""

import numpy as np

from textgen.kernels.arrays import aligned_copy, checked, checked_ids
from textgen.kernels.network import Network, Rows, Sampling, quantize
from textgen.kernels.paths import UNIT_MULTIPLE, KernelPath, native
from textgen.kernels.threads import in_parallel
from textgen.weights import Floats, Shape, Weights, gru_weights

_ROWS_A_THREAD = 8


class CompiledNetwork(Network):
    def __init__(self, shape: Shape, weights: Weights, int8: bool, path: KernelPath) -> None:
        self._path, self._int8 = path, int8
        self._units = shape.units + -shape.units % UNIT_MULTIPLE
        super().__init__(shape, shape.layers * self._units)
        for name, expected in shape.arrays.items():
            checked(name, weights[name], np.float32, *expected)

        projections = []
        for layer in range(shape.layers):
            kernel, recurrent_kernel, bias = map(self._widen_gates, gru_weights(weights, layer))
            if layer == 0:
                table = aligned_copy(weights["embedding"] @ kernel + bias[0])
            else:
                projections.append(self._projection(kernel, bias[0]))
            projections.append(self._projection(recurrent_kernel, bias[1]))
        projections.append(self._projection(weights["dense.kernel"], weights["dense.bias"]))
        sizes = shape.layers, self._units, shape.vocabulary_size
        self._packed = (*sizes, int8, table, tuple(projections))

    def _widen_gates(self, array: Floats) -> Floats:
        gates = array.reshape(len(array), 3, -1)
        return _padded(gates, len(array), 3, self._units).reshape(len(array), -1)

    def _projection(self, kernel: Floats, bias: Floats) -> tuple[object, ...]:
        lanes, panels = self._path.lanes, self._path.panels_in(len(bias))
        columns = 3 * lanes * panels
        kernel = _padded(kernel, self._units, columns)
        bias = np.concatenate([bias, np.full(columns - len(bias), -np.inf, np.float32)])
        words, scale = kernel, None
        if self._int8:
            rounded, scale = quantize(kernel)
            scale /= self._path.state_scale
            bias -= self._path.int8_offset * rounded.sum(axis=0, dtype=np.float32) * scale
            words = np.stack([rounded[byte::4] for byte in range(4)], axis=-1).view(np.float32)
        by_panel = words.reshape(-1, 3, panels, lanes).transpose(2, 0, 1, 3)
        return aligned_copy(by_panel), scale, bias, columns

    def _run(
        self,
        rows: Rows,
        sampling: Sampling | None,
        log_probabilities: Floats | None,
        logits: Floats | None,
    ) -> None:
        count = len(rows.cursors)
        checked_ids(rows.ids, self.vocabulary_size, len(rows.ids))
        checked("cursors", rows.cursors, np.int64, count)
        checked("stops", rows.stops, np.int64, count)
        checked("states", rows.states, np.float32, count, self.state_size)
        if count and not (rows.cursors.min() >= 0 and rows.stops.max() < len(rows.ids)):
            raise ValueError("Cursors and stops must lie within the ids.")
        drawing = sampling and self._checked_sampling(sampling, rows)
        arrays = rows.ids, rows.cursors, rows.stops, rows.states
        arguments = self._path.number, self._packed, arrays, drawing, log_probabilities, logits
        in_parallel(native.run, *arguments, count=count, grain=_ROWS_A_THREAD)

    def _checked_sampling(self, sampling: Sampling, rows: Rows) -> tuple[object, ...]:
        rules, seeds, copied = sampling
        checked("seeds", seeds, np.uint64, len(rows.cursors))
        if not 0 <= rules.first_character_id < self.vocabulary_size:
            raise ValueError("The first character's id must lie within the vocabulary.")
        if (
            rules.memory < max(1, copied.tile if copied else 0)
            or (rows.cursors < rules.memory - 1).any()
        ):
            raise ValueError("The rules must not look back past the first id.")
        if copied is None:
            return rules, seeds, (None, 0, 0, 0)
        bits = checked("the filter", copied.bits, np.uint8, max(1, len(copied.bits)))
        return rules, seeds, (bits, len(bits), copied.probes, copied.tile)


def _padded(array: Floats, *shape: int) -> Floats:
    if array.shape == shape:
        return array
    return np.pad(array, [(0, new - old) for old, new in zip(array.shape, shape, strict=True)])
