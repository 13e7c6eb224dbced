"""Chooses the network's size and every setting. Whatever the user gives overrides its part."""

import math
import os
from dataclasses import dataclass, fields, replace
from typing import TypeVar

from textgen.corpus.corpus import Corpus
from textgen.errors import OptionError, TextgenError, check_range
from textgen.training.budget import DEFAULT_SECONDS, Budget
from textgen.weights import MAX_EMBEDDING_DIM, MAX_LAYERS, MAX_UNITS, Shape

_MAX_EPOCHS = 30  # against a clock; more would only memorise a small corpus


@dataclass(frozen=True)
class Overrides:
    """The settings given by hand."""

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
            value, (low, high) = getattr(self, option.name), _RANGES[option.name]
            flag = "--" + option.name.replace("_", "-")
            check_range(flag, value, low, high)
            if isinstance(high, int) and isinstance(value, float):
                raise OptionError(f"{flag} must be a whole number, not {value}.")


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


@dataclass(frozen=True)
class Plan:
    shape: Shape
    batch_size: int
    seq_length: int
    learning_rate: float
    dropout: float
    recurrent_dropout: float
    seed: int
    steps_per_epoch: int
    steps: int  # the run ends after this many steps ...
    seconds: float | None  # ... or this long, if that comes first
    first_step: int = 0  # where the budget began, if it was added to an earlier one
    first_second: float = 0.0

    def spent(self, steps: int, seconds: float) -> float:
        """The share of the budget that is gone."""
        shares = [(steps - self.first_step) / (self.steps - self.first_step)]
        if self.seconds is not None:
            shares.append((seconds - self.first_second) / (self.seconds - self.first_second))
        return min(1, max(shares))

    def with_dropout(self, dropout: float) -> "Plan":
        return replace(self, dropout=dropout, recurrent_dropout=dropout / 2)

    def with_more(self, budget: Budget, steps: int, seconds: float) -> "Plan":
        """For a run that has got this far, and is given more."""
        more = budget.steps or self.steps_per_epoch * (budget.epochs or _MAX_EPOCHS)
        until = budget.seconds and seconds + budget.seconds
        return replace(
            self, steps=steps + more, seconds=until, first_step=steps, first_second=seconds
        )


@dataclass(frozen=True)
class Machine:
    has_gpu: bool = False
    replicas: int = 1


def make_plan(
    corpus: Corpus, budget: Budget, given: Overrides, machine: Machine, is_fine_tuning: bool
) -> Plan:
    size = corpus.training_size
    width = min(1024 if machine.has_gpu else 384, max(32, 32 * round(math.sqrt(size) / 50)))
    shape = Shape(
        vocabulary_size=len(corpus.vocabulary),
        embedding_dim=_either(given.embedding_dim, 64),
        units=_either(given.units, width),
        layers=_either(given.layers, 1),
    )
    # No batch is larger than the corpus, and an epoch is several steps.
    seq_length = min(_either(given.seq_length, 64), size)
    rows = _either(given.batch_size, min(64, size // (64 * seq_length)))
    batch_size = max(1, min(rows, size // seq_length))
    batch_size += -batch_size % machine.replicas
    _check_memory(shape, batch_size * seq_length)

    steps_per_epoch = math.ceil(size / (batch_size * seq_length))
    by_clock = budget.steps is None and budget.epochs is None
    return Plan(
        shape=shape,
        batch_size=batch_size,
        seq_length=seq_length,
        learning_rate=_either(given.learning_rate, 0.012 * math.sqrt(min(batch_size, 64) / 64)),
        dropout=_either(given.dropout, 0.1),
        recurrent_dropout=_either(given.dropout, 0.1) / 2,
        seed=_either(given.seed, int.from_bytes(os.urandom(4))),
        steps_per_epoch=steps_per_epoch,
        steps=budget.steps or steps_per_epoch * (budget.epochs or _MAX_EPOCHS),
        seconds=(budget.seconds or DEFAULT_SECONDS) if by_clock else None,
    )


T = TypeVar("T")


def _either(given: T | None, planned: T) -> T:
    return planned if given is None else given


def _check_memory(shape: Shape, positions: int) -> None:
    """Refuse, before any of it is taken, what would need more memory than the machine has."""
    if not hasattr(os, "sysconf"):
        return
    activations = positions * (16 * shape.units * shape.layers + 4 * shape.vocabulary_size)
    needed = 4 * (8 * shape.parameters + activations) / 1e9
    present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    if needed > present:
        raise TextgenError(
            f"This needs about {needed:,.0f} GB of memory, and the machine has {present:,.0f}. "
            "Lower --units, --layers, --batch-size or --seq-length."
        )
