"""Loss on the last 10% after E/3.5 of training on the rest, 512 units"""

import json
import subprocess

from benchmarks.common import TEXTGEN, print_table, scratch, seconds
from benchmarks.peers import measure_e
from textgen.kernels.paths import chosen_path


def run(corpora):
    e, path = measure_e(), chosen_path()
    budget = e / 3.5 * (1 if path and path.per_word == 2 else 2)  # doubled without bfloat16
    print(f"E is {e:.0f} s, so the budget is {budget:.0f} s.\n")
    rows = [[corpus.name, *measure(corpus, budget)] for corpus in corpora]
    print_table(["corpus", "nats a character", "seconds beyond the budget"], rows)


def measure(corpus, budget):
    text = corpus.read_text(encoding="utf-8")
    cut = len(text) * 9 // 10
    with scratch() as folder:
        seen, unseen, model = folder / "seen.txt", folder / "unseen.txt", folder / "model"
        seen.write_text(text[:cut], encoding="utf-8")
        unseen.write_text(text[cut:], encoding="utf-8")
        train = [TEXTGEN, "train", seen, "-o", model, "--time", str(budget), "--units", "512"]
        whole = seconds(subprocess.run, [*train, "--seed", "1", "--quiet"], check=True)
        score = json.loads(subprocess.check_output([TEXTGEN, "score", model, unseen, "--json"]))
    return f"{score['nats_per_char']:.3f}", f"{whole - budget:.1f}"
