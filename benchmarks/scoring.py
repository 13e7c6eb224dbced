"""`score --per-line` on 10 MB, 512 units; the whole process against the peers' arithmetic alone"""

import subprocess
from itertools import groupby, pairwise

import numpy as np

import textgen
from benchmarks import runtimes
from benchmarks.common import TEXTGEN, print_rates, scratch, seconds, side_by_side, text_of
from textgen.kernels.reference import log_softmax
from textgen.kernels.threads import thread_count
from textgen.vocabulary import START_ID

SIZE = 10_000_000


def run(corpora):
    text = text_of(corpora[0])
    with scratch() as folder:
        model = textgen.train(corpora[0], folder / "model", units=512, time=20, seed=1)
        lines = list(
            filter(None, map(str.strip, (text * (1 + SIZE // len(text)))[:SIZE].split("\n")))
        )
        (folder / "lines.txt").write_text("\n".join(lines), encoding="utf-8")

        def ours(precision):
            command = [TEXTGEN, "score", folder / "model", folder / "lines.txt", "--per-line"]
            taken = seconds(subprocess.check_output, [*command, "--precision", precision])
            return sum(map(len, lines)) / taken

        batches = list(batches_of(model, lines[: len(lines) // 10]))
        size = sum(batch[1:].size for batch in batches)
        contenders = {
            "ONNX Runtime, float32": lambda: size / seconds(by_sequence, model, batches),
            "**textgen**": lambda: ours("float32"),
            "ONNX Runtime, int8": lambda: size / seconds(by_step, model, batches),
            "textgen, int8": lambda: ours("int8"),
        }
        print_rates("", side_by_side(contenders, rounds=1), *[*contenders][::2])

    exact, rounded = (model.score(text[-100_000:], precision=p) for p in ("float32", "int8"))
    print(f"\nint8 changes the loss by {rounded.nats_per_char - exact.nats_per_char:+.5f} nats.")


def batches_of(model, lines):
    """Lines of one length, (length, rows), so that the peers compute no padding."""
    for _, equals in groupby(sorted(lines, key=len), key=len):
        ids = np.stack([np.insert(model.vocabulary.encode(line), 0, START_ID) for line in equals])
        for part in np.array_split(ids, 1 + len(ids) // 256):
            yield np.ascontiguousarray(part.T)


def by_sequence(model, batches):
    session = runtimes.onnx_session(model, runtimes.ONNX_SEQUENCE, thread_count())
    for ids in batches:
        (log_probabilities,) = session.run(None, {"ids": ids[:-1]})
        np.take_along_axis(log_probabilities[:, 0], ids[1:, :, None], axis=2).sum(axis=0)


def by_step(model, batches):
    """Its GRU has no int8 form."""
    step = runtimes.onnx_step(model, thread_count(), int8=True)
    for ids in batches:
        states, nats = np.zeros((ids.shape[1], 512), np.float32), 0
        for read, expected in pairwise(ids):
            logits, states = step(read, states)
            nats -= log_softmax(logits)[np.arange(len(read)), expected]
