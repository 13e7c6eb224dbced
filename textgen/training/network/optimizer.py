"""Muon for the recurrent kernels, and AdamW for the rest.

Muon (Jordan et al., 2024) evens out the singular values of a matrix's momentum, so that each step
moves the kernel as far along its faint directions as along its strong ones. Which directions are
faint changes slowly, so the matrix that evens them out is kept for several steps.

Adam gives a character seen once as long a step as a common one, and so memorises the rare ones. In
the two tables with a vector for each id, a weight's mean square is therefore pooled with the whole
table's: hardly at all for the Latin alphabet, and mostly for Chinese.
"""

from functools import partial
from typing import Any

from textgen.backend import Tensor, keras, tf
from textgen.training.network import fused

_MUON_RATE = 10  # times the learning rate
_MUON_MOMENTUM = 0.9
_MUON_DECAY = 0.04
_WHITEN_EVERY, _WHITEN_ALWAYS_UNTIL = 12, 20  # steps
_MOST_SQUARE = 0.75  # the mean squared singular value that a fresh whitener leaves
_BETAS = 0.8, 0.99
_ADAM_DECAY = 0.1
_OUTPUT_RATE = 2  # times the learning rate
_HALF_POOLED_AT = 750  # ids


class MuonAdamW(keras.optimizers.Optimizer):
    """`embedding` and `output` are the two tables' paths. `decay_share` scales the weight decay;
    the output's only by its root, since that decay keeps the model from being too sure."""

    def __init__(
        self,
        learning_rate: float,
        decay_share: float = 1.0,
        embedding: str | None = None,
        output: str | None = None,
    ) -> None:
        super().__init__(learning_rate)
        self._decay_share, self._embedding, self._output = decay_share, embedding, output

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self._momenta = [self.add_variable_from_reference(v, "momentum") for v in variables]
        self._scalings = [
            self.add_variable((v.shape[0],) * 2, aggregation="none", name="whitener")
            if _takes_muon(v)
            else self.add_variable_from_reference(v, "square")
            for v in variables
        ]

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        index = self._get_variable_index(variable)
        weight = self._trainable_variables[index]
        inputs = tf.convert_to_tensor(gradient), self._momenta[index], self._scalings[index]
        if _takes_muon(weight):
            direction, factor = self._muon(*inputs), _MUON_RATE
            decay = _MUON_DECAY * self._decay_share
        else:
            is_output = weight.path == self._output
            is_table = is_output or weight.path == self._embedding
            pooling = weight.shape[1 if is_output else 0] / _HALF_POOLED_AT if is_table else 0
            direction = self._adam(*inputs, pooling)
            # Pooling shortens the steps, and this makes up for it.
            factor = (_OUTPUT_RATE if is_output else 1) * (1 + pooling) ** 0.5
            decay = _ADAM_DECAY * self._decay_share ** (0.5 if is_output else 1)
        rate = factor * learning_rate
        self.assign(variable, variable * (1 - rate * decay) - rate * direction)

    def _muon(self, gradient: Tensor, momentum: Any, kept: Any) -> Tensor:
        velocity = _MUON_MOMENTUM * momentum + gradient
        ahead = _MUON_MOMENTUM * velocity + gradient
        is_due = (self.iterations % _WHITEN_EVERY == 0) | (self.iterations < _WHITEN_ALWAYS_UNTIL)
        old = tf.convert_to_tensor(kept)
        latest = tf.cond(is_due, lambda: whitener(ahead), lambda: old)
        self.assign(momentum, velocity)
        self.assign(kept, latest)
        direction = _matmul(latest, ahead)
        # A stale whitener may magnify a direction that has since grown strong.
        excess = tf.nn.l2_loss(direction) / (_MOST_SQUARE * ahead.shape[0])
        scale = tf.math.rsqrt(2 * tf.maximum(tf.nn.l2_loss(ahead), excess) + 1e-30)
        return scale * direction

    def _adam(self, gradient: Tensor, mean: Any, square: Any, pooling: float) -> Tensor:
        step, averages = tf.cast(self.iterations + 1, tf.float32), []
        for average, value, beta in zip(
            (mean, square), (gradient, gradient**2), _BETAS, strict=True
        ):
            updated = beta * average + (1 - beta) * value
            self.assign(average, updated)
            averages.append(updated / (1 - beta**step))
        pooled = averages[1] + pooling * tf.reduce_mean(averages[1]) if pooling else averages[1]
        return averages[0] / (tf.sqrt(pooled) + 1e-8)


def whitener(x: Tensor) -> Tensor:
    """The square matrix that takes the singular values of a wide `x`, over its norm, towards 1.

    These are three Newton-Schulz steps, taken on the small Gram matrix and not on `x` itself.
    """

    def newton_schulz(gram: Tensor) -> Tensor:
        return 3.4445 * tf.eye(x.shape[0]) - 4.775 * gram + 2.0315 * _matmul(gram, gram)

    gram = _matmul(x, x, transpose_b=True)
    gram /= tf.linalg.trace(gram) + 1e-30
    product = step = newton_schulz(gram)
    for _ in range(2):
        gram = _matmul(_matmul(step, gram), step)
        step = newton_schulz(gram)
        product = _matmul(step, product)
    return product


def _takes_muon(variable: keras.Variable) -> bool:
    return variable.name == "recurrent_kernel"


def _matmul(a: Tensor, b: Tensor, transpose_b: bool = False) -> Tensor:
    path = fused.training_path()
    return (partial(fused.matmul, path) if path else tf.matmul)(a, b, transpose_b=transpose_b)
