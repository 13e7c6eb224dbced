from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from textgen.cli.options import Column, Encoding, Header, Json, Quiet, reading_option
from textgen.corpus.options import ModeOption, Reading


def _budget(help: str, **details: Any) -> Any:
    return Option(help=help, rich_help_panel="Budget (one minute at most, unless given)", **details)


def _by_hand(help: str) -> Any:
    return Option(help=help, rich_help_panel="By hand (chosen for you, unless given)")


def train(
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="Files or folders; - is stdin.")
    ],
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="The model's folder.", show_default="checkpoints/NAME"),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in --out.")] = False,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run in --out; a budget adds to it.")
    ] = False,
    base_model: Annotated[
        Path | None, Option(metavar="MODEL", help="Start from this model's weights.")
    ] = None,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Log for TensorBoard too.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show how the corpus is read.")] = False,
    time: Annotated[str | None, _budget("Such as 90s, 5m or 2h.")] = None,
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
    from textgen.corpus.reading import read_corpus
    from textgen.training.planning.budget import Budget
    from textgen.training.planning.overrides import Overrides
    from textgen.training.request import Request

    request = Request(
        corpus,
        out,
        Budget.from_options(time, steps, epochs),
        Reading(mode, separator, encoding, column, label_column, label_by_file, header),
        val,
        Overrides(
            units, layers, embedding_dim, batch_size, seq_length, learning_rate, dropout, seed
        ),
        device,
        resume,
        overwrite,
        base_model,
        tensorboard,
    )
    if dry_run:
        show_corpus(read_corpus(corpus, request.reading, val), json)
    else:
        run_training(request, json)
