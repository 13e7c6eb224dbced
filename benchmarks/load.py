"""A long text, a busy neighbour, and doing nothing; 512 units"""

import subprocess
import sys
import time

import textgen
from benchmarks.common import (
    TEXTGEN,
    peak_megabytes,
    print_rates,
    print_table,
    side_by_side,
    small_run,
)
from benchmarks.training import timer


def run(corpora):
    rows = []
    with small_run(corpora[0]) as folder:
        for length in 10**6, 10**7:
            start = time.perf_counter()
            peak = peak_megabytes([TEXTGEN, "generate", folder, "--length", str(length)])
            rows.append([f"{length:,}", f"{time.perf_counter() - start:.1f}", f"{peak:.0f}"])
    print_table(["characters generated", "seconds", "peak MB"], rows)
    print()

    measure = timer(textgen.MyModel, 512, steps=40)

    def beside_a_busy_program():
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
            try:
                return measure()
            finally:
                neighbour.kill()

    contenders = {"alone": measure, "while another program takes a core": beside_a_busy_program}
    print_rates("training", side_by_side(contenders, rounds=5), "alone")
    before = time.process_time()
    time.sleep(2)
    print(
        f"\nIdle afterwards, the process uses {(time.process_time() - before) / 2:.1%} of a core."
    )
