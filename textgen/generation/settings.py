"""The sampling options, the same in the commands and in Python."""

from dataclasses import dataclass
from typing import Literal

from textgen.errors import check_range

Precision = Literal["auto", "float32", "int8"]

DEFAULT_TEMPERATURE = 0.8
DEFAULT_LENGTH = 500
MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Settings:
    length: int | None = None
    temperature: float = DEFAULT_TEMPERATURE
    seed: int | None = None
    label: str | None = None
    precision: Precision = "auto"

    def __post_init__(self) -> None:
        check_range("The length", self.length, 0, 10**12)
        check_range("The temperature", self.temperature, 0, 1_000_000)
        check_range("The seed", self.seed, 0, MAX_SEED)
