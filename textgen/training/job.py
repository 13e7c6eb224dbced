"""`textgen.train`, and everything that it settles before TensorFlow loads."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textgen.checkpoint.writing import check_destination, claimed, free_folder
from textgen.corpus.corpus import Corpus
from textgen.corpus.options import ModeOption, Reading
from textgen.corpus.reading import read_corpus
from textgen.corpus.sources import PathLike
from textgen.generation.model import TextModel, load
from textgen.kernels.paths import chosen_path, notify_if_not_built
from textgen.training.budget import Budget
from textgen.training.plan import Overrides, Plan, make_plan

if TYPE_CHECKING:
    from textgen.training.run import Run


def train(
    corpus: PathLike | Sequence[PathLike],
    out: PathLike | None = None,
    *,
    time: str | float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    mode: ModeOption = "auto",
    separator: str | None = None,
    encoding: str | None = None,
    val: PathLike | None = None,
    column: str | int | None = None,
    label_column: str | int | None = None,
    label_by_file: bool = False,
    header: bool | None = None,
    units: int | None = None,
    layers: int | None = None,
    embedding_dim: int | None = None,
    batch_size: int | None = None,
    seq_length: int | None = None,
    learning_rate: float | None = None,
    dropout: float | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> TextModel:
    """Train a model on files or folders, save it in the folder `out`, and return it.

    The arguments are the options of `textgen train`. The budget is one of `time` (seconds, or
    "90s", "5m", "2h"), `steps` and `epochs`; by default, one minute at most.
    """
    budget = Budget.from_options(time, steps, epochs)
    given = Overrides(
        units, layers, embedding_dim, batch_size, seq_length, learning_rate, dropout, seed
    )
    reading = Reading(mode, separator, encoding, column, label_column, label_by_file, header)
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    job = Job.prepare(paths, reading, val, out, budget, given, overwrite)
    with job.start() as run:
        run.fit([])
    return load(job.folder)


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    plan: Plan
    folder: Path
    overwrite: bool

    @classmethod
    def prepare(
        cls,
        paths: Sequence[PathLike],
        reading: Reading,
        val: PathLike | None,
        out: PathLike | None,
        budget: Budget,
        given: Overrides,
        overwrite: bool,
    ) -> "Job":
        chosen_path()
        if out is not None:
            check_destination(Path(out), may_hold_model=overwrite)
        corpus = read_corpus(paths, reading, val)
        folder = free_folder(corpus.name) if out is None else Path(out)
        return cls(corpus, make_plan(corpus, budget, given), folder, overwrite)

    @contextmanager
    def start(self) -> Iterator["Run"]:
        notify_if_not_built()
        with claimed(self.folder, may_hold_model=self.overwrite):
            from textgen.training.run import Run  # TensorFlow takes seconds to import

            yield Run(self.corpus, self.plan, self.folder)
