from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument

from textgen.cli import terminal
from textgen.cli.options import Column, Encoding, Header, Json, Model, Quiet, group
from textgen.corpus.options import Reading
from textgen.generation.model import load
from textgen.generation.scoring import Score, Scorer, total

if TYPE_CHECKING:
    from textgen.corpus.items import Reader

_KEYS = "nats_per_char", "bits_per_char", "perplexity", "characters", "unknown"
_scoring = group("Scoring")


def score(
    model: Model,
    file: Annotated[str, Argument(metavar="FILE", help="A file or folder; - is stdin.")] = "-",
    per_line: Annotated[bool, _scoring("Score each line by itself.", "--per-line")] = False,
    label: Annotated[str | None, _scoring("The style to expect.", show_default="any")] = None,
    precision: Annotated[Literal["float32", "int8"], _scoring("int8 is faster.")] = "float32",
    encoding: Encoding = None,
    column: Column = None,
    header: Header = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Measure how well a model predicts a text. Lower is better.

    Example: textgen score checkpoints/names candidates.txt --per-line | sort -n
    """
    # Imported here to keep the other commands' start quick.
    from textgen.corpus.files import open_files
    from textgen.corpus.items import Reader

    loaded = load(model)
    scorer = loaded._scorer(label, precision)
    mode, separator = ("lines", None) if per_line else (loaded.mode, loaded._manifest.separator)
    reading = Reading(mode, separator, encoding, column, header=header)
    with ExitStack() as stack:
        reader = Reader(open_files([file], encoding, stack), reading)
        if per_line:
            return _show_each(reader, scorer, loaded.mode == "lines", json)
        result = total(_scores(reader, scorer))
    if json:
        terminal.json_result(**_fields(result))
    else:
        terminal.result(
            f"{result.nats_per_char:.4f} nats a character ({result.bits_per_char:.4f} bits, "
            f"perplexity {result.perplexity:,.2f}) over {result.characters:,} characters"
            + (f", {result.unknown:,} of them unknown" if result.unknown else "")
        )


def _scores(reader: "Reader", scorer: Scorer) -> Iterator[Score]:
    if reader.mode == "prose":
        for document in reader.documents():
            yield from scorer.prose(document.pieces)
    else:
        for items in reader.items():
            yield from scorer.items(items.texts, with_ends=True)


def _show_each(reader: "Reader", scorer: Scorer, with_ends: bool, json: bool) -> None:
    for texts, _ in reader.items():
        lines = [
            terminal.as_json(text=text, **_fields(each))
            if json
            else f"{each.nats_per_char:.4f}\t{text}"
            for text, each in zip(texts, scorer.items(texts, with_ends), strict=True)
        ]
        if lines:
            terminal.result("\n".join(lines))


def _fields(score: Score) -> dict[str, float]:
    return {key: getattr(score, key) for key in _KEYS}
