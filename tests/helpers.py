import re
import shutil
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest

from textgen.backend import tf
from textgen.checkpoint.manifest import Manifest
from textgen.checkpoint.metrics import read_metrics
from textgen.corpus.options import Reading
from textgen.corpus.reading import read_corpus
from textgen.generation.model import TextModel
from textgen.vocabulary import Vocabulary
from textgen.weights import Shape

ROOT = Path(__file__).parents[1]
PROSE = (ROOT / "data" / "shakespeare.txt").read_text(encoding="utf-8")[2000:42_000].strip()
NAMES = (ROOT / "data" / "names.txt").read_text(encoding="utf-8").split()
TEXTGEN = [sys.executable, "-m", "textgen"]


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(*paths, val=None, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The corpus is too small")
        return read_corpus(paths, Reading(**options), val)


def texts_of(corpus, spans=None):
    """By default all of them, in order, but for further copies of what is held out."""
    if spans is None:
        spans = np.sort(np.concatenate([corpus.training, corpus.held_out]), order="start")
    return [corpus.vocabulary.decode(corpus.ids_of(span)) for span in spans]


def random_weights(shape, seed=0):
    random = np.random.default_rng(seed)
    return {
        name: random.normal(0, 1 / np.sqrt(size[0]) if "kernel" in name else 0.5, size).astype("f")
        for name, size in shape.arrays.items()
    }


def constant_model(vocabulary, logits, mode="prose"):
    """A model that gives the same logits whatever it has read."""
    shape = Shape(len(vocabulary), 1, 1, 1)
    weights = {name: np.zeros(size, "f") for name, size in shape.arrays.items()}
    weights["dense.bias"][:] = logits
    return TextModel(Manifest(mode, vocabulary, shape), weights)


def random_model(mode, characters, labels=(), layers=1, units=24):
    vocabulary = Vocabulary(characters, labels)
    shape = Shape(len(vocabulary), 8, units, layers)
    weights = random_weights(shape)
    weights["dense.kernel"] *= 4  # so that what it writes depends on what it has read
    return TextModel(Manifest(mode, vocabulary, shape, (1,) * len(labels), 10), weights)


def assert_close(actual, expected, tolerance):
    """Within `tolerance` of the largest expected value."""
    expected = np.asarray(expected)
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=tolerance * abs(expected).max() + 1e-7
    )


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name[0] != "."}


def logged(folder, key, with_key=None):
    return [entry[key] for entry in read_metrics(Path(folder)) if (with_key or key) in entry]


def examples(page, language):
    """The code blocks of a page of the docs."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def traced_operations(function, *arguments):
    """A node for each kind of operation in the function's graph."""
    graph = tf.function(function).get_concrete_function(*arguments).graph.as_graph_def()
    nested = [node for function in graph.library.function for node in function.node_def]
    return {node.op: node for node in [*graph.node, *nested]}


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None or condition(), process.stderr.read()
        time.sleep(0.01)


def in_namespace(kind):
    """The start of a command that runs in a namespace of its own, where Linux allows one."""
    command = ["unshare", "--map-root-user", kind]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("namespaces are not available")
    return command
