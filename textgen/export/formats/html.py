"""One page that holds the JavaScript module, and fetches nothing."""

import html
from pathlib import Path
from string import Template

from textgen.export.formats import js
from textgen.export.probe import Reader
from textgen.export.source import Source

TOLERANCE = js.TOLERANCE

_SCRIPT, _PAGE_STARTS = '<script type="module">', "// The page.\n"


def write(source: Source, path: Path) -> None:
    page = Template(js.web_file("page.html")).substitute(
        name=html.escape(source.name),
        style=js.web_file("page.css"),
        script=js.module(source) + _PAGE_STARTS + js.web_file("page.js"),
    )
    path.write_bytes(page.encode(errors="replace"))


def reader(path: Path) -> Reader:
    script = path.read_text(encoding="utf-8").partition(_SCRIPT)[2]
    return js.in_node(script.rpartition(_PAGE_STARTS)[0])


def usage(path: Path) -> str:
    return f"Open {path.resolve().as_uri()} in a browser."
