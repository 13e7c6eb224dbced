"""Train a small GRU on any text, and write more of the same.

import textgen

model = textgen.train("book.txt", out="checkpoints/book", time="1m")
print(model.generate("Once upon a time"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textgen.errors import ShortfallError, TextgenError, TextgenWarning
from textgen.generation.model import TextModel, load
from textgen.generation.scoring import Score
from textgen.generation.session import Session
from textgen.vocabulary import Vocabulary

if TYPE_CHECKING:
    from textgen.export.graph.one_step import OneStep
    from textgen.training.network.model import MyModel
    from textgen.training.train import train

__version__ = "0.1.0"

__all__ = [
    "MyModel",
    "OneStep",
    "Score",
    "Session",
    "ShortfallError",
    "TextModel",
    "TextgenError",
    "TextgenWarning",
    "Vocabulary",
    "load",
    "train",
]

# Imported on first use, so that a program that only generates starts at once.
_LAZY = {
    "train": "textgen.training.train",
    "MyModel": "textgen.training.network.model",
    "OneStep": "textgen.export.graph.one_step",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'textgen' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
