"""Muon for the recurrent kernels, and AdamW for the rest.

Muon (Jordan et al., 2024) evens out the singular values of a matrix's momentum, so that each step
moves the kernel as far along its faint directions as along its strong ones.
"""

from functools import partial
from typing import Any

from textgen.training import fused
from textgen.training.backend import Tensor, keras, tf

_MUON_RATE = 10  # times the learning rate
_MUON_MOMENTUM = 0.9
_MUON_DECAY = 0.04
_BETAS = 0.8, 0.99
_ADAM_DECAY = 0.1


class MuonAdamW(keras.optimizers.Optimizer):
    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self._by_muon = [variable.name == "recurrent_kernel" for variable in variables]
        self._momenta = [self.add_variable_from_reference(v, "momentum") for v in variables]
        self._squares = {
            index: self.add_variable_from_reference(variable, "square")
            for index, variable in enumerate(variables)
            if not self._by_muon[index]
        }

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        index, gradient = self._get_variable_index(variable), tf.convert_to_tensor(gradient)
        momentum = self._momenta[index]
        if self._by_muon[index]:
            velocity = _MUON_MOMENTUM * momentum + gradient
            self.assign(momentum, velocity)
            direction = orthogonalized(_MUON_MOMENTUM * velocity + gradient)
            rate, decay = learning_rate * _MUON_RATE, _MUON_DECAY
        else:
            step = tf.cast(self.iterations + 1, tf.float32)
            averages = []
            for average, value, beta in zip(
                (momentum, self._squares[index]), (gradient, gradient**2), _BETAS, strict=True
            ):
                updated = beta * average + (1 - beta) * value
                self.assign(average, updated)
                averages.append(updated / (1 - beta**step))
            direction = averages[0] / (tf.sqrt(averages[1]) + 1e-8)
            rate, decay = learning_rate, _ADAM_DECAY
        self.assign(variable, variable * (1 - rate * decay) - rate * direction)


def orthogonalized(x: Tensor) -> Tensor:
    """Three Newton-Schulz steps push the singular values of a wide matrix towards 1."""
    path = fused.training_path()
    matmul = partial(fused.matmul, path) if path else tf.matmul
    x *= tf.math.rsqrt(2 * tf.nn.l2_loss(x) + 1e-30)
    for _ in range(3):
        gram = matmul(x, x, transpose_b=True)
        x = matmul(3.4445 * tf.eye(x.shape[0]) - 4.775 * gram + 2.0315 * matmul(gram, gram), x)
    return x
