"""Real processes, killed and interrupted, on a full disk, and two at once."""

import random
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import textgen
from textgen.checkpoint.reading import read_manifest

from .helpers import TEXTGEN, in_namespace, logged, wait_for

SMALL = ["--units", "16", "--batch-size", "8", "--seq-length", "16", "--seed", "1"]
ALWAYS_SAVING = """
from textgen.training.callbacks import checkpoints
checkpoints.FIRST_SAVE_SECONDS = checkpoints.SAVE_SECONDS = 0
import textgen.__main__
"""


@contextmanager
def training(*arguments, program=ALWAYS_SAVING):
    command = [sys.executable, "-c", program, "train", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def saved_steps():
    return read_manifest(Path("m")).steps if Path("m/model.json").exists() else 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_says_how_to_go_on(cli, book, number):
    with training(book, "-o", "m", "--steps", 10**6, *SMALL) as process:
        wait_for(saved_steps, process)
        assert cli("generate", "m").status == 0
        assert "Another run is training in m" in cli("train", book, "-o", "m", "--resume").err
        process.send_signal(number)
        assert process.wait() == 128 + number
        advice = process.stderr.read().splitlines()[-1]
    assert shlex.split(advice) == ["textgen", "train", str(book), "--out", "m", "--resume"]
    assert saved_steps() == len(logged("m", "loss"))


def test_a_second_ctrl_c_does_not_wait_for_the_step(book):
    endless_step = """
import pathlib, time, textgen
def stall(self, loss, gradients):
    pathlib.Path("stalled").touch()
    time.sleep(1000)
textgen.MyModel.on_before_update = stall
import textgen.__main__
"""
    with training(book, "-o", "m", *SMALL, program=endless_step) as process:
        wait_for(Path("stalled").exists, process)
        process.send_signal(signal.SIGINT)
        assert any("Ctrl-C now leaves at once" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=100) == 130


def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(cli, book):
    pauses, options = random.Random(0), [book, "--steps", 400, *SMALL]
    for attempt in range(3):
        before = saved_steps()
        with training(*([book, "--resume"] if attempt else options), "-o", "m") as process:
            wait_for(lambda before=before: saved_steps() > before or saved_steps() == 400, process)
            time.sleep(pauses.uniform(0, 0.1))
        assert textgen.load("m").generate(length=5)
    assert cli("train", book, "-o", "m", "--resume").status == 0
    assert cli("train", *options, "-o", "whole").status == 0
    assert read_manifest(Path("m")).files == read_manifest(Path("whole")).files
    assert logged("m", "loss") == logged("whole", "loss")


def test_a_full_disk_keeps_the_last_good_model(prose_folder):
    corpus, command = prose_folder.parent / "corpus.txt", shlex.join(TEXTGEN)
    Path("disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=4m none disk && cp -r {prose_folder} disk/m
        head -c 30000 /dev/zero > disk/spare; cat /dev/zero > disk/full; rm disk/spare
        {command} train {corpus} -o disk/m --resume --steps 5; echo status $?
        cp -r disk/m m
    """
    done = subprocess.run(
        [*in_namespace("--mount"), "sh", "-c", script], capture_output=True, text=True
    )
    assert done.stdout == "status 1\n"
    assert done.stderr.endswith("Error: Cannot write to disk/m: No space left on device.\n")
    assert textgen.load("m").generate(seed=1) == textgen.load(prose_folder).generate(seed=1)
