"""The network in plain NumPy: the C's stand-in without a compiler, and its yardstick in tests."""

from functools import partial

import numpy as np

from textgen.kernels.drawing import draw
from textgen.kernels.network import Network, Rows, Sampling, quantize
from textgen.weights import Floats, Ids, Shape, Weights, gru_weights


class ReferenceNetwork(Network):
    def __init__(self, shape: Shape, weights: Weights, int8: bool, state_scale: int = 127) -> None:
        super().__init__(shape, shape.layers * shape.units)
        layers = [gru_weights(weights, layer) for layer in range(shape.layers)]
        project = partial(_Projection, state_scale=state_scale if int8 else None)
        self._table = weights["embedding"] @ layers[0][0] + layers[0][2][0]
        self._inputs = [project(kernel, bias[0]) for kernel, _, bias in layers[1:]]
        self._recurrents = [project(kernel, bias[1]) for _, kernel, bias in layers]
        self._output = project(weights["dense.kernel"], weights["dense.bias"])

    def _forward(self, ids: Ids, states: Floats) -> tuple[Floats, Floats]:
        x, new_states = self._table[ids], []
        layer_states = np.hsplit(states, len(self._recurrents))
        projections = zip(self._recurrents, [*self._inputs, self._output], strict=True)
        for state, (recurrent, onward) in zip(layer_states, projections, strict=True):
            h, units = recurrent(state), state.shape[1]
            z_and_r = 0.5 + 0.5 * np.tanh(0.5 * (x[:, : 2 * units] + h[:, : 2 * units]))  # sigmoid
            z, r = z_and_r[:, :units], z_and_r[:, units:]
            n = np.tanh(x[:, 2 * units :] + r * h[:, 2 * units :])
            new_states.append(n + z * (state - n))
            x = onward(new_states[-1])
        return x, np.hstack(new_states)

    def _run(
        self,
        rows: Rows,
        sampling: Sampling | None,
        log_probabilities: Floats | None,
        logits: Floats | None,
    ) -> None:
        active = np.flatnonzero(rows.cursors < rows.stops)
        while active.size:
            previous = rows.ids[rows.cursors[active]]
            result, rows.states[active] = self._forward(previous, rows.states[active])
            rows.cursors[active] += 1
            at = rows.cursors[active]
            going_on = at < rows.stops[active]
            if logits is not None:
                logits[active] = result
            if log_probabilities is not None:
                log_probabilities[at] = log_softmax(result)[np.arange(len(at)), rows.ids[at]]
            if sampling is not None:
                texts = rows.ids[at[:, None] + np.arange(-sampling.rules.memory, 0)]
                rows.ids[at] = draw(result, texts, sampling, active)
                going_on &= rows.ids[at] >= sampling.rules.first_character_id
            active = active[going_on]


class _Projection:
    """`states @ kernel + bias`. With a scale it rounds as the C does, and gains no speed by it."""

    def __init__(self, kernel: Floats, bias: Floats, state_scale: int | None) -> None:
        self._kernel = np.multiply(*quantize(kernel)) if state_scale else kernel
        self._bias, self._state_scale = bias, state_scale

    def __call__(self, states: Floats) -> Floats:
        if scale := self._state_scale:
            states = np.rint(states * scale) * np.float32(1 / scale)
        return states @ self._kernel + self._bias


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
