from pathlib import Path
from typing import Annotated, Literal

from typer import Argument

from textgen.cli.options import Column, Encoding, Header, Json, Quiet, group, reading_option
from textgen.corpus.options import ModeOption

_run = group("The run")
_budget = group("Budget (one minute at most, unless given)")
_by_hand = group("By hand (chosen for you, unless given)")


def train(
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="Files or folders; - is stdin.")
    ],
    out: Annotated[
        Path | None,
        _run("The model's folder.", "--out", "-o", metavar="DIR", show_default="checkpoints/NAME"),
    ] = None,
    overwrite: Annotated[bool, _run("Replace the model in --out.", "--overwrite")] = False,
    resume: Annotated[
        bool, _run("Go on with the run in --out; a budget adds to it.", "--resume")
    ] = False,
    base_model: Annotated[
        Path | None, _run("Start from this model's weights.", metavar="MODEL")
    ] = None,
    tensorboard: Annotated[bool, _run("Log for TensorBoard too.", "--tensorboard")] = False,
    dry_run: Annotated[bool, _run("Only show how the corpus is read.", "--dry-run")] = False,
    time: Annotated[str | None, _budget("Such as 90s, 5m or 2h.", metavar="TIME")] = None,
    steps: Annotated[int | None, _budget("Batches to train on.")] = None,
    epochs: Annotated[int | None, _budget("Passes over the corpus.")] = None,
    mode: Annotated[
        ModeOption, reading_option("Running text, a list, or whole documents.")
    ] = "auto",
    separator: Annotated[
        str | None,
        reading_option(r"Cut into documents at this; \n\n is a blank line.", metavar="TEXT"),
    ] = None,
    encoding: Encoding = None,
    val: Annotated[
        str | None, reading_option("Hold this out, and no part of the corpus.", metavar="FILE")
    ] = None,
    column: Column = None,
    label_column: Annotated[
        str | None, reading_option("A table's column of labels.", metavar="NAME|N")
    ] = None,
    label_by_file: Annotated[
        bool, reading_option("Label each text with its file's name.", "--label-by-file")
    ] = False,
    header: Header = None,
    units: Annotated[int | None, _by_hand("The width of each GRU layer.")] = None,
    layers: Annotated[int | None, _by_hand("GRU layers.")] = None,
    embedding_dim: Annotated[int | None, _by_hand("The width of a character's embedding.")] = None,
    batch_size: Annotated[int | None, _by_hand("Rows in a batch.")] = None,
    seq_length: Annotated[int | None, _by_hand("Characters in a row.")] = None,
    learning_rate: Annotated[float | None, _by_hand("The peak learning rate.")] = None,
    dropout: Annotated[float | None, _by_hand("The share of outputs dropped.")] = None,
    seed: Annotated[
        int | None, _by_hand("With --steps or --epochs, repeats a run exactly.")
    ] = None,
    device: Annotated[
        Literal["auto", "cpu", "gpu"], _by_hand("auto takes a GPU if there is one.")
    ] = "auto",
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Train a model on a text, a list, a table or a folder of them.

    Example: textgen train book.txt --time 2m
    """
    # Imported here to keep the other commands' start quick.
    from textgen.cli.narration import run_training
    from textgen.cli.preview import show_corpus
    from textgen.training.job import corpus_for
    from textgen.training.request import Request

    request = Request.from_arguments(locals())
    if dry_run:
        show_corpus(corpus_for(request), json)
    else:
        run_training(request, json)
