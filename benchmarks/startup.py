"""The whole `textgen generate --length 1000` process, 512 units"""

import subprocess
import sys

from benchmarks.common import TEXTGEN, peak_megabytes, print_table, seconds, side_by_side, small_run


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
            peak = peak_megabytes(command)
            ratio = times[name] / times[peer]
            rows.append([f"`{name}`", f"{times[name]:.3f}", f"{ratio:.2f}x", f"{peak:.0f}"])
    print_table(["", "seconds", "ratio", "peak MB"], rows)
