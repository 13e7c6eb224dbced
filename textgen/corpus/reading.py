"""Reads UTF-8 prose."""

import os
import sys
from pathlib import Path

import numpy as np

from textgen.corpus.corpus import SPAN, Corpus, Spans
from textgen.errors import TextgenError, notify
from textgen.vocabulary import START_ID, Vocabulary

PASSAGE = 2048


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise TextgenError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise TextgenError(
            f"{path} is not UTF-8: see the byte at offset {error.start:,}."
        ) from None
    if not text.strip():
        raise TextgenError(f"{path} is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_corpus(path: str | os.PathLike[str]) -> Corpus:
    text = read_text(path)
    vocabulary = Vocabulary.from_text(text)
    ids = vocabulary.encode(text)
    spans = _passages(text)
    held = np.zeros(len(spans), bool)
    if count := min(16, len(spans) // 20):
        held[(np.arange(count) * 2 + 1) * len(spans) // (2 * count)] = True
    else:
        notify("The corpus is too small to hold a part out, so there is no held-out loss.")
    counts = np.bincount(ids, minlength=len(vocabulary))
    return Corpus(Path(path).stem, "prose", vocabulary, ids, counts, spans[~held], spans[held])


def _passages(text: str) -> Spans:
    """Cut where lines start, so that the start id comes to mean the start of a line."""
    size = min(PASSAGE, max(256, len(text) // 100))
    cuts = range(size, len(text) - size // 2, size)
    starts = [0, *(text.find("\n", cut, cut + size // 4) + 1 or cut for cut in cuts)]
    spans = np.zeros(len(starts), SPAN)
    spans["start"], spans["length"] = starts, np.diff([*starts, len(text)])
    spans["opener"] = START_ID
    return spans
