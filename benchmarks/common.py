"""Timing and reporting."""

import statistics
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

import textgen
from textgen.corpus.files import open_files

TEXTGEN = str(Path(sys.executable).with_name("textgen"))
DATA = Path(__file__).parents[1] / "data"


def side_by_side(contenders, rounds):
    """Each contender's median result. They take turns, so that a busy spell hits all alike."""
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            results[name].append(measure())
    return {name: statistics.median(values) for name, values in results.items()}


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(row) + " |", flush=True)


def print_rates(rates, peer):
    rows = [[name, f"{rate:,.0f}", f"{rate / rates[peer]:.1f}x"] for name, rate in rates.items()]
    print_table(["", "characters a second", "ratio"], rows)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def small_run(corpus):
    """The folder of a 512-unit model, trained just enough to time."""
    with scratch() as folder:
        textgen.train(corpus, folder, units=512, steps=30, seed=0)
        yield folder


def text_of(path):
    """A file's text, as `train` reads it."""
    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        (file,) = open_files([path], None, stack)
        return "".join(file.pieces())
