"""What the library raises and warns, and how it checks a number."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np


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


def check_range(name: str, value: object, low: float, high: float) -> None:
    """Refuse all but a number in [low, high], and a whole one if `high` is an int. None passes."""
    if value is None:
        return
    kind, number = ("whole number", Integral) if isinstance(high, int) else ("number", Real)
    if not isinstance(value, number):
        raise OptionError(f"{name} must be a {kind}, not {value!r}.")
    if not low <= plain(value) <= high:
        bounds = (f"{bound:,}".removesuffix(".0") for bound in (low, high))
        raise OptionError(f"{name} must be from {' to '.join(bounds)}, not {value:,}.")


def plain(value: Any) -> Any:
    """A NumPy number as Python's own, which JSON can hold."""
    return value.item() if isinstance(value, np.generic) else value
