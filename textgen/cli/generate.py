from typing import Annotated

from typer import Argument, Option

from textgen.cli import terminal
from textgen.cli.options import Json, Model, Quiet
from textgen.generation.model import load
from textgen.generation.settings import DEFAULT_TEMPERATURE, Precision, Settings


def generate(
    model: Model,
    prompt: Annotated[
        str, Argument(metavar="[PROMPT]", help="Text to go on from.", show_default=False)
    ] = "",
    count: Annotated[
        int | None,
        Option("--count", "-n", help="How many samples.", show_default="1; of lines, 10"),
    ] = None,
    length: Annotated[
        int | None,
        Option(help="New characters in each; for an item, the most.", show_default="500 of prose"),
    ] = None,
    temperature: Annotated[
        float,
        Option("--temperature", "-t", help="0 takes the likeliest character; above 1 is wild."),
    ] = DEFAULT_TEMPERATURE,
    seed: Annotated[int | None, Option(help="Repeat the same text.")] = None,
    label: Annotated[str | None, Option(help="The style to write in.", show_default="any")] = None,
    precision: Annotated[Precision, Option(help="auto is int8 where that is faster.")] = "auto",
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Write new text.

    Example: textgen generate checkpoints/book "Once upon a time" --length 300
    """
    settings = Settings(length, temperature, seed, label, precision)
    loaded = load(model)
    is_list = loaded.mode == "lines"
    if count is None:
        count = 10 if is_list else 1
    if count == 1 and not json:
        for piece in loaded._stream(prompt, settings):
            terminal.result(piece, end="")
        terminal.result("")
        return
    for number, sample in enumerate(loaded._samples(prompt, count, settings)):
        if json:
            terminal.json_result(**sample._asdict())
        else:
            terminal.result(f"---\n{sample.text}" if number and not is_list else sample.text)
