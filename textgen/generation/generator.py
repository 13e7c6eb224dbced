"""The one-step generator: each character costs one step from the last state, and no text is ever
read twice. The steps themselves are taken many at a call, in the kernels."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen.kernels.network import Network, Rows, Sampling
from textgen.randomness import SEED_STEP, scramble
from textgen.vocabulary import END_ID, UNKNOWN_ID, Vocabulary
from textgen.weights import Floats, Ids

# How far back the repeat penalty looks.
MEMORY = 8192

# Why a sample has finished. It is stuck if every next character would copy the corpus.
GOING_ON, ENDED, STOPPED, STUCK = range(4)


class Context(NamedTuple):
    """Where a text has got to. It is never changed, so any number of texts may go on from it."""

    recent: Ids  # up to MEMORY of them
    state: Floats  # (1, state size): before the last id


class Pieces(NamedTuple):
    texts: list[str]  # each sample's next characters
    finishes: NDArray[np.int8]  # the caller may finish a sample too


def fresh_context(network: Network, first_id: int) -> Context:
    return Context(np.array([first_id], np.int32), network.fresh_states(1))


def read(network: Network, context: Context, ids: Ids) -> tuple[Context, Floats]:
    """The context after `ids`, and how surprising each was, in nats."""
    text, state = np.concatenate([context.recent[-1:], ids]), context.state.copy()
    nats, steps = np.empty(len(ids), np.float32), network.steps_a_call(1)
    for start in range(0, len(ids), steps):
        piece = text[start : start + steps + 1]
        rows = Rows(piece, np.zeros(1, np.int64), np.array([len(piece) - 1], np.int64), state)
        nats[start : start + steps] = -network.read(rows)[1:]
    return Context(np.concatenate([context.recent, ids[-MEMORY:]])[-MEMORY:], state), nats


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
    """Continue each context with its seed, until all have finished or have `length` characters."""
    count, memory = len(contexts), sampling.rules.memory
    states = np.concatenate([context.state for context in contexts])
    recent = np.stack([context.recent[-memory:] for context in contexts])
    finishes = np.full(count, GOING_ON, np.int8)
    steps = 16  # the first piece comes at once, and later ones grow
    while length > 0 and (going_on := finishes == GOING_ON).any():
        steps = min(steps, length, network.steps_a_call(count))
        ids = np.full((count, memory + steps), UNKNOWN_ID, np.int32)
        ids[:, memory - recent.shape[1] : memory] = recent
        starts = np.arange(count, dtype=np.int64) * (memory + steps) + memory - 1
        rows = Rows(ids.reshape(-1), starts.copy(), starts + steps * going_on, states)
        network.write(rows, sampling)
        finishes[going_on & (rows.ids[rows.cursors] == END_ID)] = ENDED
        finishes[going_on & (rows.ids[rows.cursors] == UNKNOWN_ID)] = STUCK
        yield Pieces(_decode_rows(vocabulary, ids[:, memory:]), finishes)
        recent, length = ids[:, steps:], length - steps
        steps = 2 * steps


def _decode_rows(vocabulary: Vocabulary, ids: Ids) -> list[str]:
    text = vocabulary.decode(ids.reshape(-1))
    ends = (ids >= vocabulary.first_character_id).sum(axis=1).cumsum().tolist()
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
