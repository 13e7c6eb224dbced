import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

import textgen
from textgen import TextgenError
from textgen.checkpoint import reading, writing


@pytest.fixture
def folder(prose_folder, tmp_path):
    return shutil.copytree(prose_folder, tmp_path / "copy")


def test_a_moved_folder_writes_the_same_text(prose_folder, folder):
    assert textgen.load(folder).generate(seed=1) == textgen.load(prose_folder).generate(seed=1)


@pytest.mark.parametrize("pattern", ["model.json", "weights-*"])
def test_a_cut_or_flipped_file_is_named(folder, pattern):
    (file,) = folder.glob(pattern)
    good = file.read_bytes()
    flips = [
        good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]
        for at in range(0, len(good), len(good) // 60)
    ]
    for bad in [b"", good[: len(good) // 2], *flips]:
        if not is_the_same_json(bad, good):
            file.write_bytes(bad)
            with pytest.raises(TextgenError, match=f"{file.name} is damaged"):
                textgen.load(folder)


def is_the_same_json(one, other):
    try:
        return json.loads(one) == json.loads(other)
    except ValueError:
        return False


def test_a_float_whose_last_digit_changes_nothing_is_no_damage(folder):
    manifest = replace(reading.read_manifest(folder), seconds=0.1 + 0.2)
    good = manifest.to_json()
    flipped = good.replace(b"0.30000000000000004", b"0.30000000000000005")
    (folder / "model.json").write_bytes(flipped)
    assert flipped != good
    assert reading.read_manifest(folder) == manifest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=2), "format 2.*Upgrade"),
        (lambda m: m["shape"].update(units=10**9), "units is 1,000,000,000"),
        (lambda m: m["files"].update(weights="../secret"), "names a file"),
        (lambda m: m.pop("vocabulary"), "vocabulary is missing"),
        (lambda m: m.update(seconds=float("nan")), "seconds or its loss"),
        (lambda m: m.update(longest_span=-1), "longest_span is -1"),
        (
            lambda m: m["vocabulary"].update(characters="a" * len(m["vocabulary"]["characters"])),
            "twice",
        ),
    ],
)
def test_an_unsound_manifest_is_explained(folder, change, message):
    manifest = json.loads((folder / "model.json").read_text())
    change(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(TextgenError, match=message):
        textgen.load(folder)


@pytest.mark.parametrize(
    "change", [{"steps": "a"}, {"steps": 0}, {"seconds": 0}, {"dropout": 7}, {"batch_size": 3}]
)
def test_an_impossible_run_is_not_resumed(folder, change):
    manifest = reading.read_manifest(folder)
    manifest.run["plan"] |= change
    writing.save(folder, manifest)
    with pytest.raises(TextgenError, match="is damaged"):
        textgen.train("book.txt", folder, resume=True)


@pytest.mark.parametrize("failing_call", range(4))
def test_a_save_that_fails_at_any_point_leaves_a_whole_model(folder, monkeypatch, failing_call):
    manifest, weights = reading.read_model(folder)
    new = {name: array + 1 for name, array in weights.items()}
    calls = iter(range(4))

    def fsync(descriptor):
        if next(calls) == failing_call:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(TextgenError, match="No space left"):
        writing.save(folder, replace(manifest, steps=999), weights=new)
    after, found = reading.read_model(folder)
    np.testing.assert_equal(found, new if after.steps == 999 else weights)


def test_a_reader_overtaken_by_a_save_gets_the_new_model(folder, monkeypatch):
    old, weights = reading.read_model(folder)
    weights["dense.bias"] += 1
    new = writing.save(folder, replace(old, steps=999), weights=weights)
    answers = iter([old, new])
    monkeypatch.setattr(reading, "read_manifest", lambda folder: next(answers))
    assert reading.read_model(folder)[0].steps == 999
    assert len(list(folder.glob("weights-*"))) == 1


def test_weights_that_are_not_finite_are_neither_saved_nor_loaded(folder, monkeypatch):
    manifest, weights = reading.read_model(folder)
    weights["dense.bias"][0] = np.nan
    with pytest.raises(TextgenError, match="finite"):
        writing.save(folder, manifest, weights=weights)
    monkeypatch.setattr(writing, "all_finite", lambda arrays: True)
    writing.save(folder, manifest, weights=weights)
    with pytest.raises(TextgenError, match="finite"):
        textgen.load(folder)
