"""The sampling rules, alone and together, and sessions."""

import re
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen
from textgen import ShortfallError, TextgenError, Vocabulary
from textgen.bloom import Filter, tile_hashes
from textgen.generation import writer
from textgen.generation.generator import Pieces
from textgen.generation.stopping import until_stopped

from .helpers import NAMES, PROSE, constant_model, write

CHANCES = np.array([0.4, 0.25, 0.15, 0.1, 0.06, 0.04])
ALL_RULES = {"top_k": 9, "top_p": 0.95, "min_p": 0.01, "repeat_penalty": 1, "novel": True}


@pytest.fixture(scope="module")
def prose(prose_folder):
    return textgen.load(prose_folder)


@pytest.fixture(scope="module")
def names(lines_folder):
    return textgen.load(lines_folder)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(writer, "_PATIENCE_SECONDS", 0.05)


def assert_frequencies(options, kept):
    # Many more characters follow, so that the weights fill several vectors.
    letters, logits = "abcdef" + "".join(map(chr, range(200, 240))), [9, 9, 9, *np.log(CHANCES)]
    model, options = (
        constant_model(Vocabulary(letters), logits + [-30] * 40),
        {"temperature": 1} | options,
    )
    counts = Counter("".join(model.generate_many(count=100, length=300, seed=0, **options)))
    expected = (CHANCES[:kept] / CHANCES[0]) ** (1 / options["temperature"])
    assert sorted(counts) == list(letters[:kept])
    assert [counts[c] / 30_000 for c in sorted(counts)] == pytest.approx(
        expected / expected.sum(), abs=0.01
    )


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"top_k": 1}, 1),
        ({"top_k": 4}, 4),
        ({"top_k": 1000}, 6),
        ({"top_p": 0}, 1),
        ({"top_p": 0.7}, 3),
        ({"min_p": 0.2}, 4),
        ({"min_p": 1}, 1),
        ({"top_k": 3, "top_p": 0.8}, 2),
        ({"temperature": 0.5, "min_p": 0.1}, 3),
        ({"temperature": 1e-40}, 1),
    ],
    ids=str,
)
def test_frequencies_match_the_exact_probabilities(with_and_without_c, options, kept):
    assert_frequencies(options, kept)


def test_each_sample_is_drawn_by_itself_from_its_first_character(prose):
    firsts = Counter(prose.generate_many("The ", count=20_000, length=1, temperature=1, seed=0))
    session = prose.session()
    session.feed("The ")
    for character, chance in session.probabilities().items():
        assert firsts["The " + character] / 20_000 == pytest.approx(chance, abs=0.01)


@pytest.mark.parametrize("temperature", [0, 0.7])
def test_the_c_and_numpy_follow_the_same_rules(path, monkeypatch, prose_folder, temperature):
    options = {
        "count": 20,
        "length": 80,
        "temperature": temperature,
        "precision": "float32",
        "seed": 1,
    }
    in_c = textgen.load(prose_folder).generate_many(PROSE[:70], **options, **ALL_RULES)
    monkeypatch.setenv("TEXTGEN_KERNELS", "none")
    in_numpy = textgen.load(prose_folder).generate_many(PROSE[:70], **options, **ALL_RULES)
    assert np.mean(np.equal(in_c, in_numpy)) >= 0.9  # rounding may tip a draw


def test_one_seed_gives_one_text_under_every_rule(prose):
    options = {"length": 9000, "seed": 2, "temperature": 0.3, "stop": "zzz", **ALL_RULES}
    streamed = list(prose.stream("A", **options))
    assert len(streamed) > 5
    assert "".join(streamed) == prose.generate_many("A", count=3, **options)[0]


def test_the_repeat_penalty_breaks_loops_and_spares_short_repeats(prose):
    def repeated(text):
        spans = [text[n : n + 20] for n in range(len(text) - 19)]
        return len(spans) - len(set(spans))

    plain, penalised = (
        prose.generate(length=2000, temperature=0, repeat_penalty=x) for x in (0, 2)
    )
    assert repeated(plain) > 1500 > 10 * repeated(penalised)
    assert penalised[:10] == plain[:10]


@given(
    st.lists(st.text("ab", max_size=5), min_size=1),
    st.lists(st.text("ab", min_size=1, max_size=4), min_size=1),
)
def test_a_stop_is_found_wherever_the_pieces_are_cut(pieces, stops):
    whole, finishes = "".join(pieces), np.zeros(1, np.int8)
    passed = until_stopped((Pieces([piece], finishes) for piece in pieces), stops)
    end = min((whole.index(stop) for stop in stops if stop in whole), default=None)
    assert "".join(piece.texts[0] for piece in passed) == whole[:end]
    assert bool(finishes[0]) == (end is not None)


def test_the_stop_is_left_out_and_the_prompt_is_not_searched(cli, prose, prose_folder):
    whole = prose.generate("a, ", seed=1)
    (sample,) = cli(
        "generate", prose_folder, "a, ", "--seed", 1, "--stop", ",", "--stop", r"\n", "--json"
    ).objects
    assert sample == {"text": "a, " + re.split("[,\n]", whole[3:])[0], "finish_reason": "stop"}


def test_match_keeps_the_distribution_true(names):
    drawn = names.generate_many(count=3000, seed=1)
    expected = [name for name in drawn if re.fullmatch(".{3,6}ia", name)]
    assert len(expected) > 10
    assert names.generate_many(count=len(expected), match=".{3,6}ia", seed=1) == expected
    assert "".join(names.stream(match=".{3,6}ia", seed=1)) == expected[0]


def test_exclude_rejects_words_and_parts_of_a_name(prose, names):
    blocklist = write("blocked.txt", "\ufeffAN\r\n\r\n the \r\n")
    assert not re.search(
        "an|the", " ".join(names.generate_many(count=300, exclude=blocklist)), re.I
    )
    texts = "\n".join(
        prose.generate_many("So ", count=200, length=60, exclude=["the"], seed=1)
    ).lower()
    assert "the" in texts
    assert not re.search(r"\bthe\b", texts)


def test_novel_items_are_new_and_different(names):
    known = {name.lower() for name in NAMES}
    assert known & {name.lower() for name in names.generate_many(count=2000, seed=1)}
    novel = {name.lower() for name in names.generate_many(count=2000, novel=True, seed=1)}
    assert (len(novel), novel & known) == (2000, set())
    assert not {"Maria", "Mary"} & {*names.generate_many("Mar", count=50, novel=True, seed=1)}


@pytest.mark.filterwarnings("ignore:The corpus is too small")
def test_novel_prose_copies_no_long_passage():
    text = PROSE[5000:5300]
    model = textgen.train(
        write("short.txt", text), steps=400, units=64, dropout=0, learning_rate=0.02, seed=1
    )

    def copies(**options):
        sample = model.generate(length=3000, temperature=0.3, seed=1, **options)
        return any(sample[n : n + 40] in text for n in range(len(sample) - 39))

    assert copies()
    assert not copies(novel=True)


def test_novel_prose_that_cannot_go_on_says_so(with_and_without_c):
    model = constant_model(Vocabulary("a"), 0)
    model._filter = Filter.of([tile_hashes(np.full((1, 20), 3))], 1, tile=20)
    assert model.generate(length=19, novel=True) == "a" * 19
    with pytest.raises(ShortfallError, match="would copy the corpus"):
        model.generate(length=20, novel=True)


def test_the_filter_misses_nothing_and_seldom_claims_more():
    held, others = np.arange(200_000, dtype=np.uint64).reshape(2, -1)
    made = Filter.of([held], len(held), tile=0)
    assert made.holds(held).all()
    assert made.holds(others).mean() < 3e-4


def test_a_shortfall_gives_what_it_found(impatient):
    model = constant_model(Vocabulary("ab"), 0, "lines")
    model._filter = Filter.of([], 0, tile=0)
    with pytest.raises(
        ShortfallError, match="Found 6 of 1,000 samples: --novel rejected"
    ) as caught:
        model.generate_many(count=1000, length=2, novel=True, seed=1)
    assert sorted(caught.value.found) == ["a", "aa", "ab", "b", "ba", "bb"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--match", "[0-9]+"], 1, "Found 0 of 10 samples: --match rejected"),
        (["a" * 60, "--match", r"(a|aa|.)*\1\1\d"], 1, "Found 0 of 10 samples"),
        (["--match", "(", "-n", 1], 2, "not a regular expression"),
        (["--exclude", "missing.txt"], 1, "missing.txt: No such file"),
        (["--stop", ""], 2, "cannot be empty"),
        (["--top-p", 1.5], 2, "top-p must be from 0 to 1"),
    ],
)
def test_what_cannot_be_met_is_explained(cli, lines_folder, impatient, arguments, status, cause):
    outcome = cli("generate", lines_folder, *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


def test_a_session_goes_on_as_one_call_would(prose):
    whole, session = prose.generate("The ", length=90, temperature=0), prose.session()
    session.feed("Th")
    session.feed("e ")
    fork = session.fork()
    fork.feed("elsewhere")
    assert "The " + "".join(session.generate(length=30, temperature=0) for _ in range(3)) == whole


def test_a_session_takes_in_only_what_it_gave_out(prose):
    session, fed = prose.session(), prose.session()
    fed.feed(session.generate(stop=" ", seed=1) + next(session.stream(seed=1)))
    assert session.probabilities() == fed.probabilities()


def test_probabilities_are_those_that_score_uses(prose, names):
    session = prose.session(precision="float32")
    session.feed("Kin")
    chances = session.probabilities()
    assert sum(chances.values()) == pytest.approx(1)
    assert all(a >= b for a, b in pairwise(chances.values()))
    nats = prose.score("King").nats - prose.score("Kin").nats
    assert chances["g"] == pytest.approx(np.exp(-nats), rel=0.02)

    session = names.session()
    assert session.probabilities()[""] == 0, "no item is empty"
    session.feed("Ma")
    assert "Ma" + session.generate(seed=1) == names.generate("Ma", seed=1)
    assert session.generate(seed=1) == names.generate(seed=1), "the next item has begun"


def test_threads_may_share_a_model(prose_folder):
    def write_with(model, seed):
        return model.session().generate(seed=seed, **ALL_RULES) + model.generate(seed=seed)

    shared, alone = textgen.load(prose_folder), textgen.load(prose_folder)
    with ThreadPoolExecutor(8) as threads:
        texts = list(threads.map(write_with, [shared] * 40, range(40)))
    assert texts == [write_with(alone, seed) for seed in range(40)]


def test_a_session_s_memory_stays_flat(prose):
    session = prose.session()
    session.generate(length=10_000)
    tracemalloc.start()
    for _ in range(300):
        session.generate(length=1000)
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert grown < 200_000  # the text alone would be 300,000


def test_a_model_without_a_filter_says_so():
    with pytest.raises(TextgenError, match="no filter"):
        constant_model(Vocabulary("a"), 0).generate(novel=True)
