from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textgen.corpus.corpus import SPAN
from textgen.randomness import shuffled
from textgen.training.batches import TrainingBatches, held_out_batches
from textgen.vocabulary import START_ID, Vocabulary

span_lengths = st.lists(st.integers(1, 30), min_size=1, max_size=12)


def corpus_of(lengths):
    """No id comes twice, so an id tells where it was taken from."""
    vocabulary = Vocabulary("".join(map(chr, range(sum(lengths)))))
    starts = np.cumsum([0, *lengths[:-1]])
    spans = np.array([(s, n, START_ID, 0) for s, n in zip(starts, lengths, strict=True)], SPAN)
    ids, counts = vocabulary.encode(vocabulary.characters), np.full(len(vocabulary), 1000)
    corpus = SimpleNamespace(
        vocabulary=vocabulary, ids=ids, counts=counts, training=spans, held_out=spans
    )
    return corpus, [ids[start : start + length].tolist() for start, length, *_ in spans]


def spans_by_lane(batches):
    """Checks that inputs lead their targets, and returns each lane's spans."""
    arrays = [(*batch.inputs, batch.targets, batch.weights) for batch in batches]
    ids, restarts, targets, weights = (np.hstack(parts) for parts in zip(*arrays, strict=True))
    real = weights == 1
    assert restarts[:, 0].all()
    assert (ids[restarts & real] == START_ID).all()
    assert (ids[:, 1:] == targets[:, :-1])[~restarts[:, 1:] & real[:, 1:]].all()
    return [
        [span.tolist() for span in np.split(lane[kept], np.flatnonzero(cuts[kept]))[1:]]
        for lane, cuts, kept in zip(targets, restarts, real, strict=True)
    ]


@given(st.integers(1, 3000), st.integers(0, 2**62))
def test_a_shuffle_is_a_permutation(count, key):
    assert sorted(shuffled(np.arange(count), count, np.full(count, key))) == list(range(count))


def test_each_key_gives_another_order():
    first, second = (shuffled(np.arange(1000), 1000, np.full(1000, key)) for key in (1, 2))
    assert abs(np.corrcoef([first, second, np.arange(1000)]) - np.eye(3)).max() < 0.1


@given(span_lengths, st.integers(1, 5), st.integers(1, 20))
def test_an_epoch_trains_on_every_span_once(lengths, rows, length):
    corpus, spans = corpus_of(lengths)
    source = TrainingBatches(corpus, rows, length, seed=3)
    source._unknown_rates[:] = 0
    position, batches = source.first_position(), []
    while position.turns.min() < len(spans):
        batch, position = source.batch(len(batches), position)
        batches.append(batch)
    lanes = spans_by_lane(batches)
    assert sorted(lanes[n % rows][n // rows] for n in range(len(spans))) == spans
    assert all(batch.weights.all() for batch in batches), "there is no padding"


@given(span_lengths, st.integers(1, 5), st.integers(1, 20))
def test_validation_counts_every_character_once(lengths, rows, length):
    corpus, spans = corpus_of(lengths)
    lanes = spans_by_lane(list(held_out_batches(corpus, rows, length)))
    assert sorted(span for lane in lanes for span in lane) == spans
