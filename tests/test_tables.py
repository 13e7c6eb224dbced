import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from textgen import TextgenError, TextgenWarning
from textgen.text import trim

from .helpers import PROSE, read, texts_of, write

TEXTS = ["Well, I never", 'He said "no"; twice', "Plain words"]
ROWS = '1,"Well, I never",a\n2,"He said ""no""; twice",b\n3,Plain words,a\n'
ROWS_WITH_TABS = "".join(f"{n}\t{text}\n" for n, text in enumerate(TEXTS))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv", "id,text,kind\n" + ROWS, {}),
        ("t.csv", "No.,Saying,Kind\n" + ROWS, {"column": "SAYING"}),
        ("t.csv", ROWS, {"column": "2"}),
        ("t.csv", "x,y,z\n" + ROWS, {"column": 2}),
        ("t.csv", "My sayings,,\n,,\nid,Text ,kind\n" + ROWS + "\n4\n,,\n", {}),
        ("t.csv", "My sayings\nExported by,me\n\nid,saying,kind\n" + ROWS, {"column": "saying"}),
        ("t.csv", ",text,kind\n" + ROWS, {}),
        ("t.txt", "id,text,kind\n" + ROWS, {}),
        ("t.CSV", 'id;saying\n1;Well, I never\n2;"He said ""no""; twice"\n3;Plain words', {}),
        ("t.csv", 'id,text\n1,"Well, I never"\n2,"He said \\"no\\"; twice"\n3,Plain words', {}),
        ("t.tsv", ROWS_WITH_TABS, {}),
        ("t.csv", "\n".join(["Quote", *TEXTS]), {}),
        ("t.csv", "\n".join(TEXTS), {}),
        ("t.csv", "\n".join(["Things", *TEXTS]), {"header": True}),
        ("t.jsonl", "\n".join(json.dumps({"n": 1, "said": text}) for text in TEXTS), {}),
        ("t.json", json.dumps([{"n": 1, "said": text} for text in TEXTS], indent=1), {}),
        ("t.json", json.dumps(TEXTS), {}),
        ("t.jsonl", "\n\n".join(map(json.dumps, TEXTS)), {}),
        ("t", "\n".join(json.dumps({"a": "b c", "T": t}) for t in [None, *TEXTS]), {"column": "t"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped 1 record")
def test_the_text_is_found(name, content, options):
    corpus = read(write(name, content), **options)
    assert (corpus.mode, texts_of(corpus)) == ("lines", TEXTS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab ,;\t"\n', max_size=12).map(lambda text: f"x{text}y"), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cells_come_back(cells, delimiter, quoting):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, quoting=quoting).writerows(
        [("id", "text"), *enumerate(cells)]
    )
    corpus = read(write("t.csv", table.getvalue()))
    assert corpus.items == len(cells)
    assert set(texts_of(corpus)) == set(map(trim, cells))
    assert corpus.mode == ("documents" if "\n" in "".join(cells) else "lines")


def test_a_quote_may_start_a_cell_of_a_tsv():
    assert texts_of(read(write("t.tsv", '1\t"No," he said\n2\tyes'))) == ['"No," he said', "yes"]


def test_no_header_keeps_the_first_row():
    assert texts_of(read(write("t.csv", "name\nword"), header=False)) == ["name", "word"]


def test_labels_come_from_their_column():
    corpus = read(
        write("t.csv", "id,saying,Kind\n" + ROWS.replace(",b", ", b ")), label_column="kind"
    )
    assert texts_of(corpus) == TEXTS
    ids = corpus.vocabulary.label_ids
    assert corpus.training["opener"].tolist() == [ids["a"], ids["b"], ids["a"]]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.csv", "question,answer\nWhy?,So\nWho?,Me", {}, "--column: 1 question, 2 answer"),
        (
            "t.csv",
            "id,text,kind\n" + ROWS,
            {"column": "txt"},
            "no column 'txt'.*1 id, 2 text, 3 kind",
        ),
        ("t.csv", ROWS, {"column": 0}, r'no column 0.*2 \("Well, I never"\)'),
        ("t.csv", 'id,text\n1,fine\n2,"open\n3,lost', {}, "line 3: a quoted cell is not closed"),
        ("t.csv", "id,text\n1,a\n2,b\n3,c,d", {}, "line 4: 3 cells where other rows have 2"),
        ("t.csv", "1,Hi\n" * 600 + "2,Hello, fox", {}, "line 601: 3 cells where other rows have 2"),
        ("t.json", '[\n"a",\n"b"\n"c"]', {}, "line 4: this is not JSON"),
        ("t.csv", "id,text,kind\n1,,a\n2,,b", {}, 'no text in column "text"'),
        ("t.jsonl", '{"text": "a"}\n\n{"text": "b"', {}, "line 3: this is not JSON"),
        ("t.jsonl", r'{"text": "\ud83d"}', {}, "half a character"),
    ],
)
def test_a_bad_table_is_explained(name, content, options, message):
    with pytest.raises(TextgenError, match=message):
        read(write(name, content), **options)


def test_records_without_a_text_are_counted():
    records = [{"text": "a"}, {"text": ["b"]}, {"other": 1}, {"text": "c"}]
    with pytest.warns(TextgenWarning, match="skipped 2 records"):
        assert texts_of(read(write("t.jsonl", "\n".join(map(json.dumps, records))))) == ["a", "c"]


def test_a_small_table_beside_a_book_leaves_it_a_book():
    files = write("shelf/book.txt", PROSE), write("shelf/about.csv", "id,title\n1,Macbeth")
    for corpus in read(*files), read("shelf"):
        assert corpus.mode == "prose"
        assert corpus.characters > len(PROSE)
