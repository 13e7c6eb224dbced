import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument

from textgen.cli import options, terminal
from textgen.filenames import expanded
from textgen.generation.model import ExportFormat, load
from textgen.generation.settings import DEFAULT_TEMPERATURE

_export = options.group("The export")


def export(
    model: options.Model,
    out: Annotated[Path, Argument(metavar="OUT", help="The folder or file to write.")],
    format: Annotated[
        ExportFormat | None,
        _export("What to write.", show_default="by OUT's suffix, or else savedmodel"),
    ] = None,
    overwrite: Annotated[bool, _export("Replace an earlier export.", "--overwrite")] = False,
    length: options.Length = None,
    temperature: options.Temperature = DEFAULT_TEMPERATURE,
    top_k: options.TopK = 0,
    top_p: options.TopP = 1,
    min_p: options.MinP = 0,
    quiet: options.Quiet = False,
) -> None:
    """Export a model for TensorFlow, ONNX, LiteRT, a web page or JavaScript.

    Example: textgen export checkpoints/book book.html
    """
    # Imported here to keep the other commands' start quick.
    from textgen.cli.signals import leave_on_sigterm
    from textgen.export import exporting

    leave_on_sigterm()
    settings = options.settings_from(locals())
    done = exporting.export(load(model), expanded(out), format, overwrite, settings)
    size = f"{done.size / 1e6:,.1f} MB" if done.size >= 1e6 else f"{done.size / 1e3:.0f} kB"
    checked = ", and checked it against the model" if done.is_checked else ""
    if not terminal.quiet:
        terminal.result(f"Wrote {out} ({size}){checked}. To use it:\n")
        terminal.result(textwrap.indent(done.usage, "    "))
