"""The whole `textgen generate --length 1000` process, 512 units"""

import subprocess
import sys

from benchmarks.common import TEXTGEN, print_table, seconds, side_by_side, small_run

# A child's peak memory starts at its parent's, so a small parent does the measuring.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
unit = 1 if sys.platform == "darwin" else 1024
print(unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(corpora):
    def timer(command):
        return lambda: seconds(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)

    peer = 'python -c "import numpy, typer"'
    with small_run(corpora[0]) as folder:
        commands = {
            peer: [sys.executable, "-c", "import numpy, typer"],
            "textgen generate": [TEXTGEN, "generate", folder, "--length", "1000"],
        }
        times = side_by_side({name: timer(line) for name, line in commands.items()}, rounds=21)
        rows = []
        for name, command in commands.items():
            peak = int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / 1e6
            ratio = times[name] / times[peer]
            rows.append([f"`{name}`", f"{times[name]:.3f}", f"{ratio:.2f}x", f"{peak:.0f}"])
    print_table(["", "seconds", "ratio", "peak MB"], rows)
