"""Which id a text opens with: a label's, or the start id, which stands for any label."""

import numpy as np
from numpy.typing import NDArray

from textgen.checkpoint.manifest import Manifest
from textgen.errors import TextgenError
from textgen.randomness import scramble
from textgen.text import from_system
from textgen.vocabulary import FIRST_LABEL_ID, START_ID
from textgen.wording import listed


def opener_for(manifest: Manifest, label: str | None) -> int:
    if not label:
        return START_ID
    ids, label = manifest.vocabulary.label_ids, from_system(label).strip()
    if not ids:
        raise TextgenError(
            f"This model has no labels, so it cannot take {label!r}. "
            "Train one with --label-column or --label-by-file."
        )
    alike = [known for known in ids if known.casefold() == label.casefold()]
    if label not in ids and len(alike) != 1:
        raise TextgenError(f"This model has no label {label!r}. Its labels: {listed([*ids], 100)}.")
    return ids[label if label in ids else alike[0]]


def draw_openers(manifest: Manifest, seeds: NDArray[np.uint64]) -> list[int]:
    """A label for each seed, as often as the corpus has it."""
    if not any(manifest.label_counts):
        return [START_ID] * len(seeds)
    totals = np.cumsum(manifest.label_counts, dtype=np.uint64)
    return (FIRST_LABEL_ID + totals.searchsorted(scramble(seeds) % totals[-1], "right")).tolist()
