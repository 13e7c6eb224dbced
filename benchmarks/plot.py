"""Draws docs/quality.svg from the table in docs/quality.md. It needs the `bench` extra."""

import re
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
NANOGPT = 1.4697

page = (DOCS / "quality.md").read_text(encoding="utf-8")
e = float(re.search(r"A budget of E stands for ([\d,]+) s", page)[1].replace(",", ""))
rows = [
    [cell.strip() for cell in line.split("|")[1:-1]] for line in page.splitlines() if "| E" in line
]
ours = [row for row in rows if row[0] == "tinyshakespeare.txt"]


def budget(row):
    return e / float(row[1].removeprefix("E").removeprefix("/") or 1)


rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "textgen"})
figure = Figure((6.4, 3.8), layout="constrained")
axes = figure.subplots()
times = [budget(row) for row in ours]
axes.semilogx(times, [float(row[2]) for row in ours], "o-", label="textgen")
axes.plot(
    times, [float(row[5]) for row in ours], ".--", color="C0", label="textgen, in windows of 256"
)
axes.axhline(float(ours[0][3]), color="grey", label="Kneser-Ney")
axes.axhline(NANOGPT, color="C2", linestyle="--", label="nanoGPT as published: 3 min on an A100")
for row in (row for row in rows if "tutorial" in row[0]):
    label = f"the tutorial's recipe, off the chart: {row[5]} at {budget(row):.0f} s"
    axes.plot([], [], " ", label=label)
axes.set_xticks(times, [f"{time:.0f}" for time in times])
axes.minorticks_off()
axes.set(xlabel="seconds of training, on two Zen 1 cores", ylabel="nats a character, last tenth")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False, loc="lower left")
figure.savefig(DOCS / "quality.svg", metadata={"Date": None, "Creator": None})
