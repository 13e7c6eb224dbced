"""What holds for every format, and the examples for ONNX and LiteRT."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import textgen
from textgen.export import probe
from textgen.export.formats import js
from textgen.kernels.reference import log_softmax

from .helpers import PROSE, examples, random_model, write

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def logits_of(model, format, ids):
    """The model's own, and its export's."""
    network = model._network("float32")
    read = import_module(f"textgen.export.formats.{format}").runner(model.export("out", format))
    return probe.stepping(network.step, network.state_size)(ids), read(ids)


@pytest.mark.parametrize("format", ["savedmodel", "onnx", "litert"])
@pytest.mark.parametrize(("layers", "rows"), [(1, 1), (3, 5)])
def test_float32_formats_give_the_models_logits(format, layers, rows):
    model = random_model("lines", "abcdé中", ("x", "y"), layers, units=7)
    ids = np.random.default_rng(0).integers(11, size=(rows, 30), dtype=np.int32)
    np.testing.assert_allclose(*logits_of(model, format, ids), rtol=0, atol=1e-4)


@needs_node
@pytest.mark.parametrize("format", ["js", "html"])
def test_int8_formats_keep_the_loss(format, prose_folder):
    model = textgen.load(prose_folder)
    ids = model.vocabulary.encode(PROSE[:2000]).reshape(4, -1)
    ours, theirs = (
        np.take_along_axis(log_softmax(logits), ids[:, 1:, None], axis=2).mean()
        for logits in logits_of(model, format, ids[:, :-1])
    )
    assert theirs == pytest.approx(ours, abs=0.005)


@pytest.mark.parametrize(("name", "opening"), [("book.onnx", -3), ("book.tflite", -2)])
def test_the_docs_sample_without_tensorflow(prose_folder, name, opening):
    model, blocks = textgen.load(prose_folder), examples("docs/exporting.md", "python")
    model.export(f"out/{name}")
    without = "import sys; sys.modules['tensorflow'] = sys.modules['textgen'] = None"
    program = "\n".join([without, blocks[opening], blocks[-1], "print(write('The', 50, 0))"])
    shown = subprocess.check_output([sys.executable, "-c", program], encoding="utf-8")
    assert shown.startswith("ROMEO:")
    assert shown.endswith(
        model.generate("The", length=50, temperature=0, precision="float32") + "\n"
    )


def test_the_command_prints_lines_that_run(cli, lines_folder):
    outcome = cli("export", lines_folder, "it's.onnx")
    heading, _, *lines = outcome.out.splitlines()
    assert (outcome.status, outcome.err) == (0, "")
    assert "kB), and checked it against the model" in heading
    names = {}
    exec("\n".join(map(str.strip, lines)), names)
    assert names["logits"].shape == (1, len(names["info"]["vocabulary"]))


@pytest.mark.parametrize("format", ["savedmodel", "onnx", "litert", "html", "js"])
def test_an_export_is_replaced_only_when_asked(cli, prose_folder, format):
    assert cli("export", prose_folder, "out", "--format", format).status == 0
    assert "add --overwrite" in cli("export", prose_folder, "out", "--format", "js").err
    assert (
        cli("export", prose_folder, "out", "--format", "js", "--overwrite", "--length", 77).status
        == 0
    )
    assert '"length": 77' in Path("out").read_text(encoding="utf-8")
    assert os.listdir() == ["out"]


def test_nothing_but_an_export_is_replaced(cli, prose_folder):
    textgen.load(prose_folder).export("served")
    kept = [
        write(name, "precious")
        for name in ("page.html", "notes/a.txt", "served/assets.extra/warmup")
    ]
    for out in "page.html", "notes", "served", prose_folder:
        outcome = cli("export", prose_folder, out, "--overwrite")
        assert (outcome.status, "is not only an export" in outcome.err) == (1, True)
    assert [file.read_text() for file in kept] == ["precious"] * 3
    assert "Cannot write to page.html/x.js" in cli("export", prose_folder, "page.html/x.js").err


@needs_node
def test_a_wrong_or_interrupted_export_leaves_the_old_one(prose_folder, monkeypatch):
    model = textgen.load(prose_folder)
    before = model.export("out.js").read_bytes()

    def interrupted(source, path):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(js, "quantize", lambda kernel, real=js.quantize: real(kernel * 1.2))
    with pytest.raises(textgen.TextgenError, match="differs from the model"):
        model.export("out.js", overwrite=True)
    monkeypatch.setattr(js, "write", interrupted)
    for out in "out.js", "new/folder/out.js":
        with pytest.raises(KeyboardInterrupt):
            model.export(out, overwrite=True)
    assert (os.listdir(), Path("out.js").read_bytes()) == (["out.js"], before)


def test_a_missing_extra_names_its_install_command(cli, prose_folder, monkeypatch):
    for name in "onnx", "ai_edge_litert.interpreter":
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "textgen.export.formats.onnx", raising=False)
    refused, unchecked = (cli("export", prose_folder, out) for out in ("a.onnx", "a.tflite"))
    assert (refused.status, unchecked.status, os.listdir()) == (1, 0, ["a.tflite"])
    assert "pip install onnx" in refused.err
    assert "pip install ai-edge-litert" in unchecked.err
    assert "checked" not in unchecked.out
