import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textgen
from textgen.checkpoint import writing

from .helpers import PROSE, TEXTGEN, constant_model, contents


def test_train_reports_on_stderr_without_tensorflow_s_noise(book):
    environment = {k: v for k, v in os.environ.items() if k != "TF_CPP_MIN_LOG_LEVEL"}
    command = [*TEXTGEN, "train", book, "--time", "1s", "--units", "32"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    lines = [line for line in done.stderr.splitlines() if line and not line.startswith("  |")]
    starts = {line.split()[0] for line in lines if "chars/s" not in line}
    assert starts == {"Read", "Training", "Trained", "Held-out", "Of", "More", "Saved", "textgen"}
    assert lines[-1] == "  textgen generate checkpoints/book"
    assert "\x1b" not in done.stderr
    assert done.stdout == ""


def test_json_from_train_and_info_agree(cli, book):
    trained = cli(
        "train", book, "-o", "m", "--steps", 5, "--units", 9, "--layers", 2, "--json", "-q"
    )
    (result,), (info,) = trained.objects, cli("info", "m", "--json").objects
    assert trained.err == ""
    assert (result["model"], result["steps"], info["steps"]) == ("m", 5, 5)
    assert (info["format_version"], info["mode"], info["units"], info["layers"]) == (
        1,
        "prose",
        9,
        2,
    )
    assert info["parameters"] == textgen.MyModel.from_checkpoint("m").count_params()
    assert info["val_nats_per_char"] == result["val_nats_per_char"] > 0


def test_generate_prints_what_python_returns(cli, prose_folder):
    texts = textgen.load(prose_folder).generate_many("[b] ", count=2, seed=3)
    command = "generate", prose_folder, "[b] ", "--seed", 3
    assert cli(*command).out == texts[0] + "\n"
    assert cli(*command, "-n", 2).out == f"{texts[0]}\n---\n{texts[1]}\n"
    assert cli(*command, "--json").objects == [{"text": texts[0], "finish_reason": "length"}]


def test_score_prints_what_python_returns(cli, prose_folder, book):
    (score,) = cli("score", prose_folder, book, "--json").objects
    assert score["nats_per_char"] == pytest.approx(
        textgen.load(prose_folder).score(PROSE).nats_per_char
    )
    assert (score["characters"], score["unknown"]) == (len(PROSE), 0)


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("train missing.txt", 1, "missing.txt: No such file"),
        ("train empty.txt", 1, "empty.txt is empty"),
        ("train book.txt -o model", 1, "model already holds a model"),
        ("train book.txt -o . --overwrite", 1, "holds other files"),
        ("train book.txt -o book.txt", 1, "book.txt is a file"),
        ("train book.txt --units 100000", 2, "--units must be from 1 to 4,096, not 100,000"),
        ("train book.txt --units 4096 --layers 8 --seq-length 38000", 1, "GB of memory"),
        ("train book.txt --steps 5 --time 5s", 2, "only one of"),
        ("generate .", 1, "no model.json"),
        ("generate nowhere", 1, "no such folder"),
        ("generate model -t -1", 2, "temperature must be"),
        ("generate model -t nan", 2, "temperature must be"),
        ("generate model -t warm", 2, "'--temperature'"),
        ("generate model -n 0", 2, "count must be"),
    ],
)
def test_bad_input_gets_one_line_and_destroys_nothing(
    cli, book, prose_folder, command, status, cause
):
    Path("empty.txt").write_text(" \n")
    shutil.copytree(prose_folder, "model")
    outcome = cli(*command.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert cause in outcome.err
    assert sorted(os.listdir()) == ["book.txt", "empty.txt", "model"]
    assert contents(Path("model")) == contents(prose_folder)


def test_overwrite_replaces_a_model(cli, book, prose_folder):
    shutil.copytree(prose_folder, "model")
    assert cli("train", book, "-o", "model", "--overwrite", "--steps", 2).status == 0
    assert cli("info", "model", "--json").objects[0]["steps"] == 2


def test_a_closed_pipe_ends_quietly(prose_folder):
    command = [*TEXTGEN, "generate", prose_folder, "--length", "100000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_control_characters_are_spelt_out_on_a_terminal(tmp_path):
    model = constant_model(textgen.Vocabulary("\x1b"), 0)
    writing.save(tmp_path, model._manifest, weights=model._weights)
    screen, terminal = pty.openpty()
    subprocess.run([*TEXTGEN, "generate", tmp_path, "--length", "2"], stdout=terminal, check=True)
    assert os.read(screen, 100) == rb"\x1b\x1b" + b"\r\n"


def test_without_the_extension_a_notice_says_how_to_mend_it(prose_folder):
    program = "import sys; sys.modules['textgen.kernels._native'] = None; import textgen.__main__"
    command = [sys.executable, "-c", program, "generate", prose_folder, "--length", "20"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert len(done.stdout) == 21
    assert "slower. Install GCC or Clang" in done.stderr
