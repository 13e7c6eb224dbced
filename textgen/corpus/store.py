"""Texts to ids and spans in temporary files, in one pass.

The vocabulary is known only at the end. So characters and labels are numbered as they turn up, and
those codes become ids when they are read.
"""

import hashlib
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from textgen.corpus.corpus import SPAN, Spans, StoredIds, blocks
from textgen.corpus.items import Items
from textgen.errors import TextgenError
from textgen.text import item_keys
from textgen.vocabulary import END_ID, START_ID, Vocabulary, code_points
from textgen.weights import Ids

MAX_ALPHABET = 50_000
MAX_LABELS = 10_000

_END_POINT = sys.maxunicode + 1  # no character has it
_END_CODE = 1  # and 0 is for a character that has no code yet
_CHARACTERS_A_WRITE = 1 << 18


class Store:
    def __init__(self, with_ends: bool) -> None:
        self._with_ends = with_ends
        self._codes = np.zeros(_END_POINT + 1, np.uint16)  # by code point
        self._codes[_END_POINT] = _END_CODE
        self._characters: list[str] = []  # by code, from 2
        self._labels = {"": 0}
        self._counts = np.zeros(MAX_ALPHABET + 2, np.int64)  # by code
        self._digests = [hashlib.sha256() for _ in range(3)]
        self._waiting_texts: list[str] = []
        self._waiting_labels: list[int] = []
        self._waiting_size = self.size = self.count = 0
        with _explained():
            self._ids_file, self._spans_file = (tempfile.TemporaryFile() for _ in range(2))  # noqa: SIM115

    def close(self) -> None:
        """What has been mapped stays readable."""
        with _explained():
            self._ids_file.close()
            self._spans_file.close()

    def add(self, items: Items) -> None:
        texts, labels = items
        self._waiting_texts.extend(texts)
        self._waiting_labels.extend(
            [self._label_code(labels)] * len(texts)
            if isinstance(labels, str)
            else map(self._label_code, labels)
        )
        self._waiting_size += sum(map(len, texts))
        if self._waiting_size >= _CHARACTERS_A_WRITE:
            self.flush()

    def flush(self) -> None:
        texts, labels = self._waiting_texts, self._waiting_labels
        self._waiting_texts, self._waiting_labels, self._waiting_size = [], [], 0
        if not texts:
            return
        spans = np.zeros(len(texts), SPAN)
        spans["length"] = np.fromiter(map(len, texts), np.int32, len(texts)) + self._with_ends
        ends = spans["length"].cumsum(dtype=np.int64)
        spans["start"], spans["opener"] = self.size + ends - spans["length"], labels
        spans["key"] = item_keys(texts)

        text = ("\n" if self._with_ends else "").join([*texts, ""])
        points = code_points(text).astype(np.intp)
        if self._with_ends:
            points[ends - 1] = _END_POINT
        codes = self._encode(points)
        self._counts += np.bincount(codes, minlength=len(self._counts))
        parts = text.encode(), spans["length"].tobytes(), spans["opener"].tobytes()
        for digest, part in zip(self._digests, parts, strict=True):
            digest.update(part)
        with _explained():
            self._ids_file.write(codes.data)
            self._spans_file.write(spans.tobytes())
        self.size, self.count = self.size + len(codes), self.count + len(spans)

    def fingerprint(self) -> str:
        """Of the texts so far, their boundaries and their labels."""
        parts = [digest.hexdigest() for digest in self._digests] + list(self._labels)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def vocabulary(self) -> Vocabulary:
        return Vocabulary("".join(sorted(self._characters)), tuple(sorted(self._labels)[1:]))

    def counts(self, vocabulary: Vocabulary) -> NDArray[np.int64]:
        """Of each id so far."""
        ids = self._ids_by_code(vocabulary)
        return np.bincount(ids, self._counts[: len(ids)], len(vocabulary)).astype(np.int64)

    def ids(self, vocabulary: Vocabulary) -> StoredIds:
        return StoredIds(_mapped(self._ids_file, np.uint16), self._ids_by_code(vocabulary))

    def spans(self, vocabulary: Vocabulary) -> Spans:
        """Call it once: it turns the labels' codes into ids in place."""
        known = vocabulary.label_ids
        openers = np.array([known.get(label, START_ID) for label in self._labels], np.int32)
        spans = _mapped(self._spans_file, SPAN)
        for block in blocks(spans):
            block["opener"] = openers[block["opener"]]
        return spans

    def _ids_by_code(self, vocabulary: Vocabulary) -> Ids:
        return np.insert(vocabulary.encode("".join(self._characters)), 0, [END_ID, END_ID])

    def _encode(self, points: NDArray[np.intp]) -> NDArray[np.uint16]:
        codes = self._codes.take(points)
        if codes.all():
            return codes
        new = np.unique(points[codes == 0])
        if len(self._characters) + len(new) > MAX_ALPHABET:
            raise TextgenError(
                f"The corpus has over {MAX_ALPHABET:,} different characters, which is the limit."
            )
        self._codes[new] = 2 + len(self._characters) + np.arange(len(new))
        self._characters += map(chr, new)
        return self._codes.take(points)

    def _label_code(self, label: str) -> int:
        code = self._labels.setdefault(label, len(self._labels))
        if code > MAX_LABELS:
            raise TextgenError(
                f"The corpus has over {MAX_LABELS:,} different labels, which is the limit. "
                "A label should name a style that many items share."
            )
        return code


def _mapped(file: IO[bytes], dtype: Any) -> NDArray[Any]:
    with _explained():
        file.flush()
        return np.asarray(np.memmap(file, dtype, "r+"))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TextgenError(
            f"Cannot keep the corpus in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from None
