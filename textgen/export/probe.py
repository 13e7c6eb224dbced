"""Holds an export to its model, on a text that the model wrote."""

from collections.abc import Callable

import numpy as np

from textgen.errors import TextgenError
from textgen.generation.model import TextModel
from textgen.kernels.reference import log_softmax
from textgen.vocabulary import START_ID, UNKNOWN_ID
from textgen.weights import Floats, Ids

# Reads (rows, length) ids from fresh states, and returns the logits after each.
Runner = Callable[[Ids], Floats]
Step = Callable[[Ids, Floats], tuple[Floats, Floats]]

_LENGTH = 48


def stepping(step: Step, state_size: int) -> Runner:
    def read(ids: Ids) -> Floats:
        states, logits = np.zeros((len(ids), state_size), np.float32), []
        for column in np.ascontiguousarray(ids.T):
            next_logits, states = step(column, states)
            logits.append(np.array(next_logits))
        return np.stack(logits, axis=1)

    return read


def check(model: TextModel, read: Runner, tolerance: float) -> None:
    """`tolerance` is the loss that the export may add, in nats a character."""
    vocabulary, network = model.vocabulary, model._network("float32")
    texts = model.generate_many(count=3, length=_LENGTH, seed=0)
    ids = np.stack([np.resize([START_ID, *vocabulary.encode(text)], _LENGTH) for text in texts])
    ids[0, 0], ids[1, -2] = max(vocabulary.label_ids.values(), default=START_ID), UNKNOWN_ID
    ours, theirs = (
        log_softmax(runner(ids.astype(np.int32)).astype(np.float64))
        for runner in (stepping(network.step, network.state_size), read)
    )
    added = (np.exp(ours) * (ours - theirs)).sum(axis=-1).mean()
    if not added <= tolerance:
        raise TextgenError(
            f"The export differs from the model by {added:.2g} nats a character, so it was not "
            "kept. Try another --format."
        )
