"""What checkpoints, logs and hooks cost, in a default run of one minute"""

import time
from collections import Counter
from unittest import mock

import textgen
from benchmarks.common import print_table, scratch
from textgen.backend import keras
from textgen.checkpoint.reading import read_manifest
from textgen.training.callbacks.base import RunCallbacks

HOOKS = [
    f"on_{what}_{when}"
    for what in ("epoch", "train_batch", "test", "test_batch")
    for when in ("begin", "end")
]


class Timed(RunCallbacks):
    """Times the callbacks where they run. Two whole runs differ by more than these cost."""

    seconds = Counter()  # noqa: RUF012

    def begin(self):
        for callback in self.callbacks:
            for hook in HOOKS:
                setattr(callback, hook, timed(getattr(callback, hook), type(callback).__name__))
        super().begin()


def timed(hook, name):
    def call(*arguments, **options):
        start = time.perf_counter()
        hook(*arguments, **options)
        Timed.seconds[name] += time.perf_counter() - start

    return call


def run(corpora):
    counter = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: None)
    with scratch() as folder, mock.patch("textgen.training.run.RunCallbacks", Timed):
        textgen.train(corpora[0], folder, time=60, tensorboard=True, callbacks=[counter])
        trained = read_manifest(folder).seconds
    validation = Timed.seconds.pop("Validation")
    shares = {**Timed.seconds, "**together**": Timed.seconds.total(), "and validation": validation}
    rows = [[name, f"{seconds / trained:.2%}"] for name, seconds in shares.items()]
    print_table(["callback", "share of the training time"], rows)
