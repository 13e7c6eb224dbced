"""Loss on unseen text, with no flags but the budget"""

import json
import random
import subprocess
import warnings

import numpy as np

import textgen
from benchmarks.common import TEXTGEN, print_table, scratch, seconds
from benchmarks.peers import measure_e, tutorial_recipe
from textgen.backend import keras
from textgen.corpus.options import Reading
from textgen.corpus.reading import read_corpus
from textgen.kernels.paths import chosen_path
from textgen.training.report.baseline import kneser_ney
from textgen.vocabulary import END_ID, UNKNOWN_ID, UNKNOWN_NATS

# What E is divided by, and the seeds at that budget. Any other corpus gets E/3.5, once.
STANDARD = {"tinyshakespeare.txt": {28: 1, 14: 1, 7: 3, 3.5: 3, 1: 3}, "names.txt": {7: 3}}
SEPARATOR = "<|next document|>"
HEADER = [
    "corpus",
    "budget",
    "textgen",
    "Kneser-Ney",
    "under it by",
    "windows of 256",
    "seconds beyond the budget",
]


def run(corpora):
    e, path = measure_e(), chosen_path()
    unit = e * (1 if path and path.per_word == 2 else 2)
    print(
        f"E is {e:.0f} s." + ("" if unit == e else " Without bfloat16, budgets are doubled."), "\n"
    )
    print_table(HEADER, (row for corpus in corpora for row in rows_for(corpus, unit)))


def rows_for(path, unit):
    mode, splits = split(path)
    baseline = best_baseline(mode, splits)
    for fraction, seeds in STANDARD.get(path.name, {3.5: 1}).items():
        runs = [
            measure(mode, *pair, unit / fraction, seed + 1)
            for pair in splits
            for seed in range(seeds)
        ]
        loss, in_windows, beyond = np.mean(runs, axis=0)
        yield [
            path.name,
            f"E/{fraction}".removesuffix("/1"),
            f"{loss:.3f}",
            f"{baseline:.3f}",
            f"{1 - loss / baseline:.1%}",
            f"{in_windows:.3f}" if mode == "prose" else "",
            f"{beyond:.0f}" if beyond > 0 else "ends early",
        ]
    if path.name == "tinyshakespeare.txt":
        loss = tutorial_loss(*splits[0], unit / 7)
        yield ["the same, by the tutorial's recipe", "E/7", "", "", "", f"{loss:.3f}", ""]


def split(path):
    """Pairs of seen and unseen text: the last tenth, or for a short list each fifth in turn."""
    with warnings.catch_warnings(action="ignore"):
        corpus = read_corpus([path], Reading())
    if corpus.mode == "prose":
        text = corpus.vocabulary.decode(corpus.ids[:])
        return "prose", [(text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :])]
    spans = np.sort(np.concatenate([corpus.training, corpus.held_out]), order="start")
    items = list(dict.fromkeys(corpus.vocabulary.decode(corpus.ids_of(span)) for span in spans))
    random.Random(0).shuffle(items)
    places = np.arange(len(items))
    folds = (
        [places >= len(items) * 9 // 10]
        if len(items) >= 1000
        else [places % 5 == n for n in range(5)]
    )
    divider = "\n" if corpus.mode == "lines" else f"\n{SEPARATOR}\n"
    return corpus.mode, [
        tuple(divider.join(items[n] for n in places[part]) for part in (~unseen, unseen))
        for unseen in folds
    ]


def best_baseline(mode, splits):
    """Prose is at its best near order 8, but source code, which repeats itself, near 50."""
    best = np.inf
    for losses in zip(*(baseline_by_order(mode, *pair) for pair in splits), strict=True):
        best = min(best, np.mean(losses))
        if np.mean(losses) > best + 0.002:  # a smaller rise may be a bump on the way down
            break
    return best


def baseline_by_order(mode, seen, unseen):
    divider = {"prose": None, "lines": "\n", "documents": f"\n{SEPARATOR}\n"}[mode]
    vocabulary = textgen.Vocabulary.from_text(seen)

    def encoded(text):
        if divider is None:
            return [vocabulary.encode(text)]
        return [np.append(vocabulary.encode(item), END_ID) for item in text.split(divider)]

    return kneser_ney(encoded(seen), encoded(unseen), len(vocabulary), orders=64)


def measure(mode, seen, unseen, budget, seed):
    with scratch() as folder:
        files, model = (folder / "seen.txt", folder / "unseen.txt"), folder / "model"
        for file, text in zip(files, (seen, unseen), strict=True):
            file.write_text(text, encoding="utf-8")
        train = [
            TEXTGEN,
            "train",
            files[0],
            "-o",
            model,
            "--time",
            str(budget),
            "--seed",
            str(seed),
        ]
        train += ["--separator", SEPARATOR] if mode == "documents" else []
        whole = seconds(subprocess.run, train, check=True, stderr=subprocess.DEVNULL)
        score = json.loads(subprocess.check_output([TEXTGEN, "score", model, files[1], "--json"]))
        in_windows = 0
        if mode == "prose":
            ids = textgen.load(model).vocabulary.encode(unseen)
            in_windows = loss_in_windows(textgen.MyModel.from_checkpoint(model), ids, 256)
    return score["nats_per_char"], in_windows, whole - budget


def tutorial_loss(seen, unseen, budget):
    vocabulary = textgen.Vocabulary.from_text(seen)
    net = tutorial_recipe(vocabulary.encode(seen), len(vocabulary), budget)
    return loss_in_windows(net, vocabulary.encode(unseen), 256)


def loss_in_windows(net, ids, length):
    """As nanoGPT measures: each window starts from a zero state."""
    rows = np.lib.stride_tricks.sliding_window_view(ids, length + 1)[::length]
    net.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    loss = net.evaluate(rows[:, :-1], rows[:, 1:], verbose=0)
    return loss + UNKNOWN_NATS * np.mean(rows[:, 1:] == UNKNOWN_ID)
