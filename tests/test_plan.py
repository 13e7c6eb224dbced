"""The plan, the cheaper softmax, and the verdict."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen
from textgen.backend import keras, tf
from textgen.corpus.copying import copied_items, copied_text
from textgen.training.batches import Window
from textgen.training.network.shortlist import shortlist
from textgen.training.planning.budget import Budget
from textgen.training.planning.overrides import Overrides
from textgen.training.planning.rules import Machine, make_plan
from textgen.training.report.baseline import _discounts, kneser_ney

from .helpers import NAMES, PROSE, read, texts_of, write

corpora = st.builds(
    lambda size, span, alphabet, mode: SimpleNamespace(
        training_size=int(10**size),
        training=range(math.ceil(10**size / span)),
        vocabulary=range(alphabet),
        mode=mode,
    ),
    st.floats(0, 9),
    st.sampled_from([8, 200]),
    st.sampled_from([4, 70, 5000]),
    st.sampled_from(["prose", "lines", "documents"]),
)
machines = st.builds(Machine, st.floats(1e10, 1e12), replicas=st.integers(1, 3))
SEED = Overrides(seed=0)


@given(corpora, machines, st.floats(1, 1e5))
def test_any_corpus_gets_a_plan_that_fits_and_ends(corpus, machine, seconds):
    plan = make_plan(corpus, Budget(seconds), SEED, machine)
    assert plan.batch_size % machine.replicas == 0
    assert (plan.batch_size - machine.replicas + 1) * plan.seq_length <= corpus.training_size
    assert 1 <= plan.steps <= 40 * plan.steps_per_epoch
    assert 0 <= plan.dropout <= 0.6
    assert 0 < plan.learning_rate <= 0.02


@given(corpora, machines, st.floats(1, 1e4))
def test_more_time_never_narrows_the_network(corpus, machine, seconds):
    short, long = (make_plan(corpus, Budget(s), SEED, machine) for s in (seconds, 3 * seconds))
    assert long.shape.units >= short.shape.units


@given(corpora, st.floats(1e9, 1e13), st.sampled_from([Budget(steps=300), Budget(epochs=2)]))
def test_steps_and_epochs_do_not_depend_on_the_machine_s_speed(corpus, speed, budget):
    assert make_plan(corpus, budget, SEED, Machine(speed)) == make_plan(
        corpus, budget, SEED, Machine()
    )


def test_each_flag_overrides_its_part(book):
    by_hand = Overrides(7, 3, 5, 9, 11, 0.5, 0.25, 4)
    plan = make_plan(read(book), Budget(), by_hand, Machine())
    assert asdict(by_hand).items() <= {**vars(plan), **vars(plan.shape)}.items()


@pytest.mark.parametrize(("words", "window"), [(1, 32), (20, 64)])
def test_a_list_of_sentences_gets_a_longer_window_than_one_of_words(words, window):
    drawn = np.random.default_rng(0).choice(NAMES, (20_000 // words, words))
    corpus = read(write("list.txt", "\n".join(map(" ".join, drawn))), mode="lines")
    assert make_plan(corpus, Budget(), SEED, Machine()).seq_length == window


def test_the_shortlist_estimates_the_whole_softmax(path):
    net, random = textgen.MyModel(3000, 4, 16, seed=0), np.random.default_rng(0)
    net.dense.bias.assign(-np.log(np.arange(1, 3001)))  # as Zipf's law has it
    net.compile("sgd")
    targets = tf.constant(np.minimum(random.zipf(1.3, (8, 32)), 3000) - 1, tf.int32)
    window, states = Window(targets, tf.zeros_like(targets, tf.bool)), tf.zeros((8, 16))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    estimates = []
    for step in range(20):
        net.optimizer.iterations.assign(step)
        scored, places = shortlist(net, targets)
        assert len(scored.ids) < 600
        estimates.append(loss(places, net._forward_from(states, window, False, scored)[0]))
    assert np.mean(estimates) == pytest.approx(float(loss(targets, net(targets))), abs=0.02)


def test_a_large_alphabet_is_learnt():
    words = ["".join(chr(0x4E00 + 3 * n + k) for k in range(3)) for n in range(400)]
    text = "".join(np.random.default_rng(0).choice(words, 8000))
    model = textgen.train(write("wide.txt", text), steps=150, units=64, learning_rate=0.03, seed=1)
    assert model.score(text).nats_per_char < 2.5  # the best is ln(400) / 3 = 2.0; guessing, 7.1


def test_kneser_ney_equals_the_textbook_s():
    vocabulary, order = textgen.Vocabulary.from_text(PROSE), 3
    seen, unseen = vocabulary.encode(PROSE[:5000]), vocabulary.encode(PROSE[5000:5400])

    def grams(ids):
        padded = [-1] * (order - 1) + ids.tolist()
        return [tuple(padded[n : n + order]) for n in range(len(ids))]

    counts = {order: Counter(grams(seen))}
    for n in range(order - 1, 0, -1):
        counts[n] = Counter(gram[1:] for gram in counts[n + 1])

    def probability(gram):
        if not gram:
            return 1 / len(vocabulary)
        table = counts[len(gram)]
        discounts = _discounts(np.array([*table.values()]))
        after = defaultdict(
            int, {g[-1]: count for g, count in table.items() if g[:-1] == gram[:-1]}
        )
        if not (total := sum(after.values())):
            return probability(gram[1:])
        spared = sum(discounts[min(count, 3)] for count in after.values())
        own = after[gram[-1]] - discounts[min(after[gram[-1]], 3)]
        return (own + spared * probability(gram[1:])) / total

    assert sum(
        probability((*grams(seen)[9][:2], last)) for last in range(len(vocabulary))
    ) == pytest.approx(1)
    expected = -np.mean([math.log(probability(gram)) for gram in grams(unseen)])
    assert [*kneser_ney([seen], [unseen], len(vocabulary), order)][-1] == pytest.approx(expected)


@pytest.mark.parametrize("start", range(7000, 7020, 3))
def test_copied_text_is_measured_to_the_character(book, start):
    text = f"~{PROSE[start : start + 40]}~{PROSE[9000:9039]}~{PROSE[:118]}"
    assert copied_text(read(book), text) == (40 + 118) / 200


def test_copied_items_are_counted_in_any_letter_case():
    corpus = read(write("names.txt", "\n".join(NAMES)))
    known = texts_of(corpus, corpus.training[:1])[0]
    assert copied_items(corpus, [known, known.upper(), "Zzyzx", "Qq"]) == 0.5


def test_the_verdict_says_what_would_help(cli, book):
    short = cli("train", book, "-o", "m", "--steps", 5).err
    assert re.search(r"worse than the [12]\.\d+ from counting", short)
    assert f"More time would help it:\n  textgen train {book} --out m --resume --time 1m" in short
    few = write("few.txt", "anna\nnaan\nnana")
    memorised = cli("train", few, "--steps", 300, "--dropout", 0, "--seed", 1).err
    assert "More text would help" in memorised
    assert re.search(r"Of 200 items that it wrote, (9\d|100)% are in the corpus", memorised)
