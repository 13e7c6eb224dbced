"""Preparing a large corpus, and the memory that training on it takes"""

import re
import subprocess
import time
from itertools import count
from pathlib import Path

from benchmarks.common import DATA, TEXTGEN, print_table, scratch, seconds

MEGABYTES = 1, 100, 1000


def run(corpora):
    names = (DATA / "names.txt").read_text(encoding="utf-8").split()
    prose = corpora[0].read_bytes()
    blocks = {
        "prose": lambda number: b"%d\n%s" % (number, prose),
        "list": lambda number: "".join(f"{a} {names[number % 5000]}\n" for a in names).encode(),
    }
    rows = []
    for form, block in blocks.items():
        for megabytes in MEGABYTES:
            with scratch() as folder:
                corpus = fill(folder / "corpus.txt", block, megabytes * 10**6)
                train = [TEXTGEN, "train", corpus, "--quiet"]
                taken = seconds(subprocess.check_output, [*train, "--dry-run"])
                shape = ["--units", "256", "--batch-size", "64", "--seq-length", "64"]
                peak = anonymous_peak([*train, "-o", folder / "model", "--steps", "200", *shape])
            rows.append(
                [f"{megabytes:,} MB of {form}", f"{taken:.1f}", f"{megabytes / taken:.0f}", peak]
            )
    print_table(
        ["corpus", "seconds to prepare", "MB a second", "peak anonymous MB, training"], rows
    )


def fill(path, block, size):
    with path.open("wb") as file:
        for number in count():
            data = block(number)
            if file.tell() + len(data) > size:
                file.write(data[: size - file.tell()].rpartition(b"\n")[0])
                return path
            file.write(data)


def anonymous_peak(command):
    """Mapped files are left out: the system takes those pages back when it needs them."""
    if not Path("/proc/self/status").exists():
        return "needs Linux"
    peak = 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return f"{peak * 1024 / 1e6:.0f}"
