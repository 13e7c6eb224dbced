"""A network's shape and weights as plain arrays: what training hands to generation."""

from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray

from textgen.wording import counted

Floats = NDArray[np.float32]
Ids = NDArray[np.int32]

# Named as in `Shape.arrays`, and laid out as Keras lays them out.
Weights = dict[str, Floats]

MAX_UNITS = 4096
MAX_LAYERS = 8
MAX_EMBEDDING_DIM = 4096


@dataclass(frozen=True)
class Shape:
    vocabulary_size: int
    embedding_dim: int
    units: int
    layers: int

    @property
    def arrays(self) -> dict[str, tuple[int, ...]]:
        """Each array's name and shape, in the order of `MyModel.get_weights()`."""
        gates = 3 * self.units
        arrays: dict[str, tuple[int, ...]] = {
            "embedding": (self.vocabulary_size, self.embedding_dim)
        }
        for layer in range(self.layers):
            arrays[f"gru_{layer}.kernel"] = (self.units if layer else self.embedding_dim, gates)
            arrays[f"gru_{layer}.recurrent_kernel"] = (self.units, gates)
            arrays[f"gru_{layer}.bias"] = (2, gates)
        arrays["dense.kernel"] = (self.units, self.vocabulary_size)
        arrays["dense.bias"] = (self.vocabulary_size,)
        return arrays

    def __str__(self) -> str:
        layers, units = counted(self.layers, "layer"), counted(self.units, "unit")
        return f"{layers} of {units}, {self.parameters:,} parameters"

    @property
    def parameters(self) -> int:
        return sum(prod(shape) for shape in self.arrays.values())


def gru_weights(weights: Weights, layer: int) -> tuple[Floats, Floats, Floats]:
    """One layer's kernel, recurrent kernel and pair of biases."""
    name = f"gru_{layer}"
    return weights[f"{name}.kernel"], weights[f"{name}.recurrent_kernel"], weights[f"{name}.bias"]
