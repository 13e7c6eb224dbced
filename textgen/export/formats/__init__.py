"""One module for each `--format`; see `exporting.FormatModule`. web/ is JavaScript."""

FLOAT32_TOLERANCE, INT8_TOLERANCE = 1e-6, 0.005


class MissingRuntime(Exception):
    """The message says how to install it."""
