from typing import Annotated

from typer import Option

from textgen.cli import options
from textgen.generation.model import load
from textgen.generation.settings import DEFAULT_TEMPERATURE, Settings
from textgen.text import unescaped


def interact(
    model: options.Model,
    count: Annotated[
        int | None,
        Option("--count", "-n", help="Items or options at a time.", show_default="3; of lines, 10"),
    ] = None,
    length: Annotated[
        int | None,
        Option(help="Characters a turn; for an item, the most.", show_default="about 200 of prose"),
    ] = None,
    temperature: options.Temperature = DEFAULT_TEMPERATURE,
    top_k: options.TopK = 0,
    top_p: options.TopP = 1,
    min_p: options.MinP = 0,
    repeat_penalty: options.RepeatPenalty = 0,
    stop: options.Stop = None,
    match: options.Match = None,
    exclude: options.Exclude = None,
    novel: options.Novel = False,
    label: options.Label = None,
    seed: options.Seed = None,
    precision: options.PrecisionOption = "auto",
    quiet: options.Quiet = False,
) -> None:
    """Write together with a model. /help lists its commands.

    Example: textgen interact checkpoints/book
    """
    from textgen.cli.partner.loop import converse  # keeps the other commands' start quick

    drawing = temperature, top_k, top_p, min_p, repeat_penalty
    stops = [unescaped(text) for text in stop or []]
    settings = Settings(length, *drawing, stops, match, exclude, novel, seed, label, precision)
    converse(load(model), settings, count)
