from pathlib import Path

import pytest

import textgen
from textgen import TextgenError, TextgenWarning
from textgen.checkpoint.reading import read_manifest
from textgen.generation.scoring import total
from textgen.training.planning.budget import parse_duration

from .helpers import PROSE, read, texts_of, write


def test_it_learns_with_and_without_c(with_and_without_c, book):
    model = textgen.train(book, steps=80, units=32, learning_rate=0.02, seed=1)
    assert model.score(PROSE).nats_per_char < 2.5  # letter frequencies alone give 3.3


@pytest.mark.parametrize("kind", ["prose", "lines"])
def test_the_held_out_loss_is_what_score_gives(kind, request):
    folder = request.getfixturevalue(f"{kind}_folder")
    model, corpus = textgen.load(folder), read(folder.parent / "corpus.txt")
    scorer, texts = model._scorer(None, "float32"), texts_of(corpus, corpus.held_out)
    expected = total(scorer.items(texts, with_ends=kind == "lines")).nats_per_char
    assert read_manifest(folder).val_nats_per_char == pytest.approx(expected, abs=2e-3)


def test_val_pays_for_unknown_characters_as_score_does(book):
    val = write("val.txt", "So foul and fair a day — I have not seen.")
    model = textgen.train(book, "model", val=val, steps=3, units=16)
    score = model.score(val.read_text(encoding="utf-8"))
    assert score.unknown == 1
    assert read_manifest(Path("model")).val_nats_per_char == pytest.approx(
        score.nats_per_char, abs=2e-3
    )


def test_steps_and_a_seed_repeat_exactly_however_the_text_was_saved(book):
    for seed, encoding, newline in (1, "utf-8", "\n"), (1, "utf-16", "\r\n"), (2, "utf-8", "\n"):
        book.write_text(PROSE, encoding, newline=newline)
        textgen.train(book, steps=12, units=24, seed=seed)
    names = "book", "book-2", "book-3"
    first, second, third = (read_manifest(Path("checkpoints", name)) for name in names)
    assert first.files == second.files != third.files


def test_200_characters_train_with_the_batch_shrunk(book):
    book.write_text(PROSE[5000:5200])
    with pytest.warns(TextgenWarning, match="too small"):
        model = textgen.train(book, batch_size=64, seq_length=500, epochs=3)
    assert set(model.generate()) <= set(PROSE[5000:5200])


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("5m", 300), ("2H", 7200), ("1h 30min", 5400), (2.5, 2.5), ("45", 45)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "0s", "-5m", "5 parsecs", "1h30", "nan", "1,5m"])
def test_bad_durations(text):
    with pytest.raises(TextgenError, match="such as 90s"):
        parse_duration(text)
