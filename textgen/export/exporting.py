"""Writes a format, checks it in its runtime, and puts it in place."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast, get_args

from textgen.errors import OptionError, TextgenError, check_range, notify
from textgen.export import probe
from textgen.export.destination import staged
from textgen.export.exported import Exported
from textgen.export.formats import MissingRuntime
from textgen.generation.model import ExportFormat, TextModel
from textgen.generation.settings import Settings

_BY_SUFFIX: dict[str, ExportFormat] = {
    ".onnx": "onnx",
    ".tflite": "litert",
    ".html": "html",
    ".js": "js",
    ".mjs": "js",
}
_MOST_PARAMETERS = 250_000_000  # near the limits of protobuf, FlatBuffers and JavaScript's strings
_LONGEST = 2**31 - 1


class FormatModule(Protocol):
    """What each module in formats/ has."""

    TOLERANCE: float  # see probe.check

    def write(self, exported: Exported, path: Path) -> None: ...

    def runner(self, path: Path) -> probe.Runner:
        """Runs the export in its own runtime, or raises MissingRuntime."""

    def usage(self, path: Path) -> str: ...


class Export(NamedTuple):
    size: int  # bytes
    is_checked: bool
    usage: str


def export(
    model: TextModel, out: Path, format: ExportFormat | None, overwrite: bool, settings: Settings
) -> Export:
    name = format or _BY_SUFFIX.get(out.suffix.lower(), "savedmodel")
    if name not in get_args(ExportFormat):
        raise OptionError(
            f"The format must be one of {', '.join(get_args(ExportFormat))}, not {name!r}."
        )
    check_range("An export's length", settings.length, 1, _LONGEST)
    is_folder = name == "savedmodel"
    if not is_folder and model._manifest.shape.parameters > _MOST_PARAMETERS:
        raise TextgenError(
            f"One file holds {_MOST_PARAMETERS:,} parameters at most. Use --format savedmodel."
        )

    with staged(out, is_folder, overwrite) as path:
        writer = cast(FormatModule, import_module(f"textgen.export.formats.{name}"))
        writer.write(
            Exported(model._name, model._manifest, model._weights, model._filter, settings), path
        )
        try:
            probe.check(model, writer.runner(path), writer.TOLERANCE)
            is_checked = True
        except MissingRuntime as install:
            notify(f"The export is not checked, since its runtime is missing. {install}")
            is_checked = False
        size = sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
    return Export(size, is_checked, writer.usage(out))
