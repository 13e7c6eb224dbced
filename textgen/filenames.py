"""Paths as users give them."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """With ~ as the home folder. `Path.expanduser` would raise on a file named ~notes.txt."""
    return Path(os.path.expanduser(path))
