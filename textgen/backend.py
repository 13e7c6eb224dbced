"""Imports TensorFlow and Keras without their start-up noise. Other modules take them from here."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textgen.errors import TextgenError

__all__ = ["Tensor", "keras", "quietly", "tf"]

Tensor = Any  # TensorFlow ships no types


@contextmanager
def quietly() -> Iterator[None]:
    """Drop what native code writes to stderr; some of it heeds no log level."""
    sys.stderr.flush()
    kept = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
if "keras" not in sys.modules:
    os.environ["KERAS_BACKEND"] = "tensorflow"

try:
    with quietly():
        import keras
        import tensorflow as tf

        tf.config.list_physical_devices()  # looking for GPUs is noisy too
except ImportError as error:
    raise TextgenError(
        f"This needs TensorFlow, which cannot be imported ({error}). "
        "Install textgen again, with its dependencies."
    ) from error

if keras.backend.backend() != "tensorflow":
    raise TextgenError(
        f"Keras is running on {keras.backend.backend()}. Set KERAS_BACKEND=tensorflow for textgen."
    )
