"""python -m tools.fuzz corpus|tables|model [libFuzzer's flags]

Feeds a reader what the fuzzer makes up, for ten minutes, with 2 GB and 20 s an input. Anything
but a result or a TextgenError stops it, and leaves the input in the working folder.
"""

import gzip
import json
import shutil
import sys
import tempfile
import warnings
from contextlib import redirect_stdout, suppress
from functools import reduce
from io import StringIO
from operator import getitem
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["textgen"]):
    import textgen
    from textgen.checkpoint import manifest
    from textgen.cli.info import info
    from textgen.corpus.options import Reading
    from textgen.corpus.reading import read_corpus
    from textgen.training.planning.budget import Budget
    from textgen.training.planning.overrides import Overrides
    from textgen.training.state.resuming import SavedRun

MODELS = Path(__file__).parents[1] / "tests" / "released" / "format-1"
CAPS = ["-max_total_time=600", "-rss_limit_mb=2000", "-timeout=20", "-max_len=3000"]

TEXT = "*** START OF THE PROJECT GUTENBERG EBOOK X ***\nANN: Café, où?\r\n\n%\n  Да, 猫。\nBob\n"
TABLES = [
    'Title\n\nid,text,kind\n1,"a, ""b""\nc",x\n2,d e,y\n',
    "sep=;\nname;n\nAnn;1\nBob;2\n",
    "1\tsome words\n2\tand more\n",
    '{"text": "a\\u00e9", "kind": 1}\n{"text": null}\n["b", 2]\n',
    '[{"text": "a b", "kind": "x"}, "c"]',
]
VALUES = [None, True, 0, -1, 1, 7, 10**9, 10**400, 0.0, -1.5, 1e308, float("nan"), float("inf")]
VALUES += ["", "a", "aa", "\ud800", "lines", "prose", "documents", [], [1], ["a", "a"], {}]


def corpus(data, folder):
    """The first two bytes choose the options."""
    mode = ["auto", "prose", "lines", "documents"][data[0] % 4]
    separator = [None, None, "%", r"\n\n"][data[0] // 4 % 4]
    encoding = [None, None, None, None, "cp1252", "utf-16", "shift-jis", "utf-8"][data[1] % 8]
    parts = data[2:].split(b"<file>")[:4]
    for number, part in enumerate(parts):
        (folder / f"{number}.txt").write_bytes(part)
    reading = Reading(mode, separator, encoding, label_by_file=data[1] > 200)
    check(read_corpus([folder if parts[1:] else folder / "0.txt"], reading))


def tables(data, folder):
    file = folder / f"t.{['csv', 'tsv', 'jsonl', 'json', 'txt'][data[0] % 5]}"
    file.write_bytes(data[2:])
    column, label = [None, None, "text", 2][data[1] % 4], [None, None, "kind", 1][data[1] // 4 % 4]
    header = [None, None, True, False][data[1] // 16 % 4]
    check(read_corpus([file], Reading(column=column, label_column=label, header=header)))


def check(found):
    assert found.training_size > 0
    assert all(found.vocabulary.decode(found.ids_of(span)) for span in found.training)


def model(data, folder):
    """Changes a sound folder, and mends its checksums so that the change is met further in."""
    choose = atheris.FuzzedDataProvider(data)
    kind = choose.PickValueInList(["prose", "lines", "documents", "interrupted"])
    shutil.copytree(MODELS / kind, folder, dirs_exist_ok=True)
    content = json.loads((folder / "model.json").read_bytes())
    del content["checksum"]
    target = choose.PickValueInList(["fields", "fields", "metrics.jsonl", "model.json", "arrays"])
    if target == "arrays":
        role = choose.PickValueInList([*content["files"]])
        changed = spliced((folder / content["files"][role]).read_bytes(), choose)
        content["files"][role] = f"{role}-{manifest.digest(changed)}.safetensors"
        (folder / content["files"][role]).write_bytes(changed)
    for _ in range(choose.ConsumeIntInRange(1, 3) if target == "fields" else 0):
        *path, key = choose.PickValueInList([*places(content)])
        reduce(getitem, path, content)[key] = json.loads(json.dumps(choose.PickValueInList(VALUES)))
    content["checksum"] = manifest._checksum(content)
    (folder / "model.json").write_text(json.dumps(content))
    if "." in target:
        (folder / target).write_bytes(spliced((folder / target).read_bytes(), choose))

    with suppress(textgen.TextgenError), redirect_stdout(StringIO()) as shown:
        info(folder)
        info(folder, json=True)
        shown.getvalue().encode()
    with suppress(textgen.TextgenError):
        run = SavedRun.read(folder)
        for budget in Budget(), Budget(seconds=5.0):
            run.plan(budget, Overrides()).spent(run.progress.steps, run.progress.seconds)
    loaded = textgen.load(folder)
    loaded.score("Ann, and Bob")
    "".join(loaded.generate_many(count=2, length=8, seed=1)).encode()
    if loaded.mode == "prose":  # items would be searched for seconds
        loaded.generate(length=50, novel=True, seed=1)


def places(content):
    for key, value in content.items() if isinstance(content, dict) else enumerate(content):
        yield (key,)
        if isinstance(value, dict | list):
            yield from ((key, *place) for place in places(value))


def spliced(data, choose):
    at, cut = choose.ConsumeIntInRange(0, len(data)), choose.ConsumeIntInRange(0, 8)
    new = choose.ConsumeBytes(cut if choose.ConsumeBool() else 200)
    return data[:at] + new + data[at + cut :]


SEEDS = {
    corpus: [
        *(TEXT.encode(name, "ignore") * 3 for name in ("utf-8", "utf-16", "cp1252", "cp932")),
        gzip.compress(TEXT.encode()),
        b"a\nb<file>c d\n\ne<file>f",
    ],
    tables: [table.encode() for table in TABLES],
    model: [bytes(range(n, 250, 7)) for n in range(20)],
}


def fuzz(reader, flags):
    def try_one(data):
        with tempfile.TemporaryDirectory() as folder, suppress(textgen.TextgenError):
            reader(data.ljust(2), Path(folder))

    warnings.simplefilter("ignore")
    seeds = Path(tempfile.mkdtemp(prefix="textgen-fuzz-"))
    for number, seed in enumerate(SEEDS[reader]):
        for first in range(5):
            (seeds / f"{number}-{first}").write_bytes(bytes([first, 0]) + seed)
    atheris.Setup([sys.argv[0], *CAPS, *flags, str(seeds)], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    readers = {reader.__name__: reader for reader in SEEDS}
    if not sys.argv[1:] or sys.argv[1] not in readers:
        sys.exit(__doc__)
    fuzz(readers[sys.argv[1]], sys.argv[2:])
