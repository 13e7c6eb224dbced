"""The one-step generator: each character costs one step from the last state, and no text is ever
read twice. The steps themselves are taken many at a call, in the kernels."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen.kernels.network import Network, Rows, Sampling
from textgen.randomness import SEED_STEP, scramble
from textgen.vocabulary import END_ID, Vocabulary
from textgen.weights import Floats, Ids

# The steps of one call into the kernels: few enough that Ctrl-C is answered soon.
STEPS_A_CALL = 2048


class Context(NamedTuple):
    """Where a text has got to: its last id, and the state before that id."""

    last_id: int
    state: Floats  # (1, state size)


class Pieces(NamedTuple):
    texts: list[str]  # each sample's next characters
    ended: NDArray[np.bool_]  # whether it has drawn the end


def fresh_context(network: Network, first_id: int) -> Context:
    return Context(first_id, network.fresh_states(1))


def read(network: Network, context: Context, ids: Ids) -> tuple[Context, float]:
    """The context after `ids`, and how surprising they were, in nats."""
    last_id, state, nats = context.last_id, context.state.copy(), 0.0
    for start in range(0, len(ids), STEPS_A_CALL):
        piece = np.insert(ids[start : start + STEPS_A_CALL], 0, last_id)
        rows = Rows(piece, np.zeros(1, np.int64), np.array([len(piece) - 1], np.int64), state)
        nats -= float(network.read(rows).sum(dtype=np.float64))
        last_id = int(piece[-1])
    return Context(last_id, state), nats


def sample_seeds(seed: int | None, first: int, count: int) -> NDArray[np.uint64]:
    """Unrelated seeds for samples `first` onwards, so that batching changes no sample's text."""
    base = np.array([int.from_bytes(os.urandom(8)) if seed is None else seed], np.uint64)
    return scramble(scramble(base) + np.arange(first, first + count, dtype=np.uint64) * SEED_STEP)


def write(
    network: Network,
    vocabulary: Vocabulary,
    contexts: Sequence[Context],
    sampling: Sampling,
    length: int,
) -> Iterator[Pieces]:
    """Continue each context with its seed, until all have ended or have `length` characters."""
    count = len(contexts)
    states = np.concatenate([context.state for context in contexts])
    last_ids = np.array([context.last_id for context in contexts], np.int32)
    ended = np.zeros(count, bool)
    steps = 16  # the first piece comes at once, and later ones grow
    while length > 0 and not ended.all():
        steps = min(steps, length)
        ids = np.zeros((count, steps + 1), np.int32)
        ids[:, 0] = last_ids
        starts = np.arange(count, dtype=np.int64) * (steps + 1)
        rows = Rows(ids.reshape(-1), starts.copy(), starts + steps * ~ended, states)
        network.write(rows, sampling)
        last_ids = rows.ids[rows.cursors]
        ended = last_ids == END_ID
        yield Pieces(_decode_rows(vocabulary, ids[:, 1:]), ended)
        length -= steps
        steps = min(2 * steps, max(16, STEPS_A_CALL // count))


def _decode_rows(vocabulary: Vocabulary, ids: Ids) -> list[str]:
    text = vocabulary.decode(ids.reshape(-1))
    ends = (ids >= vocabulary.first_character_id).sum(axis=1).cumsum().tolist()
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
