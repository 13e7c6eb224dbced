from typing import Annotated, Literal

from typer import Argument, Option

from textgen.cli import terminal
from textgen.cli.options import Json, Model, Quiet
from textgen.generation.model import load


def score(
    model: Model,
    file: Annotated[str, Argument(metavar="[FILE]", help="The text to score; - is stdin.")] = "-",
    precision: Annotated[Literal["float32", "int8"], Option(help="int8 is faster.")] = "float32",
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Measure how well a model predicts a text. Lower is better.

    Example: textgen score checkpoints/book sequel.txt
    """
    from textgen.corpus.reading import read_text  # keeps the other commands' start quick

    score = load(model).score(read_text(file), precision=precision)
    if json:
        keys = "nats_per_char", "bits_per_char", "perplexity", "characters", "unknown"
        terminal.json_result(**{key: getattr(score, key) for key in keys})
    else:
        terminal.result(
            f"{score.nats_per_char:.4f} nats a character ({score.bits_per_char:.4f} bits, "
            f"perplexity {score.perplexity:,.2f}) over {score.characters:,} characters"
            + (f", {score.unknown:,} of them unknown" if score.unknown else "")
        )
