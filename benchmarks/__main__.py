"""python -m benchmarks [PART...] [--corpus FILE]..."""

import argparse
import platform
import re
from importlib import import_module
from pathlib import Path

from benchmarks.common import DATA
from textgen.kernels.paths import chosen_path
from textgen.kernels.threads import thread_count

PARTS = [
    "startup",
    "sampling",
    "scoring",
    "training",
    "load",
    "steering",
    "exports",
    "overhead",
    "size",
    "survival",
    "fine_tuning",
    "quality",
]


def processor():
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--corpus", type=Path, action="append", help="default: the sample in data/")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no part named {', '.join(unknown)}")

path = chosen_path()
print(f"{processor()}, {thread_count()} cores, kernels: {path.name if path else 'none'}")
for part in arguments.parts or PARTS:
    module = import_module(f"benchmarks.{part}")
    print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
    module.run(arguments.corpus or [DATA / "shakespeare.txt"])
