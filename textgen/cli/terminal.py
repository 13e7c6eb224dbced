"""Results go to stdout, everything else to stderr, and nobody's text acts on the terminal."""

import errno
import io
import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from textgen.errors import TextgenError, TextgenWarning
from textgen.wording import CONTROLS, printable

quiet = False


class OutputClosed(Exception):
    """Whoever was reading stdout, `head` for one, has had enough."""


@contextmanager
def opened() -> Iterator[None]:
    """Write UTF-8 whatever the locale, and show the library's notices as plain lines."""
    global quiet
    quiet = False
    for stream, errors in (sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", TextgenWarning)
        warnings.showwarning = lambda message, *_: say(f"Note: {message}")
        yield


def result(text: str, end: str = "\n") -> None:
    """A file or a pipe gets the text exactly; a terminal gets its control characters spelt out."""
    try:
        print(printable(text) if sys.stdout.isatty() else text, end=end, flush=True)
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # the second on Windows
            raise OutputClosed from None
        raise TextgenError(f"Cannot write the output: {error.strerror}.") from None


def json_result(**fields: object) -> None:
    result(as_json(**fields))


def as_json(**fields: object) -> str:
    text = json.dumps(fields, ensure_ascii=False)
    # JSON escapes only some of the controls by itself.
    return CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def table(rows: dict[str, str]) -> None:
    width = max(map(len, rows))
    result("\n".join(f"{name:<{width}}  {value}" for name, value in rows.items()))


def say(message: str) -> None:
    if not quiet:
        print(printable(message), file=sys.stderr, flush=True)


def error(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr, flush=True)
