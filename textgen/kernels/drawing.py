"""From logits to a drawn id, in NumPy. c/draw.h does the same.

The rules act in this order: the repeat penalty, the temperature, top-k, top-p, min-p.
"""

import numpy as np
from numpy.typing import NDArray

from textgen.bloom import tile_hashes
from textgen.kernels.network import Rules, Sampling
from textgen.randomness import SEED_STEP, scramble
from textgen.vocabulary import END_ID, UNKNOWN_ID
from textgen.weights import Floats, Ids

_SHORTEST_REPEAT, _LONGEST_REPEAT = 8, 64


def draw(logits: Floats, texts: Ids, sampling: Sampling, rows: NDArray[np.intp]) -> Ids:
    """The next id of each text; the unknown one if the filter forbids them all."""
    rules, copied = sampling.rules, sampling.filter
    logits = drawable(logits, texts[:, -1], rules.first_character_id, rules.may_end)
    if rules.repeat_penalty:
        logits -= rules.repeat_penalty / 4 * np.stack([_repeats(t, logits.shape[1]) for t in texts])

    ids, waiting = np.full(len(rows), UNKNOWN_ID, np.int32), np.arange(len(rows))
    while (waiting := waiting[logits[waiting].max(axis=1) > -np.inf]).size:
        picked = _pick(logits[waiting], rules, sampling.seeds, rows[waiting])
        if copied is None:
            ids[waiting] = picked
            break
        tiles = np.column_stack([texts[waiting, 1 - copied.tile :], picked])
        is_copy = copied.holds(tile_hashes(tiles))
        ids[waiting[~is_copy]] = picked[~is_copy]
        logits[waiting, picked] = -np.inf
        waiting = waiting[is_copy]
    return ids


def drawable(logits: Floats, last_ids: Ids, first_character_id: int, may_end: bool) -> Floats:
    """The logits of the characters, and of the end where an item is not empty."""
    just_started = (last_ids != UNKNOWN_ID) & (last_ids < first_character_id)
    allowed = logits.copy()
    allowed[:, :first_character_id] = -np.inf
    allowed[:, END_ID] = np.where(may_end & ~just_started, logits[:, END_ID], -np.inf)
    return allowed


def _repeats(text: Ids, size: int) -> Floats:
    """For each id, how far past the allowed length the repeat is that it would carry on."""
    excess, ends = np.zeros(size, np.float32), np.arange(len(text) - 1)
    for length in range(1, min(_LONGEST_REPEAT, len(text) - 1) + 1):
        ends = ends[ends >= length - 1]
        ends = ends[text[ends - (length - 1)] == text[-length]]
        if not ends.size:
            break
        excess[text[ends + 1]] = max(0, length - (_SHORTEST_REPEAT - 1))
    return excess


def _pick(logits: Floats, rules: Rules, seeds: NDArray[np.uint64], rows: NDArray[np.intp]) -> Ids:
    if rules.temperature == 0:
        return logits.argmax(axis=1)
    shifted = (logits - logits.max(axis=1, keepdims=True)).astype(np.float64)
    with np.errstate(over="ignore"):
        weights = np.exp(shifted / rules.temperature)
    if 0 < rules.top_k < weights.shape[1]:
        weights *= weights >= np.sort(weights)[:, [-rules.top_k]]
    if rules.top_p < 1:
        ranked = -np.sort(-weights)
        last = (ranked.cumsum(axis=1) >= rules.top_p * ranked.sum(axis=1, keepdims=True)).argmax(1)
        weights *= weights >= ranked[np.arange(len(rows)), last, None]
    totals = (weights * (weights >= rules.min_p)).cumsum(axis=1)
    seeds[rows] += SEED_STEP
    uniform = (scramble(seeds[rows]) >> 11) * 2.0**-53
    return (totals <= uniform[:, None] * totals[:, -1:]).sum(axis=1)
