import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen
from textgen import TextgenError, TextgenWarning, Vocabulary

from .helpers import PROSE, constant_model

ABC = Vocabulary("abc")


@pytest.fixture(scope="module")
def model(prose_folder):
    return textgen.load(prose_folder)


@given(st.text(), st.text())
def test_a_vocabulary_keeps_what_it_knows_and_marks_the_rest(known, text):
    vocabulary = Vocabulary.from_text(known)
    ids = vocabulary.encode(text)
    assert vocabulary.decode(ids) == "".join(c for c in text if c in known)
    assert (ids == 0).tolist() == [c not in known for c in text]


@pytest.mark.parametrize("length", [0, 1, 17, 5000])
def test_the_prompt_is_followed_by_exactly_the_length(model, length):
    text = model.generate("MACBETH.", length=length)
    assert text.startswith("MACBETH.")
    assert len(text) == len("MACBETH.") + length


def test_a_seed_gives_one_text_however_it_is_asked_for(model):
    text = model.generate("The", seed=5)
    many = model.generate_many("The", count=300, seed=5)
    assert "".join(model.stream("The", seed=5)) == many[0] == text
    assert len({*many, model.generate("The", seed=6), model.generate("The")}) == 302


def test_greedy_text_goes_on_the_same_from_any_point_in_it(with_and_without_c, prose_folder):
    model = textgen.load(prose_folder)
    text = model.generate("I", length=60, temperature=0, seed=1)
    assert model.generate(text[:31], length=30, temperature=0, seed=2) == text


@pytest.mark.parametrize("temperature", [0.5, 1, 2])
def test_frequencies_match_the_probabilities(with_and_without_c, temperature):
    """The ids without a character have the highest logits, and are still never written."""
    model = constant_model(ABC, [9, 9, 9, 0, 1, 2])
    counts = Counter(
        "".join(model.generate_many(count=100, length=300, temperature=temperature, seed=0))
    )
    expected = np.exp(np.arange(3) / temperature)
    assert [counts[c] / 30_000 for c in "abc"] == pytest.approx(expected / expected.sum(), abs=0.01)


def test_unseen_prompt_characters_get_one_notice(model):
    with pytest.warns(TextgenWarning, match="'é', '語'") as notices:
        assert len(model.generate("語 café é", length=5)) == 13
    assert len(notices) == 1


def test_an_unknown_character_costs_a_share_of_the_unknown_id(with_and_without_c):
    score = constant_model(ABC, 0).score("ab?c")
    assert (score.characters, score.unknown) == (4, 1)
    assert score.nats_per_char == pytest.approx(math.log(6) + math.log(65_536) / 4)
    assert score.perplexity == pytest.approx(2**score.bits_per_char)


@given(st.lists(st.integers(0, 3000), max_size=4))
def test_scoring_in_pieces_equals_scoring_whole(model, cuts):
    cuts = [0, *sorted(cuts), 3000]
    pieces = [PROSE[cuts[n] : cuts[n + 1]] for n in range(len(cuts) - 1)]
    assert model.score(pieces).nats == pytest.approx(model.score(PROSE[:3000]).nats, rel=1e-9)


def test_int8_scores_almost_as_float32_does(model):
    exact, rounded = (model.score(PROSE, precision=p).nats_per_char for p in ("float32", "int8"))
    assert 0 < abs(exact - rounded) < 0.002


@pytest.mark.parametrize(
    "option",
    [
        {"temperature": -1},
        {"temperature": math.nan},
        {"length": -1},
        {"seed": -1},
        {"precision": "f16"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(model, option):
    with pytest.raises(TextgenError, match=next(iter(option))):
        model.generate(**option)


def test_numpy_numbers_and_none_are_taken(book):
    model = textgen.train(book, steps=np.int64(1), units=np.int32(8), dropout=np.float32(0.25))
    options = {"seed": np.int64(1), "temperature": np.float32(0.5), "top_k": None, "stop": None}
    assert model.generate_many(count=np.int8(1), **options) == [
        model.generate(seed=1, temperature=0.5)
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.generate(temprature=1), "no option temprature here, only length"),
        (lambda model: model.session().generate(label="a"), "no option label here"),
        (lambda model: model.generate(top_p="0.5"), "top-p must be a number, not '0.5'"),
        (lambda model: model.generate_many(count=2.0), "count must be a whole number"),
        (lambda model: textgen.train("book.txt", steps=1e3), "--steps must be a whole number"),
        (lambda model: textgen.load("~nobody-at-all"), "no such folder"),
    ],
)
def test_a_wrong_argument_is_named(prose_folder, call, message):
    with pytest.raises(TextgenError, match=message):
        call(textgen.load(prose_folder))
