"""The same text reads the same, however it was saved."""

import gzip
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgen import TextgenError, TextgenWarning
from textgen.text import normalize, normalized, passages, split, trim, trimmed

from .helpers import PROSE, read, texts_of, write

TRICKY = st.lists(st.text("ae \n\r\t\ufeff\u0301\u0323\u1100\u1161\u11a8é%", max_size=6))
TEXT = "Où est le café ?\n\n  Il pleut à Noël, déjà,\n한글 😀 et voilà."

RUSSIAN = "Утром мы пошли на рынок и купили свежего хлеба, а вечером долго читали книгу."
CHINESE = "今天早上我们一起去市场买了很多水果，晚上在家里看书。"
LEGACY = [
    ("cp1252", "Bélanger\nBoucher\nCôté\nDupont\nÉmile\nLefèvre\nLévêque\nMartin\nMaçon\nRoux"),
    ("cp1252", "Abbà\nAirò\nBianchi\nCantù\nEsposito\nLaganà\nLèmmi\nRossi\nSpanò\nTamàro"),
    ("cp1252", "Álvarez\nGarcía\nIbáñez\nLópez\nMuñoz\nNúñez\nPeña\nPérez\nRuiz\nSánchez"),
    ("cp1252", "Bodø\nFørde\nOslo\nTromsø\nÅlesund\nStjørdal"),
    ("cp1252", "It’s “only” £5 — or so they said, and we believed them."),
    ("cp1250", "Łukasz\nMałgorzata\nPaweł\nŻaneta\nKamiński\nDąbrowski"),
    ("cp1250", "Dvořák\nČerný\nNovák\nProcházka\nŠťastný\nRůžička\nNěmec"),
    ("cp1254", "Çağla\nŞule\nİpek\nGülşen\nAyşe\nIşık"),
    ("cp1253", "Το πρωί πήγαμε στην αγορά και αγοράσαμε φρέσκο ψωμί."),
    ("cp1251", RUSSIAN),
    ("koi8-r", RUSSIAN),
    ("utf-16-le", RUSSIAN),
    ("utf-16-be", "Anna\nBob\nZoë\nCarl\nDora"),
    ("gbk", CHINESE),
    ("big5", "今天早上我們一起去市場買了很多水果，晚上在家裡看書。"),
    ("cp932", "今朝は市場へ行って、新しいパンを買いました。夜は本を読みます。"),
    ("iso2022_jp", "今朝は市場へ行って、新しいパンを買いました。"),
    ("cp949", "오늘 아침에 우리는 시장에 가서 과일을 많이 샀습니다."),
]


@given(TRICKY)
def test_where_the_pieces_are_cut_changes_nothing(pieces):
    whole = "".join(pieces)
    assert "".join(normalized(pieces)) == normalize(whole)
    assert "".join(trimmed(pieces)) == trim(whole)
    for separator in re.compile("\n"), re.compile("\n%(?=\n)"):
        parts = [part for batch in split(pieces, separator) for part in batch]
        assert parts == separator.split(whole)
    cut, uncut = ([p for batch in passages(x, 4) for p in batch] for x in (pieces, [whole]))
    assert cut == uncut
    assert "".join(cut) == whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(
    ("newline", "form", "end"), [("\r\n", "NFD", "\n"), ("\r", "NFC", "\n \n\x1a")]
)
def test_the_fingerprint_is_of_the_text(encoding, newline, form, end):
    saved = unicodedata.normalize(form, TEXT + end).replace("\n", newline).encode(encoding)
    plain = read(write("plain.txt", TEXT))
    assert texts_of(plain) == [TEXT]
    for file in write("saved.txt", saved), write("saved.txt.gz", gzip.compress(saved)):
        assert read(file).fingerprint == plain.fingerprint
    assert read(write("other.txt", TEXT.replace("é", "e"))).fingerprint != plain.fingerprint


@pytest.mark.filterwarnings("ignore:Read")
@pytest.mark.parametrize(("encoding", "text"), LEGACY, ids=[name for name, _ in LEGACY])
def test_legacy_encodings_are_detected(encoding, text):
    assert texts_of(read(write("old.txt", text.encode(encoding)), mode="prose")) == [text]


def test_a_guess_is_made_from_the_whole_file_and_shown():
    file = write("long.txt", (PROSE * 40 + "\nHer fiancé had a café.").encode("cp1252"))
    with pytest.warns(TextgenWarning, match="as cp1252, which gives fiancé"):
        assert "é" in read(file).vocabulary.characters


def test_each_file_of_a_folder_has_its_own_encoding():
    for name, text in ("cp1251", RUSSIAN), ("gbk", CHINESE), ("utf-8", "café"):
        write(f"mixed/{name}.txt", text.encode(name))
    with pytest.warns(TextgenWarning, match="Read mixed"):
        assert texts_of(read("mixed")) == [RUSSIAN, CHINESE, "café"]


def test_a_doubtful_encoding_must_be_named():
    file = write("noise.txt", bytes(160 + n * n * 37 % 95 for n in range(500)) + b"\xe9")
    with pytest.raises(TextgenError, match=r"in doubt.*--encoding"):
        read(file)
    assert "".join(texts_of(read(file, encoding="latin-1"))) == file.read_text("latin-1")


@pytest.mark.parametrize("text", ["Un café, déjà. ", CHINESE, RUSSIAN * 9000], ids=len)
def test_a_bad_byte_in_utf8_is_named_with_its_offset(text):
    good = text.encode()
    with pytest.raises(TextgenError, match=rf"UTF-8.*0xE9\) at offset {len(good)}\."):
        read(write("bad.txt", good + b"\xe9 " + good[:4].decode(errors="ignore").encode()))


def test_gutenberg_s_header_and_licence_are_left_out():
    book = (
        "The Project Gutenberg eBook of A\n\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\n\n{}\n"
        "End of Project Gutenberg's A\n*** END OF THE PROJECT GUTENBERG EBOOK A ***\nTerms.\n"
        "Hear about new eBooks.\n"
    )
    file = write("books.txt", book.format("One.") + book.format("Two.") + "Mine.")
    with pytest.warns(TextgenWarning, match="Project Gutenberg's header"):
        assert "".join(texts_of(read(file, mode="prose"))).split() == ["One.", "Two.", "Mine."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF-1.7\n1 0 obj", "is a PDF.*pdftotext"),
        ("a", b"PK\x03\x04....word/document.xml", "Word document.*plain text"),
        ("a.xlsx", b"PK\x03\x04....", "spreadsheet.*CSV"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "spreadsheet.*CSV"),
        ("a.rtf", rb"{\rtf1\ansi Hello}", "RTF"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.gz", gzip.compress(PROSE.encode())[:-99], "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(name, content, message):
    with pytest.raises(TextgenError, match=message):
        read(write(name, content))
