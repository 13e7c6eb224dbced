"""Where a run trains: the CPU, one GPU or several, or several machines through TF_CONFIG."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from textgen.backend import quietly, tf
from textgen.errors import TextgenError, notify
from textgen.training.cluster import find_cluster
from textgen.training.network.fused import matmul, training_path
from textgen.training.planning.rules import Machine
from textgen.wording import counted

_INSTALL = (
    "On Linux or WSL2, install NVIDIA's driver, and textgen's gpu extra: pip install '.[gpu]'."
)
_SHARE_IN_C, _SHARE_IN_KERAS, _SHARE_ON_GPU = 0.9, 0.5, 0.2  # the last is a guess
_MIXED_FROM_UNITS = 512  # below this a step waits on launching kernels, not on arithmetic


@dataclass(frozen=True)
class Devices:
    strategy: Any
    gpus: int  # on this machine
    workers: int
    is_chief: bool

    @property
    def replicas(self) -> int:
        return self.strategy.num_replicas_in_sync

    def __str__(self) -> str:
        path = training_path()
        kind, engine = ("GPU", "cuDNN") if self.gpus else ("CPU", path.name if path else "Keras")
        which = f"the {kind}" if self.replicas == 1 else counted(self.replicas, kind)
        return f"{which}{f' of {self.workers} workers' if self.workers > 1 else ''} ({engine})"

    def precision(self, units: int) -> str:
        """Half precision pays on tensor cores, for a wide layer of a multiple of 8 units."""
        if not self.gpus or units < _MIXED_FROM_UNITS or units % 8:
            return "float32"
        details = map(
            tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU")
        )
        has_tensor_cores = all(card.get("compute_capability", (0, 0)) >= (7, 0) for card in details)
        return "mixed_float16" if all(self.from_all(has_tensor_cores).flat) else "float32"

    def measure(self) -> Machine:
        """Times a matrix product; a training step gets a share of that speed."""
        path, size = training_path(), 2048 if self.gpus else 768
        matrix, timings = tf.ones((size, size)), []
        for _ in range(12):
            start = time.perf_counter()
            (matmul(path, matrix, matrix) if path else tf.matmul(matrix, matrix))[0, 0].numpy()
            timings.append(time.perf_counter() - start)
        share = _SHARE_ON_GPU if self.gpus else _SHARE_IN_C if path else _SHARE_IN_KERAS
        speed = self.from_all(share * 2 * size**3 / min(timings)).min()
        return Machine(float(speed), has_gpu=bool(self.gpus), replicas=self.replicas)

    def from_all(self, *numbers: float) -> np.ndarray:
        """These numbers as every replica has them, the chief's first. All workers must call it."""
        row = np.array([numbers], np.float64)
        return row if self.workers == 1 else self._gather(tf.constant(row)).numpy()

    def read_rows(self, variable: tf.Variable) -> np.ndarray:
        """All replicas' parts of a variable, joined."""
        if self.workers > 1:
            return self._gather(variable).numpy()
        return np.concatenate(self.strategy.experimental_local_results(variable))

    def assign_rows(self, variable: tf.Variable, rows: np.ndarray) -> None:
        places = self.strategy.experimental_distribute_values_from_function(
            lambda context: context.replica_id_in_sync_group
        )
        local, parts = self.strategy.experimental_local_results, np.split(rows, self.replicas)
        for own, place in zip(local(variable), local(places), strict=True):
            own.assign(parts[int(place)])

    @cached_property
    def _gather(self) -> Any:
        """`strategy.gather` would trace anew at every call."""

        def on_replica(rows: Any) -> Any:
            return tf.distribute.get_replica_context().all_gather(tf.identity(rows), axis=0)

        def gather(rows: Any) -> Any:
            return self.strategy.experimental_local_results(self.strategy.run(on_replica, (rows,)))[
                0
            ]

        return tf.function(gather, autograph=False)


def choose_devices(wanted: str) -> Devices:
    gpus = tf.config.get_visible_devices("GPU")
    if wanted == "cpu" and gpus:
        try:
            tf.config.set_visible_devices([], "GPU")
        except RuntimeError:
            raise TextgenError(
                "TensorFlow has taken the GPU already. To train on the CPU, start Python again."
            ) from None
        gpus = []
    elif wanted == "gpu" and not gpus:
        raise TextgenError(f"TensorFlow finds no GPU. {_INSTALL}")
    elif wanted == "auto" and not gpus and _has_nvidia_card():
        notify(f"TensorFlow cannot use this machine's NVIDIA card, so the CPU trains. {_INSTALL}")
    for gpu in gpus:
        with suppress(RuntimeError, ValueError):  # the program has set the card up its own way
            tf.config.experimental.set_memory_growth(gpu, True)

    workers, is_chief = find_cluster()
    with quietly():
        if workers > 1:
            strategy = _across_workers()
        elif len(local := tf.config.list_logical_devices("GPU" if gpus else "CPU")) > 1:
            strategy = _across_devices(tuple(local))
        else:
            strategy = tf.distribute.get_strategy()
    return Devices(strategy, len(gpus), workers, is_chief)


@contextmanager
def failures_explained() -> Iterator[None]:
    errors = tf.errors
    try:
        yield
    except errors.ResourceExhaustedError:
        raise TextgenError("Out of memory. Lower --batch-size, --seq-length or --units.") from None
    except (errors.UnavailableError, errors.AbortedError, errors.DeadlineExceededError) as error:
        raise TextgenError(
            "Another worker was lost. Start them all again, with --resume."
        ) from error


@cache  # two strategies in one process would mix up each other's messages
def _across_devices(devices: tuple[Any, ...]) -> Any:
    return tf.distribute.MirroredStrategy(devices)


@cache
def _across_workers() -> Any:
    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except RuntimeError as error:
        raise TextgenError(
            "With TF_CONFIG, textgen.train must come before any other use of TensorFlow."
        ) from error


def _has_nvidia_card() -> bool:
    if "CUDA_VISIBLE_DEVICES" in os.environ:  # the user has chosen
        return False
    cards = (
        device
        for device in Path("/sys/bus/pci/devices").glob("*")
        if (device / "vendor").read_text().strip() == "0x10de"
        and (device / "class").read_text().startswith("0x03")
    )
    return bool(shutil.which("nvidia-smi")) or any(cards)
