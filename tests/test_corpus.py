"""Forms of corpus: prose, lists, documents and folders; the held-out part; the limits."""

import inspect
import io
import marshal
import sys
import textwrap
from itertools import pairwise

import pytest

from textgen import TextgenError, TextgenWarning
from textgen.vocabulary import END_ID

from .helpers import NAMES, PROSE, read, texts_of, write

WORDS = PROSE.split()
PHRASES = [" ".join(w.strip(".,;:!?-") for w in WORDS[n : n + 3 + n % 7]) for n in range(0, 900, 9)]
POEM = "  The rain is on the roof tonight\nand no one is about\n\nThe lamp is low, number {}"

LISTS = {
    "names": "\n".join(NAMES[:300]),
    "three items": "Ann\nBob\nCy",
    "double-spaced": "\n\n".join(NAMES[:300]),
    "grouped": "\n\n".join("\n".join(NAMES[n : n + 9]) for n in range(0, 300, 9)),
    "titles": "\n".join(phrase.title() for phrase in PHRASES),
    "sentences": "\n".join(f"{a}, and {b}." for a, b in pairwise(PHRASES)),
    "surname first": "\n".join(f"{a}, {b}" for a, b in zip(NAMES[:99], NAMES[99:], strict=False)),
    "links": "\n".join(f"https://example.org/{name}" for name in NAMES[:99]),
    "Chinese": "\n".join(a + b for a in "王李张刘陈" for b in ["伟", "芳", "秀英", "建国"]),
}
NOT_LISTS = {
    "play": PROSE,
    "play without blank lines": PROSE.replace("\n\n", "\n"),
    "chat": "\n".join(f"{NAMES[n % 3]}: {phrase}" for n, phrase in enumerate(PHRASES)),
    "timed chat": "\n".join(f"[12:{n % 60:02}] <{NAMES[n]}> {p}" for n, p in enumerate(PHRASES)),
    "wrapped": textwrap.fill(" ".join(WORDS), 70),
    "wrapped narrowly": textwrap.fill(" ".join(WORDS), 40),
    "a paragraph a line": "\n".join(" ".join(WORDS[n : n + n % 170]) for n in range(0, 6000, 99)),
    "stanzas": "\n\n".join("\n".join(PHRASES[n : n + 4]) for n in range(0, 96, 4)),
    "code": inspect.getsource(textwrap),
    "one line": "Hello",
}


@pytest.mark.parametrize("name", [*LISTS, *NOT_LISTS])
def test_a_list_is_recognised(name):
    file = write("corpus.txt", (LISTS | NOT_LISTS)[name])
    assert read(file).mode == ("lines" if name in LISTS else "prose")
    assert read(file, mode="lines").mode == "lines"


def test_a_list_s_items_are_trimmed_and_ended():
    corpus = read(write("list.txt", "name\n\n  Ann Lee \t\n \n<end>\n"))
    assert texts_of(corpus) == ["name", "Ann Lee", "<end>"]
    ends = [(corpus.ids_of(span) == END_ID).nonzero()[0].tolist() for span in corpus.training]
    assert (ends, corpus.items, corpus.characters) == ([[4], [7], [5]], 3, 19)


def test_a_folder_of_short_files_is_documents():
    for number, name in enumerate(["a.txt", "b/1.md", "b/2", "c.txt"]):
        write(f"poems/{name}", f"\n{POEM.format(number)}\n\n")
    write("poems/.notes", "no"), write("poems/.git/HEAD", "no"), write("poems/z.png", b"\x89PNG")
    with pytest.warns(TextgenWarning, match="2 hidden files and 1 binary file"):
        corpus = read("poems")
    assert (corpus.mode, corpus.name) == ("documents", "poems")
    assert texts_of(corpus) == [POEM.format(number) for number in range(4)]


def test_a_folder_of_lists_is_a_list_and_can_be_labelled():
    write("names/late.txt", "\n".join(NAMES[-9:])), write("names/early.txt", "\n".join(NAMES[:5]))
    corpus = read("names", label_by_file=True)
    assert (corpus.mode, corpus.vocabulary.labels) == ("lines", ("early", "late"))
    assert corpus.label_counts == (5, 9)


def test_one_document_does_not_run_on_into_the_next():
    corpus = read(write("a.txt", PROSE + "<"), write("b.txt", ">" + PROSE[::-1]))
    texts = texts_of(corpus)
    assert (corpus.mode, "".join(texts)) == ("prose", f"{PROSE}<>{PROSE[::-1]}")
    assert not any("<>" in text for text in texts)


@pytest.mark.parametrize(
    ("separator", "between"),
    [("%", "\n%\n"), ("-", "\n\n - \n\n"), ("<|end|>", "<|end|>"), (r"\n\n\n", "\n\n \n")],
)
def test_a_separator_cuts_documents(separator, between):
    poems = [POEM.format(f"{n} - 5%") for n in range(3)]
    corpus = read(write("poems.txt", between.join([*poems, ""])), separator=separator)
    assert (corpus.mode, texts_of(corpus)) == ("documents", poems)


def test_a_separator_that_is_not_there_is_an_error(book):
    with pytest.raises(TextgenError, match="does not divide"):
        read(book, separator="%%")


def test_stdin_is_read_as_a_file_is(book, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PROSE.encode("utf-16"))))
    assert read("-").fingerprint == read(book).fingerprint


def test_held_out_items_come_from_all_over_and_are_never_trained_on():
    lines = sorted(NAMES + NAMES[::2] + [name.upper() for name in NAMES[::3]], key=str.lower)
    corpus = read(write("list.txt", "\n".join(lines)))
    held, trained = (texts_of(corpus, spans) for spans in (corpus.held_out, corpus.training))
    held_names = {name.lower() for name in held}
    assert len(held) == len(held_names) == pytest.approx(len(NAMES) / 20, rel=0.2)
    assert trained == [line for line in lines if line.lower() not in held_names]
    assert len({name[0] for name in held_names}) > 18


def test_the_held_out_part_is_capped():
    corpus = read(write("list.txt", "\n".join(f"{a} {b}" for a in NAMES for b in NAMES[:60])))
    assert 32_768 <= corpus.held_out["length"].sum() < 32_800
    assert len(corpus.training) + len(corpus.held_out) == corpus.items


def test_val_leaves_out_what_is_trained_on():
    with pytest.warns(TextgenWarning, match="Left 1 item out"):
        corpus = read(write("a.txt", "Ann\nBob\nNan"), val=write("b.txt", "Bob\nBonn"))
    assert texts_of(corpus, corpus.training) == ["Ann", "Bob", "Nan"]
    assert texts_of(corpus, corpus.held_out) == ["Bonn"]


@pytest.mark.parametrize(
    ("content", "options", "limit"),
    [
        (lambda: "a" * 1_000_001 + "\nb", {"mode": "lines"}, "item of over 1,000,000"),
        (lambda: "".join(map(chr, range(0x30000, 0x3D000))), {}, "50,000 different characters"),
        (lambda: "\n".join(f"a,{n}" for n in range(10_001)), {"label_column": 2}, "10,000 diff"),
    ],
)
def test_a_limit_is_named(content, options, limit):
    with pytest.raises(TextgenError, match=limit):
        read(write("corpus.txt", content()), **options)


@pytest.mark.parametrize(
    ("name", "text"), [("~notes.txt", "Plain words"), ("es.txt", "a" * 256 + "gustar mucho")]
)
def test_an_unlucky_file_is_read(name, text):
    assert "".join(texts_of(read(write(name, text)))) == text


def test_compiled_python_is_not_taken_for_utf16():
    write("package/a.py", "import b")
    for length in range(30, 90):
        code = compile("", "x" * length, "exec")
        write(f"package/{length}.pyc", b"\xa7\r\r\n" + bytes(12) + marshal.dumps(code))
    with pytest.warns(match="60 binary files"):
        assert texts_of(read("package")) == ["import b"]


def test_unmarked_utf16_may_hold_a_replacement_character():
    text = "Plain words, and one \ufffd among them all"
    assert texts_of(read(write("a.txt", text.encode("utf-16-le")))) == [text]


def test_an_encoding_with_a_mark_does_not_make_binary_files_text():
    write("folder/a.txt", "Plain words")
    write("folder/b.bin", bytes(range(256)))
    with pytest.warns(match="1 binary file"):
        assert texts_of(read("folder", encoding="utf-8-sig")) == ["Plain words"]
