"""Models of lines, of documents and with labels, as they are used."""

import math
import os
import subprocess
from collections import Counter

import numpy as np
import pytest

import textgen
from textgen import TextgenError, Vocabulary

from .helpers import NAMES, TEXTGEN, constant_model, write


@pytest.fixture(scope="module")
def labelled_folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("labelled"), np.random.default_rng(0)
    for label, letters, count in ("Latin", "abcd", 600), ("Кириллица", "бгдж", 200):
        words = ("".join(random.choice([*letters], 6)) for _ in range(count))
        write(folder / "words" / f"{label}.txt", "\n".join(words))
    options = {"steps": 200, "units": 32, "batch_size": 8, "learning_rate": 0.02, "seed": 1}
    textgen.train(folder / "words", folder / "model", label_by_file=True, **options)
    return folder / "model"


def test_a_lines_model_writes_whole_items(cli, lines_folder):
    samples = cli("generate", lines_folder, "-n", 1000, "--seed", 1, "--json").objects
    names = [sample["text"] for sample in samples]
    assert Counter(sample["finish_reason"] for sample in samples) == {"end": 1000}
    assert np.mean([name.istitle() for name in names]) > 0.95
    assert np.mean([*map(len, names)]) == pytest.approx(np.mean([*map(len, NAMES)]), abs=0.7)
    assert cli("generate", lines_folder, "--seed", 1).out.splitlines() == names[:10]


def test_no_item_is_empty_or_longer_than_the_length(with_and_without_c):
    eager_to_end = constant_model(Vocabulary("a"), [0, 0, 50, 0], "lines")
    assert eager_to_end.generate_many(count=3) == ["a"] * 3
    never_ending = constant_model(Vocabulary("a"), [0, 0, -50, 0], "lines")
    assert never_ending.generate("a", length=40) == "a" * 41


def test_an_item_s_end_counts_as_a_character(with_and_without_c):
    model = constant_model(Vocabulary("ab"), np.log([1, 1, 2, 3, 3]), "lines")
    score = model.score(" ab \r\n\na\n")
    assert score.characters == 5
    assert score.nats == pytest.approx(-3 * math.log(0.3) - 2 * math.log(0.2))


def test_per_line_finds_the_odd_line(cli, lines_folder):
    lines = ["Marina", "xq7Zk", "Dan" * 1000]
    scores = cli("score", lines_folder, write("new.txt", "\n".join(lines)), "--per-line", "--json")
    model = textgen.load(lines_folder)
    assert [each["text"] for each in scores.objects] == lines
    losses = [each["nats_per_char"] for each in scores.objects]
    assert losses == pytest.approx([model.score(line).nats_per_char for line in lines])
    assert max(losses) == losses[1]


@pytest.mark.filterwarnings("ignore:The corpus is too small")
def test_a_documents_model_writes_from_start_to_end(cli):
    poem = "  Rain on\nthe roof\n\n\tall night"
    file = write("poems.txt", "\n%\n".join([poem] * 30))
    textgen.train(file, "model", separator="%", steps=150, learning_rate=0.03, units=32, seed=1)
    assert cli("generate", "model", "-n", 2, "-t", 0).out == f"{poem}\n---\n{poem}\n"
    (score,) = cli("score", "model", file, "--json").objects
    assert (score["characters"], score["unknown"]) == (30 * (len(poem) + 1), 0)
    in_python = textgen.load("model").score(file.read_text(encoding="utf-8"))
    assert in_python.nats_per_char == pytest.approx(score["nats_per_char"])


@pytest.mark.filterwarnings("ignore:The corpus is too small")
@pytest.mark.parametrize("text", ["Ann\nBob\nCy", "x"])
def test_the_smallest_corpora_train(text):
    assert set(textgen.train(write("tiny.txt", text)).generate()) <= set(text)


def test_a_label_chooses_the_style(labelled_folder):
    model = textgen.load(labelled_folder)

    def latin_share(label):
        return np.mean([*map(str.isascii, model.generate_many(count=2000, label=label, seed=1))])

    assert latin_share("latin") > 0.97
    assert latin_share("Кириллица") < 0.03
    assert latin_share(None) == pytest.approx(0.75, abs=0.04)
    right, any_label, wrong = (
        model.score("бгджбг", label=label).nats for label in ("Кириллица", None, "Latin")
    )
    assert right < any_label < wrong
    with pytest.raises(TextgenError, match=r"no label 'Greek'. Its labels: Latin, Кириллица"):
        model.generate(label="Greek")


def test_an_ascii_locale_changes_nothing(labelled_folder):
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*TEXTGEN, "generate", labelled_folder, "бг", "--label", "Кириллица", "--seed", "1"]
    done = subprocess.run(command, env=ascii_locale, capture_output=True, check=True)
    expected = textgen.load(labelled_folder).generate_many(
        "бг", count=10, label="Кириллица", seed=1
    )
    assert (done.stdout.decode().split(), done.stderr) == (expected, b"")


def test_a_prompt_is_normalised_but_printed_as_typed(recwarn):
    model = constant_model(Vocabulary("é"), 0)
    assert model.generate("e\u0301", length=1) == "e\u0301é"
    assert model.score("e\u0301").unknown == len(recwarn) == 0


def test_a_dry_run_writes_nothing_and_needs_no_tensorflow():
    write("names.txt", "\n".join(NAMES))
    program = "import sys; sys.modules['tensorflow'] = None; import textgen.__main__"
    command = [TEXTGEN[0], "-c", program, "train", "names.txt", "--dry-run"]
    shown = subprocess.check_output(command, text=True)
    assert "a list of 5,163 items" in shown
    assert "| Abbey" in shown
    assert os.listdir() == ["names.txt"]
