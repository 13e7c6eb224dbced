"""What a release has promised. See CONTRIBUTING.md before you change anything in released/."""

import inspect
import json
import shutil
from pathlib import Path

import pytest
import typer

import textgen
from textgen.checkpoint.reading import read_manifest
from textgen.cli import app
from textgen.generation.settings import Options, SamplingOptions

from .helpers import PROSE, ROOT, logged, write

RELEASED = ROOT / "tests" / "released"
FORMAT_1 = RELEASED / "format-1"


def recorded(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


def test_the_public_surface_is_as_released(cli):
    assert surface(cli) == recorded("surface.json")


def surface(cli):
    python = {"options": [*Options.__annotations__], "session": [*SamplingOptions.__annotations__]}
    for name in textgen.__all__:
        thing = getattr(textgen, name)
        has_constructor = name not in ("TextModel", "Session") and not name.endswith(
            ("Error", "Warning")
        )
        python[name] = arguments_of(thing) if has_constructor else None
        ours = (kind for kind in getattr(thing, "__mro__", ()) if "textgen" in kind.__module__)
        for member in (member for kind in ours for member in vars(kind) if member[0] != "_"):
            python[f"{name}.{member}"] = arguments_of(getattr(thing, member))

    root = typer.main.get_command(app)
    flags = {
        name: " ".join(flag for option in command.params for flag in flags_of(option))
        for name, command in {"textgen": root, **root.commands}.items()
    }
    model, corpus = FORMAT_1 / "lines", FORMAT_1 / "lines.csv"
    commands = {
        "train": ["train", corpus, "--steps", 1, "--units", 4, "--column", "name"],
        "train --dry-run": ["train", corpus, "--dry-run", "--column", "name"],
        "generate": ["generate", model],
        "score": ["score", model, write("a.txt", "Ann")],
        "score --per-line": ["score", model, "a.txt", "--per-line"],
        "info": ["info", model],
    }
    keys = {name: " ".join(cli(*line, "--json").objects[0]) for name, line in commands.items()}
    module = textgen.load(model).export("a.js").read_text(encoding="utf-8")
    keys["an export's description"] = " ".join(json.loads(module.split("\n")[0][20:-1]))
    return {"python": python, "flags": flags, "json": keys}


def arguments_of(thing):
    if not callable(thing):
        return None
    signature = inspect.signature(thing.__init__ if inspect.isclass(thing) else thing)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(inspect.Signature(bare))


def flags_of(option):
    is_argument = option.param_type_name == "argument"
    return [option.metavar] if is_argument else option.opts + option.secondary_opts


@pytest.mark.usefixtures("with_and_without_c")
@pytest.mark.parametrize("kind", ["prose", "lines", "documents", "interrupted"])
def test_a_released_model_scores_and_writes_the_same(kind):
    model, expected = textgen.load(FORMAT_1 / kind), recorded("format-1/expected.json")[kind]
    score = model.score(expected["text"], label=expected["label"])
    assert score.nats_per_char == pytest.approx(expected["nats_per_char"], abs=1e-5)
    options = {"length": 30, "temperature": 0, "precision": "float32", "label": expected["label"]}
    assert model.generate(**options) == expected["greedy"]


def test_a_released_filter_still_knows_its_corpus():
    model, name = textgen.load(FORMAT_1 / "lines"), "Abbey"
    assert model.generate(name, length=0) == name
    assert model.generate("Abbay", length=0, novel=True) == "Abbay"
    with pytest.raises(textgen.ShortfallError):
        model.generate(name, length=0, novel=True)


def test_a_released_run_resumes():
    shutil.copytree(FORMAT_1 / "interrupted", "run")
    assert read_manifest(Path("run")).steps == 280
    textgen.train(FORMAT_1 / "prose.txt", "run", resume=True)
    # The same run, unbroken. CPUs differ in their rounding.
    assert logged("run", "loss") == pytest.approx(logged(FORMAT_1 / "prose", "loss"), abs=0.02)


def test_the_demo_is_small_and_knows_shakespeare(cli):
    assert sum(file.stat().st_size for file in (ROOT / "textgen" / "demo").iterdir()) < 4_000_000
    assert textgen.load("demo").score(PROSE[:2000]).nats_per_char < 1.5
    assert cli("info", "demo", "--json").objects[0]["mode"] == "prose"


def test_a_model_of_one_s_own_comes_before_the_demo():
    shutil.copytree(FORMAT_1 / "lines", "demo")
    assert textgen.load("demo").mode == "lines"
