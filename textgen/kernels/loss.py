"""The cross-entropy of rows of logits, for training."""

import numpy as np

from textgen.kernels.arrays import aligned, checked, checked_ids
from textgen.kernels.paths import KernelPath, native
from textgen.kernels.threads import in_parallel
from textgen.weights import Floats, Ids

_LOGITS_A_THREAD = 100_000


def forward(path: KernelPath, logits: Floats, targets: Ids) -> Floats:
    losses = aligned(len(logits))
    _call(path, logits, targets, losses, None)
    return losses


def backward(path: KernelPath, logits: Floats, targets: Ids, d_losses: Floats) -> Floats:
    d_logits = aligned(*logits.shape)
    _call(path, logits, targets, checked("d_losses", d_losses, np.float32, len(logits)), d_logits)
    return d_logits


def _call(path: KernelPath, logits: Floats, targets: Ids, *results: Floats | None) -> None:
    rows, size = logits.shape
    matrix = checked("logits", logits, np.float32, rows, size), rows, size, False
    arguments = path.number, matrix, checked_ids(targets, size, rows), *results
    in_parallel(native.cross_entropy, *arguments, count=rows, grain=1 + _LOGITS_A_THREAD // size)
