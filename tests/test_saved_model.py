"""OneStep and the SavedModel."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import textgen
from textgen import MyModel, OneStep, Vocabulary
from textgen.backend import keras, tf
from textgen.checkpoint import writing

from .helpers import constant_model, random_model

PROMPTS = ["", "a", "b中😀 a\nb", "a?b"]
GREEDY = {"temperature": 0, "precision": "float32"}
pytestmark = pytest.mark.filterwarnings("ignore:The model has never seen")


@pytest.fixture(scope="module", params=["prose", "documents"])
def exported(request, tmp_path_factory):
    """A model, its folder, and its export, loaded."""
    labels, layers = ((), 1) if request.param == "prose" else (("Poe", "Æsop"), 2)
    model, folder = (
        random_model(request.param, "b\n😀a 中", labels, layers),
        tmp_path_factory.mktemp("m"),
    )
    writing.save(folder, model._manifest, weights=model._weights)
    return model, folder, tf.saved_model.load(model.export(folder / "served" / "1", length=20))


def stepwise(writer, prompts, length):
    characters, states, pieces = tf.constant(prompts), None, [prompts]
    for _ in range(length):
        characters, states = writer.generate_one_step(characters, states=states)
        pieces.append(characters)
    return strings(tf.strings.join(pieces))


def strings(tensor):
    return [text.decode() for text in tensor.numpy()]


def generated(loaded, prompt, label="", length=20, seed=0, temperature=1.0):
    given = {"label": label, "length": length, "seed": seed, "temperature": temperature}
    rows = {name: tf.broadcast_to(value, [len(prompt)]) for name, value in given.items()}
    result = loaded.signatures["generate"](prompt=tf.constant(prompt), **rows)
    return strings(result["text"]), strings(result["finish_reason"])


def operations(folder):
    saved = SavedModel.FromString(Path(folder, "saved_model.pb").read_bytes())
    graph = saved.meta_graphs[0].graph_def
    return {node.op for function in graph.library.function for node in function.node_def}


def test_one_step_writes_what_generate_writes_and_never_retraces(exported):
    model, folder, _ = exported
    label = next(iter(model.vocabulary.labels), None)
    one_step = OneStep(MyModel.from_checkpoint(folder), model.vocabulary, 0, label=label)
    traces = one_step.generate_one_step.experimental_get_tracing_count()
    expected = [model.generate(prompt, length=15, label=label, **GREEDY) for prompt in PROMPTS]
    assert stepwise(one_step, PROMPTS, 15) == expected
    assert stepwise(one_step, PROMPTS[2:3], 15) == expected[2:3]
    assert one_step.generate_one_step.experimental_get_tracing_count() == traces


def test_the_signatures_agree_with_the_model(exported):
    model, _, loaded = exported
    label = ["", *model.vocabulary.labels][-1]
    texts, reasons = generated(loaded, PROMPTS, label, length=[300, 0, 5, 30], temperature=0.0)
    for prompt, length, *sample in zip(PROMPTS, [300, 0, 5, 30], texts, reasons, strict=True):
        settings = textgen.generation.settings.Settings(length=length, label=label, **GREEDY)
        assert tuple(sample) == next(model._samples(prompt, 1, settings))

    scores = loaded.signatures["score"](text=tf.constant(PROMPTS[1:]), label=tf.fill([3], label))
    expected = [model.score(text, label=label).nats_per_char for text in PROMPTS[1:]]
    assert scores["nats_per_char"].numpy() == pytest.approx(expected, abs=1e-4)
    described = json.loads(loaded.signatures["metadata"]()["json"].numpy())
    assert described["vocabulary"][model.vocabulary.encode("😀")[0]] == "😀"
    assert (described["mode"], tuple(described["labels"])) == (model.mode, model.vocabulary.labels)


def test_a_seed_repeats_a_row_and_the_default_draws_afresh(exported):
    loaded = exported[2]
    texts, _ = generated(loaded, [""] * 4, seed=[1, 2, 3, 1], temperature=3.0)
    again, _ = generated(loaded, ["", "a", "bb", ""], seed=[2, 0, 0, 3], temperature=3.0)
    assert (texts[3], texts[1], texts[2]) == (texts[0], again[0], again[3])
    assert len(set(texts)) == 3
    first, second = (
        strings(loaded.signatures["serving_default"](tf.fill([30], ""))["text"]) for _ in "12"
    )
    assert first != second
    assert all(0 < len(text) <= 20 for text in first + stepwise(loaded, [""] * 30, 20))


def test_bad_requests_are_named(exported):
    with pytest.raises(tf.errors.InvalidArgumentError, match="label must be"):
        generated(exported[2], PROMPTS, label="Nobody")
    with pytest.raises(tf.errors.InvalidArgumentError, match="temperature must be"):
        generated(exported[2], PROMPTS, temperature=np.nan)


@pytest.mark.parametrize(
    ("rules", "kept"),
    [({}, 4), ({"top_k": 3}, 3), ({"top_p": 0.7}, 2), ({"min_p": 0.25}, 3)],
    ids=str,
)
def test_frequencies_match_the_exact_probabilities(rules, kept):
    chances = np.array([0.5, 0.3, 0.15, 0.05])
    net = MyModel(7, 1, 1)
    net._assign_saved_weights(
        constant_model(Vocabulary("abcd"), [9, 9, 9, *np.log(chances)])._weights
    )
    counts = Counter(
        "".join(stepwise(OneStep(net, Vocabulary("abcd"), 1, **rules), [""] * 20_000, 1))
    )
    expected = dict(zip("abcd", 20_000 * chances[:kept] / chances[:kept].sum(), strict=False))
    assert counts == pytest.approx(expected, abs=250)


class Reversed(MyModel):
    def call(self, inputs, states=None, return_state=False, training=False):
        logits, states = super().call(inputs, states, True, training)
        return (-logits, states) if return_state else -logits


@pytest.mark.parametrize("kind", [MyModel, Reversed])
def test_a_network_fitted_by_hand_is_wrapped_and_saved(kind, monkeypatch):
    vocabulary = Vocabulary.from_text("abc")
    ids = np.stack([vocabulary.encode(text * 3) for text in ("abc", "bca", "cab")])
    net = kind(len(vocabulary), 8, 16, seed=1)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    net.compile(keras.optimizers.Adam(0.05), loss)
    net.fit(ids[:, :-1].repeat(30, 0), ids[:, 1:].repeat(30, 0), batch_size=3, verbose=0)
    monkeypatch.setattr("keras.src.backend.tensorflow.rnn._is_gpu_available", lambda: True)
    tf.saved_model.save(OneStep(net, vocabulary, temperature=0), "saved")
    assert stepwise(tf.saved_model.load("saved"), ["a", "ab", "c"], 4) == [
        "abcab",
        "abcabc",
        "cabca",
    ]
    assert not any("Cudnn" in name for name in operations("saved"))
    assert len(tf.train.list_variables("saved/variables/variables")) == len(net.weights) + 1


def test_a_vocabulary_of_another_size_is_refused():
    with pytest.raises(textgen.TextgenError, match="has 3 ids, and the vocabulary 6"):
        OneStep(MyModel(3, 1, 1), Vocabulary("abc"))


def test_it_runs_with_tensorflow_alone(prose_folder):
    model = textgen.load(prose_folder)
    model.export("models/1", temperature=0, length=30)
    assert not {name for name in operations("models/1") if "PyFunc" in name or "Cudnn" in name}
    program = """
import runpy, sys
sys.modules["textgen"] = sys.modules["tensorflow_text"] = None
runpy.run_module("tensorflow.python.tools.saved_model_cli", run_name="__main__")
"""
    arguments = "run --dir models/1 --tag_set serve --signature_def serving_default --input_exprs"
    command = [sys.executable, "-c", program, *arguments.split(), 'prompt=["The", ""]']
    shown = subprocess.check_output(command, text=True)
    assert repr(model.generate("The", length=30, **GREEDY).encode()) in shown
