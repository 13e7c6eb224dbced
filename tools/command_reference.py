"""Prints docs/commands.md, from what `--help` shows."""

import inspect
from itertools import groupby

import typer

from textgen.cli import app

INTRODUCTION = """# Commands

<!-- Made from --help. To refresh it: python -m tools.command_reference > docs/commands.md -->

Results go to stdout, in UTF-8; progress, notices and errors go to stderr. `NO_COLOR` is honoured.
`textgen --install-completion` sets up your shell's completion.

| Exit status | Means |
|---|---|
| 0 | Done |
| 1 | It could not be done, or only in part |
| 2 | Wrong usage |
| 130, 143 | Interrupted by Ctrl-C, or by SIGTERM |

| With `--json` | Prints | Keys |
|---|---|---|
| `train` | one object at the end | `model`, `steps`, `seconds`, `val_nats_per_char` |
| `train --dry-run` | one object | `mode`, `characters`, `items`, `vocabulary_size`, `labels`, \
`fingerprint` |
| `generate` | one object a sample | `text`, `finish_reason` |
| `score` | one object, or one a line | `nats_per_char`, `bits_per_char`, `perplexity`, \
`characters`, `unknown`; with `--per-line`, `text` |
| `info` | one object | `format_version`, `mode`, `units`, `layers`, `embedding_dim`, \
`parameters`, `vocabulary_size`, `labels`, `steps`, `seconds`, `val_nats_per_char` |
"""


def page():
    root = typer.main.get_command(app)
    return "\n".join([INTRODUCTION, *(section(*named) for named in root.commands.items())])


def section(name, command):
    summary, _, example = inspect.cleandoc(command.help).partition("\n\nExample: ")
    lines = [f"## {name}", "", summary, "", "```sh", example, "```", ""]
    lines += ["| Argument or option | Meaning | Default |", "|---|---|---|"]
    for title, parameters in groupby(command.params, lambda parameter: parameter.rich_help_panel):
        lines += [f"| **{title}** | | |"] if title else []
        lines += map(row, parameters)
    return "\n".join(lines) + "\n"


def row(parameter):
    if parameter.param_type_name == "argument":
        usage = parameter.metavar
    else:
        usage = ", ".join(parameter.opts + parameter.secondary_opts)
        usage += "" if parameter.is_flag else f" {parameter.display_type_rich(ctx=None)}"
    default = parameter.default if parameter.show_default is True else parameter.show_default
    cells = f"`{usage}`", parameter.help, "" if default is None or default is False else default
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(page(), end="")
