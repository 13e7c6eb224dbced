from typing import Annotated

from textgen.cli import options
from textgen.generation.model import load
from textgen.generation.settings import DEFAULT_TEMPERATURE


def interact(
    model: options.Model,
    count: Annotated[
        int | None,
        options.samples_option(
            "Items or options at a time.",
            "--count",
            "-n",
            metavar="N",
            show_default="3; of lines, 10",
        ),
    ] = None,
    length: Annotated[
        int | None,
        options.samples_option(
            "Characters a turn; for an item, the most.", show_default="about 200 of prose"
        ),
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

    Example: textgen interact demo
    """
    from textgen.cli.partner.loop import converse  # keeps the other commands' start quick

    settings = options.settings_from(locals())
    converse(load(model), settings, count)
