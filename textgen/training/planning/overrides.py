"""The settings that a user gives by hand. Each overrides its part of the plan."""

from dataclasses import dataclass, fields

from textgen.errors import check_range
from textgen.weights import MAX_EMBEDDING_DIM, MAX_LAYERS, MAX_UNITS
from textgen.wording import as_flag


@dataclass(frozen=True)
class Overrides:
    units: int | None = None
    layers: int | None = None
    embedding_dim: int | None = None
    batch_size: int | None = None
    seq_length: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        for option in fields(self):
            check_range(as_flag(option.name), getattr(self, option.name), *_RANGES[option.name])


_RANGES: dict[str, tuple[float, float]] = {
    "units": (1, MAX_UNITS),
    "layers": (1, MAX_LAYERS),
    "embedding_dim": (1, MAX_EMBEDDING_DIM),
    "batch_size": (1, 65_536),
    "seq_length": (1, 65_536),
    "learning_rate": (1e-9, 1e9),
    "dropout": (0, 0.95),
    "seed": (0, 2**63 - 1),
}
