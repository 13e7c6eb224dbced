import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textgen.cli import terminal
from textgen.cli.info import describe_shape
from textgen.cli.options import Column, Encoding, Header, Json, Quiet, reading_option
from textgen.cli.terminal import say
from textgen.corpus.options import ModeOption, Reading
from textgen.wording import counted, duration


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
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Train a model on a text, a list, a table or a folder of them.

    Example: textgen train book.txt --time 2m
    """
    # Imported here to keep the other commands' start quick.
    from textgen.cli.preview import describe_corpus, show_corpus
    from textgen.corpus.reading import read_corpus
    from textgen.training.budget import Budget
    from textgen.training.job import Job
    from textgen.training.plan import Overrides

    budget = Budget.from_options(time, steps, epochs)
    given = Overrides(
        units, layers, embedding_dim, batch_size, seq_length, learning_rate, dropout, seed
    )
    reading = Reading(mode, separator, encoding, column, label_column, label_by_file, header)
    if dry_run:
        return show_corpus(read_corpus(corpus, reading, val), json)
    job = Job.prepare(corpus, reading, val, out, budget, given, overwrite)
    say(describe_corpus(job.corpus))

    with job.start() as run:
        from textgen.cli.progress import progress_display

        plan = run.plan
        limit = f"up to {duration(plan.seconds)}" if plan.seconds else counted(plan.steps, "step")
        say(
            f"Training {describe_shape(plan.shape)}, in batches of {plan.batch_size} x "
            f"{plan.seq_length}, for {limit} on {run.engine}."
        )
        with progress_display(run) as callbacks:
            run.fit(callbacks)

    progress, loss = run.progress, run.saved.val_nats_per_char
    say(
        f"Trained for {counted(progress.steps, 'step')} in {duration(progress.seconds)}."
        + ("" if loss is None else f" Held-out loss: {loss:.3f} nats a character.")
        + f"\nSaved in {job.folder}. Next:\n  textgen generate {shlex.quote(str(job.folder))}"
    )
    if json:
        terminal.json_result(
            model=str(job.folder),
            steps=progress.steps,
            seconds=progress.seconds,
            val_nats_per_char=loss,
        )
