"""How well a model predicts a text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from textgen.errors import TextgenError
from textgen.generation.generator import fresh_context, read
from textgen.kernels.network import Network, Rows
from textgen.vocabulary import END_ID, UNKNOWN_ID, UNKNOWN_NATS, Vocabulary

_ITEMS_A_BATCH = 1024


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


def total(scores: Iterable[Score]) -> Score:
    nats, characters, unknown = 0.0, 0, 0
    for score in scores:
        nats += score.nats
        characters += score.characters
        unknown += score.unknown
    if not characters:
        raise TextgenError("There is no text to score.")
    return Score(nats, characters, unknown)


@dataclass(frozen=True)
class Scorer:
    """Takes text as it is, already normalised."""

    network: Network
    vocabulary: Vocabulary
    opener: int

    def prose(self, pieces: Iterable[str]) -> Iterator[Score]:
        """Each piece's score, with one state carried through them all."""
        context = fresh_context(self.network, self.opener)
        for piece in pieces:
            ids = self.vocabulary.encode(piece)
            context, nats = read(self.network, context, ids)
            unknown = int(np.count_nonzero(ids == UNKNOWN_ID))
            yield Score(
                float(nats.sum(dtype=np.float64)) + unknown * UNKNOWN_NATS, len(ids), unknown
            )

    def items(self, texts: Sequence[str], with_ends: bool) -> Iterator[Score]:
        """Each text's score, from a fresh state."""
        for first in range(0, len(texts), _ITEMS_A_BATCH):
            yield from self._batch(texts[first : first + _ITEMS_A_BATCH], with_ends)

    def _batch(self, texts: Sequence[str], with_ends: bool) -> Iterator[Score]:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        starts = (lengths + 2).cumsum() - (lengths + 2)
        ids = self.vocabulary.encode("".join(f"^{text}$" for text in texts))
        ids[starts], ids[starts + lengths + 1] = self.opener, END_ID  # in place of the ^ and $
        stops = starts + lengths + with_ends

        rows = Rows(ids, starts.copy(), starts, self.network.fresh_states(len(texts)))
        nats = np.zeros(len(texts))
        while (rows.cursors < stops).any():
            rows.stops = np.minimum(stops, rows.cursors + self.network.steps_a_call(len(texts)))
            nats -= np.add.reduceat(self.network.read(rows), starts, dtype=np.float64)
        unknown = np.add.reduceat(ids == UNKNOWN_ID, starts, dtype=np.int64)
        columns = nats + unknown * UNKNOWN_NATS, stops - starts, unknown
        return map(Score, *(column.tolist() for column in columns))
