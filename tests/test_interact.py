"""`textgen interact`, through a pipe and through a real pseudo-terminal."""

import fcntl
import io
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import pyte
import pytest

import textgen
from textgen.checkpoint import writing

from .helpers import TEXTGEN, constant_model, write


@pytest.fixture
def piped(cli, monkeypatch):
    def run(folder, lines, *options):
        typed = "".join(line + "\n" for line in lines)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        outcome = cli("interact", folder, *options)
        assert outcome.status == 0
        return outcome

    return run


def saved(name="out.txt"):
    return Path(name).read_text(encoding="utf-8")


def test_the_state_carries_across_turns(piped, prose_folder):
    whole = textgen.load(prose_folder).generate("The ", length=60, temperature=0)
    outcome = piped(prose_folder, ["The ", "", "/save out.txt"], "-t", 0, "--length", 30)
    assert outcome.out == f"{whole[:34]}\n{whole[34:]}\nSaved in out.txt.\n"
    assert saved() == whole + "\n"


def test_a_blocklist_may_be_a_pipe(piped, lines_folder):
    reading, writing = os.pipe()
    os.write(writing, b"e\n")
    os.close(writing)
    outcome = piped(lines_folder, ["", ""], "--exclude", f"/dev/fd/{reading}", "--seed", 1)
    assert (outcome.out.count("\n"), "e" in outcome.out) == (20, False)


def test_undo_retry_and_reset_lose_nothing(piped, prose_folder):
    lines = [
        "A",
        "/save one",
        "B",
        "/undo",
        "/reset",
        "/undo",
        "/save two",
        "/retry",
        "/save three",
    ]
    piped(prose_folder, lines, "--seed", 1)
    assert saved("one") == saved("two") != saved("three")
    assert saved("three").startswith("A")


def test_an_option_can_be_picked(piped, prose_folder):
    shown = piped(
        prose_folder, ["/options So", "2", "/save out.txt"], "--stop", r"\n", "--seed", 1
    ).out
    options = re.findall(r"^ \d  (.*)", shown, re.MULTILINE)
    assert len(set(options)) == 3
    assert saved() == options[1] + "\n"


def test_mistakes_get_a_hint_and_change_nothing(piped, prose_folder):
    write("old.txt", "precious")
    mistakes = {
        "/retyr": "Did you mean /retry?",
        "/set temprature 1": "Did you mean temperature?",
        "/temperature warm": "takes a number",
        "/set top-p 7": "from 0 to 1",
        "/match (": "not a regular expression",
        "/label Poe": "no labels",
        "/pick 1": "nothing to pick",
        "/save old.txt": "old.txt exists",
        "/save no/such/folder": "Cannot write",
    }
    clean = piped(prose_folder, ["A", ""], "--seed", 1)
    outcome = piped(prose_folder, ["A", *mistakes, ""], "--seed", 1)
    assert outcome.out == clean.out
    for line, hint in zip(outcome.err.splitlines(), mistakes.values(), strict=True):
        assert hint in line
    assert saved("old.txt") == "precious"


def test_settings_bars_and_surprise(piped, prose_folder):
    lines = ["/set length 5", "/top-k 1", "/set", "/next Th", "/surprise thx", "/help"]
    shown = piped(prose_folder, lines).out
    assert re.search(r"^top-k +1$", shown, re.MULTILINE)
    assert re.search(r"^ +e +\d\d\.\d% █", shown, re.MULTILINE)
    assert "h[x]" in shown
    assert all(f"/{name} " in shown for name in ["retry", "undo", "options", "reset", "save"])
    assert "\x1b" not in shown


def test_items_are_dealt_and_kept(piped, lines_folder):
    lines = ["", "/keep 2", "Ka", "/keep 1, 3", "/keep 4", "/undo", "/save out.txt"]
    items = re.findall(
        r"^ ?\d+  (.*)", piped(lines_folder, lines, "--seed", 1, "--novel").out, re.MULTILINE
    )
    assert all(item.startswith("Ka") for item in items[10:])
    assert saved().split() == [items[1], items[10], items[12]]


class Terminal:
    def __init__(self, descriptor, process, columns):
        self.descriptor, self.process = descriptor, process
        self.screen = pyte.Screen(columns, 30)
        self.screen.write_process_input = self.type  # answers where the cursor is
        self.stream, self.received = pyte.ByteStream(self.screen), b""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.text())):
            assert time.monotonic() < deadline, self.text()
            if select.select([self.descriptor], [], [], 0.1)[0]:
                data = os.read(self.descriptor, 4096)
                self.received += data
                self.stream.feed(data)
        return found


@contextmanager
def terminal(*arguments, columns=80):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {
        "TERM": "xterm-256color"
    }
    with subprocess.Popen(
        [*TEXTGEN, "interact", *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # so that Ctrl-C is a signal
    ) as process:
        try:
            screen = Terminal(ours, process, columns)
            screen.wait_for(r"\n>$")
            yield screen
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_grey_text_tab_colour_and_completion(prose_folder):
    likeliest = (
        textgen.load(prose_folder)
        .generate("The k", length=8, temperature=0)
        .split("\n")[0]
        .rstrip()
    )
    with terminal(prose_folder, "--length", 5, "--stop", r"\n", "--seed", 1) as screen:
        screen.type("The k")
        suggested = screen.wait_for(rf"> ({re.escape(likeliest)}.*)")[1]
        row = screen.screen.buffer[screen.screen.cursor.y]
        assert row[6].fg == "default" != row[7].fg
        screen.type("\t\r")
        screen.wait_for(rf"\n{re.escape(suggested)}.*\n>$")
        assert screen.screen.buffer[screen.screen.cursor.y - 1][len(suggested) + 1].fg == "cyan"
        screen.type("/sur\t")
        screen.wait_for("> /surprise")
        screen.type("\r")
        screen.wait_for(r"over 50%.*\n>$")
        screen.type("\x04")
        assert screen.process.wait(timeout=100) == 0


def test_ctrl_c_stops_the_writing_and_not_the_program(prose_folder):
    with terminal(prose_folder, "--length", 10**11) as screen:
        screen.type("Begin\r")
        screen.wait_for(r"(?s).{700}")
        screen.type("\x03")
        screen.wait_for(r"\n>$")
        screen.type("/save out.txt\r")
        screen.wait_for("Saved in out.txt")
    assert saved().startswith("Begin")


def test_learnt_control_characters_and_wide_text_in_a_narrow_window(tmp_path):
    model = constant_model(textgen.Vocabulary("\x07\x1b[]中文"), [0, 0, 0, 1, 1, 0, 0, 2, 2])
    writing.save(tmp_path, model._manifest, weights=model._weights)
    with terminal(tmp_path, "--length", 60, "--seed", 1, columns=24) as screen:
        screen.type("文\r")
        screen.wait_for(r"(?s)\\x1b.*\n>$")
        screen.type("/next\r")
        screen.wait_for(r"(?s)\n +中 +\d\d\.\d% █.*\n +\\x07 +\d\d\.\d%.*\n>$")
        assert b"\x07" not in screen.received
