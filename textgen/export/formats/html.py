"""One page that holds the JavaScript module, and fetches nothing."""

import html
from pathlib import Path
from string import Template

from textgen.export.exported import Exported
from textgen.export.formats import js
from textgen.export.probe import Runner

TOLERANCE = js.TOLERANCE

_SCRIPT, _PAGE_STARTS = '<script type="module">', "// The page.\n"


def write(exported: Exported, path: Path) -> None:
    page = Template(js.web_file("page.html")).substitute(
        name=html.escape(exported.name),
        style=js.web_file("page.css"),
        script=js.module(exported) + _PAGE_STARTS + js.web_file("page.js"),
    )
    path.write_bytes(page.encode(errors="replace"))


def runner(path: Path) -> Runner:
    script = path.read_text(encoding="utf-8").partition(_SCRIPT)[2]
    return js.in_node(script.rpartition(_PAGE_STARTS)[0])


def usage(path: Path) -> str:
    return f"Open {path.resolve().as_uri()} in a browser."
