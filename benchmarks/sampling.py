"""Sampling, 512 units, drawing included on every side"""

from functools import partial

import numpy as np

import textgen
from benchmarks import runtimes
from benchmarks.common import forced, print_rates, seconds, side_by_side, small_run
from benchmarks.peers import tutorial_sampler
from textgen.kernels.paths import SUPPORTED
from textgen.kernels.threads import thread_count

THREADS = sorted({1, thread_count()})


def run(corpora):
    with small_run(corpora[0]) as folder:
        one_stream(folder)
        print()
        many_streams(textgen.load(folder), rows=256)


def peer(model, steps, rows, length):
    """The best of several settings."""
    return lambda: (
        rows * length / min(seconds(runtimes.sample, model, x, rows, length) for x in steps)
    )


def onnx_peers(model, rows, length):
    return {
        f"ONNX Runtime, {'int8' if int8 else 'float32'}": peer(
            model, [runtimes.onnx_step(model, n, int8) for n in THREADS], rows, length
        )
        for int8 in (False, True)
    }


def one_stream(folder):
    model = textgen.load(folder)
    tutorial = tutorial_sampler(model.vocabulary.characters, units=512)

    def rate(path, loaded, length, **options):
        with forced(path):
            return length / seconds(loaded.generate, length=length, **options)

    contenders = {
        "the tutorial's loop": lambda: 300 / seconds(tutorial, 300),
        "PyTorch": peer(model, [runtimes.torch_step(model)], 1, 1000),
        **onnx_peers(model, 1, 2000),
        "LiteRT, int8": peer(model, [runtimes.litert_step(model, n) for n in THREADS], 1, 5000),
        "**textgen**": partial(rate, "", model, 30_000),
        "textgen, float32": partial(rate, "", model, 5000, precision="float32"),
    }
    for path in [*SUPPORTED, "none"][1:]:
        contenders[f"textgen, forced to `{path}`"] = partial(rate, path, textgen.load(folder), 5000)
    contenders["the limit: one core reading the int8 weights"] = partial(reads_a_second, model)
    rates = side_by_side(contenders, rounds=7)
    print_rates("one stream", rates, "the tutorial's loop", "LiteRT, int8", [*rates][-1])


def reads_a_second(model):
    size = sum(model._weights[name].size for name in ("gru_0.recurrent_kernel", "dense.kernel"))
    words = np.ones(size // 4, np.uint32)
    again_and_again = np.broadcast_to(words, (10_000, len(words)))
    return len(again_and_again) / seconds(again_and_again.max, axis=1)


def many_streams(model, rows):
    def rate(length, **options):
        return rows * length / seconds(model.generate_many, count=rows, length=length, **options)

    contenders = {
        **onnx_peers(model, rows, 100),
        "**textgen**": partial(rate, 500),
        "textgen, float32": partial(rate, 200, precision="float32"),
    }
    print_rates(f"{rows} streams", side_by_side(contenders, rounds=7), *[*contenders][:2])
