from pathlib import Path

import pytest

import textgen
from textgen import TextgenError, TextgenWarning
from textgen.checkpoint.reading import read_manifest
from textgen.corpus.reading import read_corpus
from textgen.training.budget import parse_duration

from .helpers import PROSE


def test_it_learns_with_and_without_c(with_and_without_c, book):
    model = textgen.train(book, steps=80, units=32, learning_rate=0.02, seed=1)
    assert model.score(PROSE).nats_per_char < 2.5  # letter frequencies alone give 3.3


def test_the_held_out_loss_is_what_score_gives(prose_folder):
    model, corpus = textgen.load(prose_folder), read_corpus(prose_folder.parent / "book.txt")
    scores = [model.score(PROSE[start : start + length]) for start, length, _ in corpus.held_out]
    expected = sum(score.nats for score in scores) / sum(score.characters for score in scores)
    assert read_manifest(prose_folder).val_nats_per_char == pytest.approx(expected, abs=2e-3)


def test_steps_and_a_seed_repeat_exactly(book):
    for seed in 1, 1, 2:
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
