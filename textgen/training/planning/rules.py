"""Chooses the network's size and every setting, from the corpus, the budget and the machine.

All follows from one estimate: how many characters the run will train on. docs/quality.md says
which sweeps the constants come from.
"""

import math
import os
from dataclasses import dataclass, replace
from typing import TypeVar

from textgen.corpus.corpus import Corpus
from textgen.errors import TextgenError
from textgen.training.planning.budget import DEFAULT_SECONDS, Budget
from textgen.training.planning.overrides import Overrides
from textgen.training.planning.plan import Plan
from textgen.weights import Shape

SHORTLIST_FROM = 1000  # ids; with more, a step scores only about this many (see shortlist.py)

_CHARACTERS_A_WEIGHT = 10  # the network is as wide as this leaves it
_SECONDS_A_STEP = 0.006  # what even the smallest step takes
_MOST_EPOCHS = 40
_MOST_PRESSURE = 300
_FINE_TUNING = 0.4  # of the usual rate and epochs: the network has less to learn


@dataclass(frozen=True)
class Machine:
    operations_a_second: float = 1e11
    has_gpu: bool = False
    replicas: int = 1


def make_plan(
    corpus: Corpus, budget: Budget, given: Overrides, machine: Machine, is_fine_tuning: bool = False
) -> Plan:
    size, seed = corpus.training_size, _either(given.seed, int.from_bytes(os.urandom(4)))
    by_clock = budget.steps is None and budget.epochs is None
    seconds = (budget.seconds or DEFAULT_SECONDS) if by_clock else None
    share = _FINE_TUNING if is_fine_tuning else 1
    embedding_dim = _either(given.embedding_dim, _embedding_dim(len(corpus.vocabulary)))

    def draft(units: int) -> tuple[Plan, float]:
        """The plan at this width, and the steps that it should get through."""
        shape = Shape(len(corpus.vocabulary), embedding_dim, units, _either(given.layers, 1))
        most = share * size * min(_MOST_EPOCHS, _MOST_PRESSURE / _pressure(shape, size, size))
        characters = size * budget.epochs if budget.epochs else math.inf if budget.steps else most
        for _ in range(3):  # the batch and the speed depend on each other
            rows, length = _batch(corpus, given, machine, characters)
            per_epoch = math.ceil(size / (rows * length))
            steps = budget.steps or per_epoch * (budget.epochs or math.ceil(most / size))
            expected = min(
                steps, (seconds or math.inf) / _step_seconds(shape, rows * length, machine)
            )
            characters = expected * rows * length if by_clock else characters
        rate = _either(given.learning_rate, share * _learning_rate(rows * length, expected))
        dropout = _either(given.dropout, _dropout(shape, size, expected * rows * length))
        return Plan(shape, rows, length, rate, dropout, seed, per_epoch, steps, seconds), expected

    widths = [given.units] if given.units else _widths(size, by_clock or machine.has_gpu)
    for units in widths:
        plan, expected = draft(units)
        weights = 3 * units**2 * (2 * plan.shape.layers - 1)
        characters = expected * plan.batch_size * plan.seq_length
        has_time_to_spare = by_clock and expected == plan.steps
        if characters >= _CHARACTERS_A_WEIGHT * weights or has_time_to_spare:
            break
    _check_memory(plan.shape, plan.batch_size * plan.seq_length)
    return plan


def add_budget(plan: Plan, budget: Budget, given: Overrides, steps: int, seconds: float) -> Plan:
    """For a run that has got this far. The shape stays; the dropout suits the longer run."""
    positions = plan.batch_size * plan.seq_length
    more = budget.steps or plan.steps_per_epoch * (budget.epochs or _MOST_EPOCHS)
    expected = min(more, budget.seconds * steps / seconds) if budget.seconds and seconds else more
    size, characters = plan.steps_per_epoch * positions, (steps + expected) * positions
    return replace(
        plan,
        dropout=_either(given.dropout, _dropout(plan.shape, size, characters)),
        steps=steps + more,
        seconds=budget.seconds and seconds + budget.seconds,
        first_step=steps,
        first_second=seconds,
    )


def more_time_helps(plan: Plan, steps: int) -> bool:
    size = plan.steps_per_epoch * plan.batch_size * plan.seq_length
    epochs = steps / plan.steps_per_epoch
    return (
        max(epochs / _MOST_EPOCHS, _pressure(plan.shape, size, epochs * size) / _MOST_PRESSURE)
        < 0.5
    )


def _widths(size: int, may_be_slow: bool) -> range:
    """Widest first. With enough dropout, even a small corpus gains from a wide network."""
    widest = min(4 * size**0.4, 2048 if may_be_slow else 512)
    return range(32 * max(1, round(widest / 32)), 0, -32)


def _embedding_dim(ids: int) -> int:
    return 16 * min(8, max(4, round(math.sqrt(ids) / 7)))


def _batch(
    corpus: Corpus, given: Overrides, machine: Machine, characters: float
) -> tuple[int, int]:
    """It grows with the root of the run's length and of the corpus's size."""
    size, widest = corpus.training_size, 8 if machine.has_gpu else 1
    wanted = 4096 if characters == math.inf else 2 * math.sqrt(characters)
    positions = max(64, min(wanted, 5 * math.sqrt(size), size / 32, 16_384 * widest))
    has_short_items = corpus.mode == "lines" and size < 48 * len(corpus.training)
    usual = min(32 if has_short_items else 64, 2 ** round(math.log2(positions) / 2 + 1))
    length = min(_either(given.seq_length, usual), size)
    rows = round(positions / length)
    rows = _either(given.batch_size, rows if rows < 16 else 16 * round(rows / 16))
    rows = max(1, min(rows, size // length))  # no batch is larger than the corpus
    return rows + -rows % machine.replicas, length


def _step_seconds(shape: Shape, positions: int, machine: Machine) -> float:
    recurrent = 18 * shape.units**2 * (2 * shape.layers - 1)
    output = 12 * shape.units * min(shape.vocabulary_size, SHORTLIST_FROM)
    update = 9 * shape.units**3 * shape.layers + 2000 * shape.parameters
    operations = (recurrent + output) * positions / machine.replicas + update
    return _SECONDS_A_STEP + operations / machine.operations_a_second


def _learning_rate(positions: int, steps: float) -> float:
    return 0.02 * min(1, positions / 4096) ** 0.4 * min(1, 1000 / steps) ** 0.3


def _pressure(shape: Shape, size: int, characters: float) -> float:
    """How hard a run pushes towards memorising: epochs, weighted by the room for it."""
    return characters / size * math.sqrt(shape.parameters / size)


def _dropout(shape: Shape, size: int, characters: float) -> float:
    excess = math.log(max(1, _pressure(shape, size, characters) / 2.3))
    return round(min(0.6, 0.026 * excess**2), 3)


T = TypeVar("T")


def _either(given: T | None, planned: T) -> T:
    return planned if given is None else given


def _check_memory(shape: Shape, positions: int) -> None:
    """Refuse, before any of it is taken, what would need more memory than the machine has."""
    if not hasattr(os, "sysconf"):
        return
    activations = positions * (
        16 * shape.units * shape.layers + 4 * min(shape.vocabulary_size, positions + SHORTLIST_FROM)
    )
    needed = 4 * (8 * shape.parameters + activations) / 1e9
    present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    if needed > present:
        raise TextgenError(
            f"This needs about {needed:,.0f} GB of memory, and the machine has {present:,.0f}. "
            "Lower --units, --layers, --batch-size or --seq-length."
        )
