"""The docs' examples, the notebook and the help, run on small files and for a few steps."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from textgen.training.planning.budget import Budget
from tools import command_reference

from .helpers import NAMES, PROSE, ROOT, TEXTGEN, examples, write

PAGES = [page.relative_to(ROOT) for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]]


@pytest.fixture
def _files_that_the_docs_name(prose_folder, lines_folder, monkeypatch):
    for name in "book.txt", "sequel.txt":
        write(name, PROSE[:8000])
    for name in "candidates.txt", "surnames/French.txt", "surnames/Irish.txt":
        write(name, "\n".join(NAMES[len(name) :: 50]))
    for folder in "poems", "my-poems":
        for number in range(3):
            write(f"{folder}/{number}.txt", PROSE[300 * number :][:300])
    for name in "tweets.csv", "sentences.csv":
        write(name, "message,author\n" + "".join(f"I met {n},{n[0]}\n" for n in NAMES[:600:9]))
    shutil.copytree(prose_folder, "checkpoints/book")
    shutil.copytree(lines_folder, "checkpoints/names")
    real = Budget.from_options
    monkeypatch.setattr(
        Budget, "from_options", lambda *given: real(*given) if given[1] else real(None, 2, None)
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"The\n")))


@pytest.mark.usefixtures("_files_that_the_docs_name")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh")], ids=str)
def test_the_commands_run(cli, page):
    for line in "".join(examples(page, "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line.partition(" | ")[0], comments=True)
        if program == "textgen":
            outcome = cli(*arguments)
            assert outcome.status == 0, f"{line}: {outcome.err}"
        else:
            subprocess.run([Path(sys.executable).with_name(program), *arguments], check=True)
    for script in examples(page, "js") if shutil.which("node") else []:
        shown = subprocess.check_output(["node", write("example.mjs", script)], text=True)
        assert shown.startswith("Ka")
    if page.name == "exporting.md":  # on what it has just exported; test_export.py runs the rest
        run_python(examples(page, "python")[:2])


@pytest.mark.usefixtures("_files_that_the_docs_name")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/hooks.md"])
def test_the_python_runs(page):
    run_python(examples(page, "python"))


def run_python(blocks):
    assert blocks
    names = {}
    for number, block in enumerate(blocks):
        file = write(f"example_{number}.py", block)  # tracing reads a function's source
        exec(compile(block, file.resolve(), "exec"), names)


def test_the_notebook_runs_and_shows_progress(tmp_path):
    source = (ROOT / "docs" / "tour.ipynb").read_text(encoding="utf-8")
    source = source.replace(r"time=\"1m\"", "steps=40, units=8")
    source = source.replace("topics.values()", "['<b>' * 9000]")
    notebook = nbclient.execute(nbformat.reads(source, 4), cwd=str(tmp_path))
    training = next(cell for cell in notebook.cells if "textgen.train" in cell.source)
    (progress,) = (output for output in training.outputs if output.output_type == "display_data")
    assert "100%  loss" in progress.data["text/plain"]
    assert '<progress value="1.000"' in progress.data["text/html"]
    assert "&lt;" in progress.data["text/html"]
    assert notebook.cells[-1].outputs[-1].text.startswith("A class")


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == command_reference.page()


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", (ROOT / page).read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = (ROOT / page).parent / (name or page.name)
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_shell_completes_options():
    asked = {"_TEXTGEN_COMPLETE": "complete_bash", "COMP_CWORD": "3"}
    asked["COMP_WORDS"] = "textgen generate demo --top"
    offered = subprocess.check_output(TEXTGEN, env=os.environ | asked, text=True)
    assert offered.split() == ["--top-k", "--top-p"]
