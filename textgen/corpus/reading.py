"""Paths and options to a `Corpus`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from textgen.checkpoint.manifest import Mode
from textgen.corpus.corpus import Corpus
from textgen.corpus.files import open_files
from textgen.corpus.held_out import hold_out, unseen_in
from textgen.corpus.items import Items, Reader
from textgen.corpus.options import Reading
from textgen.corpus.store import Store
from textgen.errors import TextgenError, notify
from textgen.filenames import PathLike
from textgen.text import passages
from textgen.vocabulary import Vocabulary
from textgen.wording import counted

_PASSAGE = 2048
_LABELLED_PASSAGE = 512  # a label is read once a passage, and is learnt no more often


def read_corpus(
    paths: Sequence[PathLike],
    reading: Reading,
    val: PathLike | None = None,
    base: Vocabulary | None = None,
) -> Corpus:
    """`val` is held out instead of a part of the corpus. The vocabulary extends `base`."""
    with ExitStack() as stack:
        reader = Reader(open_files(paths, reading.encoding, stack), reading)
        store = stack.enter_context(closing(Store(with_ends=reader.mode != "prose")))
        longest = _LABELLED_PASSAGE if reading.labelled else _PASSAGE
        passage = min(longest, max(128, reader.size_hint // 100))
        items = _fill(store, reader, passage)
        origin = _describe(paths, reader)
        _check_found(items, origin, reader, reading)

        vocabulary = store.vocabulary()
        if reading.labelled and not vocabulary.labels:
            raise TextgenError(f"The label column of {paths[0]} is empty.")
        if base is not None:
            vocabulary = _extended(base, vocabulary)
        counts, fingerprint, own_spans = store.counts(vocabulary), store.fingerprint(), store.count
        if val is not None:
            files = open_files([val], reading.encoding, stack)
            _fill(store, Reader(files, replace(reading, mode=reader.mode)), passage)
        spans, ids = store.spans(vocabulary), store.ids(vocabulary)

    if val is None:
        training, held_out = hold_out(spans)
        if not len(held_out):
            notify("The corpus is too small to hold a part out, so there is no held-out loss.")
    else:
        training = spans[:own_spans]
        held_out, repeats = unseen_in(training, spans[own_spans:])
        if not len(held_out):
            raise TextgenError(f"{val} holds nothing that is not trained on. Choose another --val.")
        if repeats:
            notify(f"Left {counted(repeats, 'item')} out of --val, for being in the corpus too.")
    name = reader.files[0].source.stem if len(reader.files) == 1 else _stem(paths[0])
    return Corpus(
        name=name,
        origin=origin,
        mode=_final_mode(reader, reading, vocabulary),
        separator=reader.separator,
        vocabulary=vocabulary,
        ids=ids,
        counts=counts,
        training=training,
        held_out=held_out,
        items=items,
        fingerprint=fingerprint,
        val_fingerprint=None if val is None else store.fingerprint(),
    )


def _fill(store: Store, reader: Reader, passage: int) -> int:
    """Returns the number of items, or of prose documents."""
    count = 0
    if reader.mode == "prose":
        for pieces, label in reader.documents():
            count += 1
            for texts in passages(pieces, passage):
                store.add(Items(texts, label))
    else:
        for items in reader.items():
            count += len(items.texts)
            store.add(items)
    store.flush()
    return count if store.size else 0


def _extended(base: Vocabulary, found: Vocabulary) -> Vocabulary:
    characters = "".join(dict.fromkeys(base.characters + found.characters))
    return Vocabulary(characters, tuple(dict.fromkeys(base.labels + found.labels)))


def _check_found(items: int, origin: str, reader: Reader, reading: Reading) -> None:
    if not items:
        raise TextgenError(f"There is no text in {origin}.")
    if reading.separator != reader.separator:
        notify("--separator is for cutting a text into documents. A table's delimiter is detected.")
    if reader.separator is not None and items == len(reader.files) == 1:
        raise TextgenError(f"--separator {reading.separator!r} does not divide {origin} anywhere.")


def _final_mode(reader: Reader, reading: Reading, vocabulary: Vocabulary) -> Mode:
    """Cells or files that all turn out to be single lines are a list."""
    guessed = reader.mode == "documents" and reading.mode == "auto" and reader.separator is None
    return "lines" if guessed and "\n" not in vocabulary.characters else reader.mode


def _describe(paths: Sequence[PathLike], reader: Reader) -> str:
    where = str(reader.files[0]) if len(reader.files) == 1 else counted(len(reader.files), "file")
    if len(paths) == 1 < len(reader.files):
        where += f" in {paths[0]}"
    return f"{reader.column} of {where}" if reader.column else where


def _stem(path: PathLike) -> str:
    return Path(path).resolve().name.lstrip(".").partition(".")[0] or "model"
