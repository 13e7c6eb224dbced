"""What the library raises and warns."""

import warnings
from collections.abc import Sequence


class TextgenError(Exception):
    """Something that the user can put right. The message names the cause and what to do."""


class OptionError(TextgenError, ValueError):
    """An option has a value that it cannot have."""


class ShortfallError(TextgenError):
    """The rules left fewer samples than were asked for. `found` holds those that passed."""

    found: Sequence[str] = ()


class TextgenWarning(UserWarning):
    """A notice: the work goes on, but the user should know."""


def notify(message: str) -> None:
    warnings.warn(message, TextgenWarning, stacklevel=3)


def check_range(name: str, value: float | None, low: float, high: float) -> None:
    """Refuse a value outside [low, high], and NaN. None means that the option was not given."""
    if value is not None and not low <= value <= high:
        raise OptionError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")
