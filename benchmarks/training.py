"""Training through `fit`, in characters a second; AdamW at batch 32 x 64 unless stated"""

import statistics
from functools import partial

import numpy as np
import torch

import textgen
from benchmarks.common import forced, print_rates, print_table, seconds, side_by_side
from benchmarks.peers import fit_timer, stock_keras
from textgen.kernels.paths import SUPPORTED, chosen_path
from textgen.kernels.product import matmul
from textgen.training.network.optimizer import MuonAdamW

LENGTH = 64
CASES = {
    "512 units": {"units": 512},
    "256 units": {"units": 256},
    "512 units, the plan's optimizer against Adam, 64 x 64": {"units": 512, "batch": 64},
    "two layers of 512": {"units": 512, "layers": 2},
    "512 units, 4,000 characters": {"units": 512, "alphabet": 4000},
}


def run(corpora):
    header = ["", "stock Keras", "PyTorch", "textgen", "against Keras", "against the faster"]
    print_table(header, (compared(name, **case) for name, case in CASES.items()))
    print()
    contenders = {"stock Keras": timer(stock_keras, 512, steps=6)}
    for path in SUPPORTED:
        with forced(path):
            contenders[f"forced to `{path}`"] = timer(textgen.MyModel, 512, steps=8)
            contenders[f"forced to `{path}`"]()  # the path is chosen as it traces
    print_rates("512 units", side_by_side(contenders, rounds=3), "stock Keras")
    print()
    widths()


def timer(network, units, steps, layers=1, batch=32, alphabet=65, optimizer="adamw"):
    ids = np.random.default_rng(0).integers(alphabet, size=100_000, dtype=np.int32)
    return fit_timer(network(alphabet, 64, units, layers), optimizer, ids, batch, LENGTH, steps)


def compared(name, **case):
    theirs, ours = ("adam", MuonAdamW(0.001)) if "batch" in case else ("adamw", "adamw")
    contenders = {
        "keras": timer(stock_keras, steps=6, optimizer=theirs, **case),
        "torch": torch_timer(**case),
        "ours": timer(textgen.MyModel, steps=25, optimizer=ours, **case),
    }
    keras, peer, rate = side_by_side(contenders, rounds=5).values()
    ratios = f"{rate / keras:.1f}x", f"{rate / max(keras, peer):.1f}x"
    return [name, *(f"{x:,.0f}" for x in (keras, peer, rate)), *ratios]


def has_bfloat16():
    """Without it, PyTorch emulates bfloat16 many times more slowly than float32."""
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()


def torch_timer(units, layers=1, batch=32, alphabet=65):
    """The better of float32 and bfloat16."""
    embedding, gru, dense = parts = torch.nn.ModuleList(
        [
            torch.nn.Embedding(alphabet, 64),
            torch.nn.GRU(64, units, layers),
            torch.nn.Linear(units, alphabet),
        ]
    )
    optimizer = torch.optim.AdamW(parts.parameters(), fused=True)
    ids = torch.randint(alphabet, (LENGTH + 1, batch))

    def step(in_bfloat16):
        with torch.autocast("cpu", enabled=in_bfloat16):
            logits = dense(gru(embedding(ids[:-1]))[0])
            loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    choices = [False, True] if has_bfloat16() else [False]
    best = min(choices, key=lambda choice: min(seconds(step, choice) for _ in range(3)))
    return lambda: batch * LENGTH / statistics.mean(seconds(step, best) for _ in range(4))


def matrix_peak():
    """Operations a second: the best of PyTorch's and textgen's own square products."""
    ones, path = np.ones((1536, 1536), np.float32), chosen_path()
    products = [partial(matmul, path, ones, ones)] if path else []
    for kind in [torch.float32, torch.bfloat16] if has_bfloat16() else [torch.float32]:
        products.append(partial(torch.matmul, *[torch.from_numpy(ones).to(kind)] * 2))
    return 2 * len(ones) ** 3 / min(seconds(product) for product in products for _ in range(5))


def widths():
    sizes = 128, 256, 512, 1024, 2048
    contenders = {
        units: timer(textgen.MyModel, units, steps=max(4, 10_000 // units)) for units in sizes
    }
    rates = side_by_side(contenders | {"peak": matrix_peak}, rounds=5)
    peak = rates.pop("peak")
    rows = [
        [f"{n:,}", f"{rate:,.0f}", f"{18 * n**2 * rate / peak:.0%}"] for n, rate in rates.items()
    ]
    print_table(
        ["units", "textgen", f"recurrent products, of the peak of {peak / 1e9:.0f} GFLOP/s"], rows
    )
