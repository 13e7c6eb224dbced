"""How well a model predicts a text."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from textgen.generation.generator import fresh_context, read
from textgen.kernels.network import Network
from textgen.vocabulary import START_ID, UNKNOWN_ID, UNKNOWN_NATS, Vocabulary


@dataclass(frozen=True)
class Score:
    """A text's loss. Lower is better."""

    nats: float
    characters: int
    unknown: int  # how many of the characters the model has never seen

    @property
    def nats_per_char(self) -> float:
        return self.nats / self.characters

    @property
    def bits_per_char(self) -> float:
        return self.nats_per_char / math.log(2)

    @property
    def perplexity(self) -> float:
        return math.exp(min(self.nats_per_char, 700))  # a float holds no more


def score_prose(network: Network, vocabulary: Vocabulary, pieces: Iterable[str]) -> Score:
    """Carries one state through all the pieces."""
    context, nats, characters, unknown = fresh_context(network, START_ID), 0.0, 0, 0
    for piece in pieces:
        ids = vocabulary.encode(piece)
        context, surprise = read(network, context, ids)
        nats += surprise
        characters += len(ids)
        unknown += int(np.count_nonzero(ids == UNKNOWN_ID))
    return Score(nats + unknown * UNKNOWN_NATS, characters, unknown)
