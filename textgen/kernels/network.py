"""What sampling and scoring ask of a trained network. State goes in and comes out explicitly."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen.bloom import Filter
from textgen.weights import Floats, Ids, Shape

_PRODUCTS_A_CALL = 40_000_000_000


@dataclass
class Rows:
    """Stretches of one array of ids, each with a state of its own.

    A row reads the id at its cursor, moves on, and repeats until the cursor is at its stop. The id
    there is left unread, for the next call to start from.
    """

    ids: Ids
    cursors: NDArray[np.int64]  # (rows,)
    stops: NDArray[np.int64]  # (rows,)
    states: Floats  # (rows, state size)


class Rules(NamedTuple):
    temperature: float
    top_k: int
    top_p: float
    min_p: float
    repeat_penalty: float
    first_character_id: int  # lower ids are never drawn ...
    may_end: bool  # ... except the end, if this is set and the item is not empty
    memory: int  # how many ids, up to a row's cursor, the rules may look at


class Sampling(NamedTuple):
    rules: Rules
    seeds: NDArray[np.uint64]  # (rows,), advanced by each draw
    filter: Filter | None = None  # none of its tiles is completed


class Network(ABC):
    """Holds only weights, so any number of threads may share it. Its methods update `rows`."""

    def __init__(self, shape: Shape, state_size: int) -> None:
        self.state_size, self.vocabulary_size = state_size, shape.vocabulary_size
        self._parameters = shape.parameters

    def steps_a_call(self, rows: int) -> int:
        """Few enough that Ctrl-C is answered within a second. Few rows wait on memory."""
        return min(2048, 1 + _PRODUCTS_A_CALL // (self._parameters * max(16, rows)))

    def fresh_states(self, rows: int) -> Floats:
        return np.zeros((rows, self.state_size), np.float32)

    def read(self, rows: Rows) -> Floats:
        """Read the ids, and return each one's log-probability; 0 for a row's first."""
        log_probabilities = np.zeros(len(rows.ids), np.float32)
        self._run(rows, None, log_probabilities, None)
        return log_probabilities

    def write(self, rows: Rows, sampling: Sampling) -> None:
        """Draw the ids after each cursor. A row stops on one that is no character."""
        self._run(rows, sampling, None, None)

    def step(self, ids: Ids, states: Floats) -> tuple[Floats, Floats]:
        """Read one id a row, and return the next one's logits and the new states."""
        cursors = 2 * np.arange(len(ids), dtype=np.int64)
        rows = Rows(ids.repeat(2), cursors, cursors + 1, states.copy())
        logits = np.empty((len(ids), self.vocabulary_size), np.float32)
        self._run(rows, None, np.empty(len(rows.ids), np.float32), logits)
        return logits, rows.states

    @abstractmethod
    def _run(
        self,
        rows: Rows,
        sampling: Sampling | None,
        log_probabilities: Floats | None,
        logits: Floats | None,
    ) -> None: ...


def quantize(kernel: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A kernel as int8, and the scale of each column."""
    scale = np.maximum(np.abs(kernel).max(axis=0), np.float32(1e-20)) / 127
    return np.rint(kernel / scale).astype(np.int8), scale
