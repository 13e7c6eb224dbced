import json
from dataclasses import dataclass

import pytest
from hypothesis import settings

import textgen
from textgen.cli import main
from textgen.kernels.paths import SUPPORTED

from .helpers import NAMES, PROSE, write

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _away_from_the_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TEXTGEN_KERNELS", raising=False)


@pytest.fixture(params=SUPPORTED)
def path(request, monkeypatch):
    """Each instruction set that this CPU has."""
    monkeypatch.setenv("TEXTGEN_KERNELS", request.param)
    return SUPPORTED[request.param]


@pytest.fixture(params=["", "none"], ids=["C", "no C"])
def with_and_without_c(request, monkeypatch):
    monkeypatch.setenv("TEXTGEN_KERNELS", request.param)


@pytest.fixture
def book(tmp_path):
    file = tmp_path / "book.txt"
    file.write_text(PROSE, encoding="utf-8")
    return file


@pytest.fixture(scope="session")
def prose_folder(tmp_path_factory):
    """A small trained model. Tests must not change it."""
    return trained(tmp_path_factory.mktemp("prose"), PROSE)


@pytest.fixture(scope="session")
def lines_folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("lines"), "\n".join(NAMES))


def trained(folder, text):
    corpus = write(folder / "corpus.txt", text)
    textgen.train(corpus, folder / "model", steps=150, units=48, learning_rate=0.02, seed=1)
    return folder / "model"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as leaving:
            main([str(argument) for argument in arguments])
        return Outcome(leaving.value.code, *capfd.readouterr())

    return run
