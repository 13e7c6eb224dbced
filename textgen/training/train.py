"""`textgen.train`."""

import signal
from collections.abc import Sequence
from typing import Any

from textgen.corpus.options import ModeOption
from textgen.filenames import PathLike
from textgen.generation.model import TextModel
from textgen.training.job import prepared
from textgen.training.request import Device, Request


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
    device: Device = "auto",
    resume: bool = False,
    overwrite: bool = False,
    base_model: PathLike | None = None,
    tensorboard: bool = False,
    callbacks: Sequence[Any] = (),
    model_class: type | None = None,
    optimizer: Any = None,
) -> TextModel:
    """Train a model on files or folders, save it in the folder `out`, and return it.

    The arguments are the options of `textgen train`. The budget is one of `time` (seconds, or
    "90s", "5m", "2h"), `steps` and `epochs`; by default, one minute at most.

    `callbacks` are Keras callbacks, `model_class` is a subclass of `MyModel`, and `optimizer` is a
    Keras optimizer, which keeps its own rate or schedule. Ctrl-C saves the run, and then raises
    KeyboardInterrupt.
    """
    with prepared(Request.from_arguments(locals())) as job:
        run = job.start()
        from textgen.training.callbacks.notebook import NotebookDisplay, in_notebook

        run.fit([*callbacks, *([NotebookDisplay(run)] if in_notebook() else [])])
    if run.stopped_by:
        signal.raise_signal(run.stopped_by)  # now it does what it would have done
    return run.model
