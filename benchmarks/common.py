"""Timing and reporting."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from unittest import mock

import textgen
from textgen.corpus.files import open_files

TEXTGEN = str(Path(sys.executable).with_name("textgen"))
DATA = Path(__file__).parents[1] / "data"

# A child's peak memory starts at its parent's, so a small parent does the measuring.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
unit = 1 if sys.platform == "darwin" else 1024
print(unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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


def print_rates(title, rates, *peers):
    rows = [
        [name, f"{rate:,.0f}", *(f"{rate / rates[peer]:,.2f}x" for peer in peers)]
        for name, rate in rates.items()
    ]
    print_table(
        [title, "characters a second", *(f"against {peer.partition(':')[0]}" for peer in peers)],
        rows,
    )


def peak_megabytes(command):
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / 1e6


def forced(path):
    return mock.patch.dict(os.environ, TEXTGEN_KERNELS=path)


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
