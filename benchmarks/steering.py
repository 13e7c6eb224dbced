"""What the sampling rules cost and do, and whether a long use slows down"""

import resource
import subprocess
import sys

import textgen
from benchmarks.common import DATA, TEXTGEN, print_table, scratch, seconds, side_by_side

RULES = {
    "no rule": {},
    "top-k 10": {"top_k": 10},
    "top-p 0.9": {"top_p": 0.9},
    "min-p 0.05": {"min_p": 0.05},
    "repeat penalty 2": {"repeat_penalty": 2},
    "three stops": {"stop": ["<a>", "<b>", "THE END"]},
    "novel": {"novel": True},
}


def run(corpora):
    names = next((corpus for corpus in corpora if corpus.name == "names.txt"), DATA / "names.txt")
    with scratch() as folder:
        model = textgen.train(corpora[0], folder / "prose", units=512, time=30, seed=1)
        textgen.train(names, folder / "names", seed=1)
        for part in costs, repeats, long_use:
            part(model)
            print()
        whole_processes(folder)


def costs(model):
    def rate(options):
        return lambda: 50_000 / seconds(model.generate, length=50_000, **options)

    rates = side_by_side({name: rate(options) for name, options in RULES.items()}, rounds=9)
    rows = [[name, f"{x:,.0f}", f"{x / rates['no rule']:.0%}"] for name, x in rates.items()]
    print_table(["512 units", "characters a second", "of the plain rate"], rows)


def repeats(model):
    def repeated(penalty):
        options = {"length": 5000, "temperature": 0.2, "repeat_penalty": penalty, "seed": 1}
        texts = model.generate_many(count=20, **options)
        distinct = sum(len({text[n : n + 20] for n in range(4981)}) for text in texts)
        return f"{1 - distinct / (20 * 4981):.2%}"

    header = ["repeat penalty", "20-character spans that repeat, in 5,000 at temperature 0.2"]
    print_table(header, [[str(penalty), repeated(penalty)] for penalty in (0, 0.5, 1, 2)])


def long_use(model):
    session, rows = model.session(), []

    def calls():
        for _ in range(10_000):
            session.feed("a")
            session.generate(length=1)

    for tenth in range(10):
        taken = seconds(calls)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e3
        )
        rows.append([f"{10_000 * (tenth + 1):,}", f"{taken * 100:.0f}", f"{peak:.0f}"])
    print_table(
        ["turns of a session", "microseconds a turn", "the process's peak MB"], [rows[0], rows[-1]]
    )


def whole_processes(folder):
    def timer(command):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        return lambda: seconds(subprocess.run, command, check=True, **quiet)

    peer = 'python -c "import numpy, typer"'
    commands = {
        peer: [sys.executable, "-c", "import numpy, typer"],
        "generate -n 10000 --novel": [
            TEXTGEN,
            "generate",
            folder / "names",
            "-n",
            "10000",
            "--novel",
        ],
    }
    times = side_by_side({name: timer(command) for name, command in commands.items()}, rounds=9)
    rows = [[f"`{name}`", f"{x:.2f}", f"{x / times[peer]:.1f}x"] for name, x in times.items()]
    print_table(["", "seconds", "ratio"], rows)
