from typing import Annotated

from typer import Argument

from textgen.cli import options, terminal
from textgen.generation.model import load
from textgen.generation.settings import DEFAULT_TEMPERATURE


def generate(
    model: options.Model,
    prompt: Annotated[
        str, Argument(metavar="PROMPT", help="Text to go on from.", show_default=False)
    ] = "",
    count: Annotated[
        int | None,
        options.samples_option(
            "How many.", "--count", "-n", metavar="N", show_default="1; of lines, 10"
        ),
    ] = None,
    length: options.Length = None,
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
    json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Write new text.

    Example: textgen generate checkpoints/book "Once upon a time" --length 300
    """
    settings = options.settings_from(locals())
    loaded = load(model)
    is_list = loaded.mode == "lines"
    if count is None:
        count = 10 if is_list else 1
    if count == 1 and not json:
        pieces = loaded._stream(prompt, settings)
        try:
            for piece in pieces:
                terminal.result(piece, end="")
        finally:  # so that an error or the shell's prompt starts on a line of its own
            terminal.result("")
        return
    for number, sample in enumerate(loaded._samples(prompt, count, settings)):
        if json:
            terminal.json_result(**sample._asdict())
        else:
            terminal.result(f"---\n{sample.text}" if number and not is_list else sample.text)
