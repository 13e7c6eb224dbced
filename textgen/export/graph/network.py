"""One step of the network. Keras's GRU layer would leave a cuDNN operation where there is a GPU."""

from collections.abc import Mapping

from textgen.backend import Tensor, tf
from textgen.weights import Shape, gru_weights


class GraphNetwork(tf.Module):
    """Holds the given tensors or variables themselves, not copies.

    With `transposed`, the recurrent kernels come so. XLA multiplies one row by them faster.
    """

    def __init__(
        self, shape: Shape, weights: Mapping[str, Tensor], transposed: bool = False
    ) -> None:
        super().__init__()
        self.weights, self.transposed = dict(weights), transposed
        self.layers, self.state_size = shape.layers, shape.layers * shape.units

    def step(self, ids: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """Reads one id a row, and returns the next one's logits and the new states."""
        below, new_states = tf.gather(self.weights["embedding"], ids), []
        for layer, state in enumerate(tf.split(states, self.layers, axis=1)):
            kernel, recurrent_kernel, bias = gru_weights(self.weights, layer)
            xz, xr, xn = tf.split(below @ kernel + bias[0], 3, axis=1)
            h = tf.matmul(state, recurrent_kernel, transpose_b=self.transposed) + bias[1]
            hz, hr, hn = tf.split(h, 3, axis=1)
            n = tf.tanh(xn + tf.sigmoid(xr + hr) * hn)
            below = n + tf.sigmoid(xz + hz) * (state - n)
            new_states.append(below)
        states = tf.concat(new_states, axis=1)
        return below @ self.weights["dense.kernel"] + self.weights["dense.bias"], states
