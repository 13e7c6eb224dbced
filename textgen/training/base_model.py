"""Fine-tuning: a trained model's weights, fitted to a larger vocabulary."""

import numpy as np

from textgen.vocabulary import FIRST_LABEL_ID, START_ID, UNKNOWN_ID, Vocabulary
from textgen.weights import Weights


def extended(weights: Weights, old: Vocabulary, new: Vocabulary, seed: int) -> Weights:
    """A new label starts out as the start id, and a new character as the unknown one."""
    labels = [old.label_ids.get(label, START_ID) for label in new.labels]
    sources = np.array([*range(FIRST_LABEL_ID), *labels, *old.encode(new.characters)])
    embedding = weights["embedding"][sources]
    is_new = (sources == UNKNOWN_ID) & (np.arange(len(sources)) != UNKNOWN_ID)
    # Noise tells the new characters apart from the first step.
    noise = np.random.default_rng(seed).normal(0, weights["embedding"].std(), embedding.shape)
    embedding[is_new] = (embedding[is_new] + noise[is_new]) / 2
    bias = weights["dense.bias"][sources]
    bias[FIRST_LABEL_ID : new.first_character_id] -= 10  # a label is never the next id
    kernel = weights["dense.kernel"][:, sources]
    return weights | {"embedding": embedding, "dense.kernel": kernel, "dense.bias": bias}
