"""Says how a corpus was read."""

import textwrap

import numpy as np

from textgen.cli import terminal
from textgen.corpus.corpus import Corpus
from textgen.vocabulary import FIRST_LABEL_ID
from textgen.wording import counted, listed, shortened


def describe_corpus(corpus: Corpus) -> str:
    form = {
        "prose": "prose",
        "lines": f"a list of {counted(corpus.items, 'item')}",
        "documents": counted(corpus.items, "document"),
    }[corpus.mode]
    alphabet, labels = corpus.vocabulary.characters, corpus.vocabulary.labels
    held = int(corpus.held_out["length"].sum())
    return (
        f"Read {corpus.origin} as {form}: {counted(corpus.characters, 'character')}, "
        + f"{len(alphabet):,} distinct"
        + (f", {held:,} held out." if held else ".")
        + (f"\n{counted(len(labels), 'label')}: {listed(labels, 8)}." if labels else "")
    )


def show_corpus(corpus: Corpus, json: bool) -> None:
    if json:
        return terminal.json_result(
            mode=corpus.mode,
            characters=corpus.characters,
            items=corpus.items,
            vocabulary_size=len(corpus.vocabulary),
            labels=corpus.vocabulary.labels,
            fingerprint=corpus.fingerprint,
        )
    terminal.result(describe_corpus(corpus) + "\n")
    count = min(len(corpus.training), 8 if corpus.mode == "lines" else 3)
    for span in corpus.training[np.linspace(0, len(corpus.training) - 1, count, dtype=int)]:
        text = corpus.vocabulary.decode(corpus.ids_of(span)[:1000])
        number = span["opener"] - FIRST_LABEL_ID
        label = f"[{corpus.vocabulary.labels[number]}] " if number >= 0 else ""
        if corpus.mode == "lines":
            terminal.result(f"  | {label}{shortened(text, 70)}")
        else:
            terminal.result(quoted(label + shortened(text, 240)) + "\n")


def quoted(text: str) -> str:
    return textwrap.indent(text.strip("\n"), "  | ", lambda _: True)
