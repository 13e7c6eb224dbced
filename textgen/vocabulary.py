"""Characters to ids and back.

Ids run: unknown, start, end, one for each label, then the characters. The first groups have no
character, so no text can imitate them.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from textgen.errors import OptionError
from textgen.weights import Ids

UNKNOWN_ID, START_ID, END_ID, FIRST_LABEL_ID = range(4)

# A character outside the vocabulary gets 1/65,536 of the unknown id's probability.
UNKNOWN_NATS = math.log(65_536)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@dataclass(frozen=True)
class Vocabulary:
    """The characters and labels that a model knows."""

    characters: str
    labels: tuple[str, ...] = ()

    @classmethod
    def from_text(cls, text: str) -> "Vocabulary":
        return cls("".join(sorted(set(text))))

    def __len__(self) -> int:
        """The number of ids, which is `MyModel`'s `vocab_size`."""
        return self.first_character_id + len(self.characters)

    @property
    def first_character_id(self) -> int:
        return FIRST_LABEL_ID + len(self.labels)

    @cached_property
    def label_ids(self) -> dict[str, int]:
        """A label's id is read first, in place of the start id."""
        return {label: number for number, label in enumerate(self.labels, FIRST_LABEL_ID)}

    def encode(self, text: str) -> Ids:
        """One id a character; 0 for a character that is not in the vocabulary."""
        return self._ids.take(code_points(text), mode="clip")

    def decode(self, ids: Iterable[int]) -> str:
        """The text of the ids, without those that stand for no character."""
        array = np.asarray(ids if hasattr(ids, "__len__") else list(ids), np.int64)
        if array.size and not 0 <= array.min() <= array.max() < len(self):
            raise OptionError(f"Ids must be from 0 to {len(self) - 1}.")
        first = self.first_character_id
        points = self._code_points[array[array >= first] - first]
        return points.tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def _code_points(self) -> NDArray[np.uint32]:
        return code_points(self.characters)

    @cached_property
    def _ids(self) -> Ids:
        # One spare entry takes every code point past the last known one.
        ids = np.full(int(self._code_points.max(initial=0)) + 2, UNKNOWN_ID, np.int32)
        ids[self._code_points] = np.arange(self.first_character_id, len(self))
        return ids
