"""How long to train."""

import math
import re
from dataclasses import dataclass

from textgen.errors import OptionError, check_range

DEFAULT_SECONDS = 60.0

_PART = re.compile(r"(\d+\.?\d*|\.\d+) *([a-z]*) *")
_UNITS = {
    name: seconds
    for names, seconds in [
        (",s,sec,secs,second,seconds", 1),
        ("m,min,mins,minute,minutes", 60),
        ("h,hr,hrs,hour,hours", 3600),
        ("d,day,days", 86_400),
    ]
    for name in names.split(",")
}


@dataclass(frozen=True)
class Budget:
    """At most one of these is set."""

    seconds: float | None = None
    steps: int | None = None
    epochs: int | None = None

    @classmethod
    def from_options(
        cls, time: str | float | None, steps: int | None, epochs: int | None
    ) -> "Budget":
        if sum(option is not None for option in (time, steps, epochs)) > 1:
            raise OptionError("Give only one of --time, --steps and --epochs.")
        check_range("--steps", steps, 1, 10**9)
        check_range("--epochs", epochs, 1, 10**6)
        return cls(None if time is None else parse_duration(time), steps, epochs)


def parse_duration(time: str | float) -> float:
    """Seconds from 90, "90s", "5m" or "1h30m"."""
    text = str(time).strip().lower()
    parts = _PART.findall(text)
    readable = not _PART.sub("", text) and all(unit in _UNITS for _, unit in parts)
    has_bare_number = len(parts) > 1 and any(not unit for _, unit in parts)  # what is "1h30"?
    if readable and not has_bare_number:
        seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
        if 0 < seconds < math.inf:
            return seconds
    raise OptionError(f"--time must be a duration such as 90s, 5m or 2h, not {time!r}.")
