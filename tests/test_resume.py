"""Interrupting, resuming, rolling back and fine-tuning."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import textgen
from textgen import TextgenError, TextgenWarning
from textgen.backend import keras
from textgen.checkpoint.metrics import read_metrics
from textgen.checkpoint.reading import read_arrays, read_manifest, read_model
from textgen.training.base_model import extended
from textgen.training.callbacks import checkpoints

from .helpers import NAMES, PROSE, contents, logged, write

SMALL = {"units": 16, "batch_size": 8, "seq_length": 16, "dropout": 0.2, "seed": 1}


@pytest.fixture(autouse=True)
def _no_saves_by_the_clock(monkeypatch):
    """They would move the step that a run rolls back to."""
    monkeypatch.setattr(checkpoints, "FIRST_SAVE_SECONDS", np.inf)


class AtSteps(keras.callbacks.Callback):
    """Acts after these steps of this call, repeated ones included."""

    def __init__(self, action, *steps):
        self.action, self.steps, self.count = action, steps, 0

    def on_train_batch_end(self, batch, logs):
        self.count += 1
        if self.count in self.steps:
            self.action(self.model)


def ctrl_c(net):
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("text", [PROSE[:6000], "\n".join(NAMES[::7])], ids=["prose", "lines"])
def test_resuming_is_exact(text):
    corpus = write("corpus.txt", text)
    textgen.train(corpus, "whole", epochs=2, layers=2, **SMALL)
    per_epoch = read_manifest(Path("whole")).steps // 2
    with pytest.raises(KeyboardInterrupt):
        textgen.train(corpus, "cut", epochs=2, layers=2, **SMALL, callbacks=[AtSteps(ctrl_c, 6)])
    assert read_manifest(Path("cut")).steps == 7, (
        "it came after step 6, and the next step is finished"
    )
    with pytest.raises(KeyboardInterrupt):  # just as an epoch ends
        textgen.train(corpus, "cut", resume=True, callbacks=[AtSteps(ctrl_c, per_epoch - 8)])
    textgen.train(corpus, "cut", resume=True)
    assert read_manifest(Path("cut")).files == read_manifest(Path("whole")).files
    assert logged("cut", "loss") == logged("whole", "loss")


def test_a_timed_run_goes_on_with_the_time_that_is_left(book):
    with pytest.raises(KeyboardInterrupt):
        textgen.train(book, "m", time=0.5, **SMALL, callbacks=[AtSteps(ctrl_c, 2)])
    textgen.train(book, "m", resume=True)
    *_, before_last, last = logged("m", "seconds", with_key="loss")
    assert before_last < 0.5 <= last


@pytest.fixture
def finished(prose_folder):
    shutil.copytree(prose_folder, "model")
    return shutil.copy(prose_folder.parent / "corpus.txt", ".")


def test_a_further_budget_is_additional_and_warms_up_again(cli, finished):
    assert "spent its budget" in cli("train", finished, "-o", "model", "--resume").err
    outcome = cli("train", finished, "-o", "model", "--resume", "--steps", 40, "--json")
    assert outcome.objects[0]["steps"] == 190
    rates = logged("model", "learning_rate")
    assert len(rates) == 190
    assert 3 * rates[150] < rates[155] > 5 * rates[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("changed.txt -o model --resume", "The corpus has changed: changed.txt"),
        ("corpus.txt -o model --resume --units 64", "--units is 64, but the run in model has 48"),
        ("corpus.txt -o model --resume --val changed.txt", "--val is not the text"),
        ("corpus.txt -o nowhere --resume", "no such folder"),
        ("corpus.txt --resume", "needs --out"),
        ("changed.txt -o model --overwrite --base-model model", "never changed"),
        ("changed.txt --base-model model --layers 2", "--layers is 2, but model has 1"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(cli, finished, arguments, cause):
    write("changed.txt", "A" + PROSE)
    before = contents(Path("model"))
    outcome = cli("train", *arguments.split())
    assert outcome.status
    assert cause in outcome.err
    assert contents(Path("model")) == before
    assert [*Path().glob("nowhere"), *Path().glob("checkpoints/*")] == []


def test_a_damaged_state_stops_a_resume_but_not_the_model(finished):
    (state,) = Path("model").glob("state-*")
    state.write_bytes(state.read_bytes()[:-1] + b"?")
    assert textgen.load("model").generate()
    with pytest.raises(TextgenError, match=f"{state.name} is damaged"):
        textgen.train(finished, "model", resume=True, steps=1)


def test_another_optimizer_is_refused(finished):
    with pytest.raises(TextgenError, match="had another optimizer"):
        textgen.train(finished, "model", resume=True, steps=1, optimizer="sgd")


@pytest.mark.parametrize("factor", [np.nan, 1e4])
@pytest.mark.parametrize("optimizer", [None, "adam", "schedule"])
def test_a_ruined_run_rolls_back_with_a_lower_rate(book, factor, optimizer):
    if optimizer == "schedule":
        optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(1e-3, 10**6))
    ruin = AtSteps(lambda net: net.dense.kernel.assign(net.dense.kernel * factor), 210)
    with pytest.warns(TextgenWarning, match="step 211. Going back to step 20"):
        textgen.train(book, "m", steps=220, **SMALL, optimizer=optimizer, callbacks=[ruin])
    losses, rates = logged("m", "loss"), logged("m", "learning_rate")
    assert len(losses) == 220
    assert max(losses) < 5
    assert rates[200] == pytest.approx(rates[199] / 4, rel=0.1)


def test_a_run_that_keeps_exploding_stops_and_saves_nothing_bad(cli, book):
    outcome = cli("train", book, "-o", "m", "--learning-rate", 1e6, "--steps", 50, "--units", 8)
    assert (outcome.status, outcome.err.count("Going back")) == (1, 4)
    assert "lower --learning-rate" in outcome.err
    assert not Path("m").exists()


def test_the_best_weights_are_kept(book):
    spoil = AtSteps(lambda net: net.dense.kernel.assign(net.dense.kernel * 0), 80)
    textgen.train(book, "m", steps=80, **SMALL, callbacks=[spoil])
    manifest, weights = read_model(Path("m"))
    losses = [entry["val_loss"] for entry in read_metrics(Path("m")) if "val_loss" in entry]
    assert manifest.val_nats_per_char == pytest.approx(min(losses)) != losses[-1]
    assert weights["dense.kernel"].any()
    np.testing.assert_equal(
        read_arrays(Path("m"), manifest, "state")["best.embedding"], weights["embedding"]
    )


def test_old_characters_keep_their_meaning(prose_folder):
    manifest, weights = read_model(prose_folder)
    old = manifest.vocabulary
    new = textgen.Vocabulary(old.characters + "é語", ("a label",))
    grown = extended(weights, old, new, seed=0)
    before, after = old.encode(old.characters), new.encode(old.characters)
    np.testing.assert_equal(grown["embedding"][after], weights["embedding"][before])
    np.testing.assert_equal(grown["dense.kernel"][:, after], weights["dense.kernel"][:, before])
    assert len(np.unique(grown["embedding"][new.encode("é語")], axis=0)) == 2


def test_fine_tuning_adds_to_the_base_and_starts_ahead(prose_folder):
    before, corpus = (
        contents(prose_folder),
        write("new/Act.txt", PROSE[::-1][:50] + "é" + PROSE[:8000]),
    )
    options = {"steps": 5, "label_by_file": True, "seed": 1}
    tuned = textgen.train(corpus, "tuned", base_model=prose_folder, **options)
    fresh = textgen.train(corpus, "fresh", units=48, **options)
    assert tuned.vocabulary.characters == textgen.load(prose_folder).vocabulary.characters + "é"
    assert tuned.vocabulary.labels == ("Act",)
    assert tuned.score(PROSE[9000:]).nats_per_char < fresh.score(PROSE[9000:]).nats_per_char - 0.5
    assert contents(prose_folder) == before
    assert textgen.train(corpus, "tuned", resume=True, steps=1).vocabulary == tuned.vocabulary
