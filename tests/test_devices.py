import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import textgen
from textgen import MyModel, TextgenError, TextgenWarning
from textgen.backend import keras, tf
from textgen.checkpoint.reading import read_manifest, read_model
from textgen.training import devices
from textgen.training.cluster import find_cluster

from .helpers import PROSE, ROOT, in_namespace, logged, traced_operations

HAS_GPU = bool(tf.config.list_physical_devices("GPU"))
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
needs_no_gpu = pytest.mark.skipif(HAS_GPU, reason="there is a GPU")

OPTIONS = "--units 24 --batch-size 8 --seq-length 16 --dropout 0 --seed 1 -q"


@pytest.fixture
def one_device(cli, book, monkeypatch):
    """Checks a folder against the same run on one device, in float32."""
    monkeypatch.setenv("TEXTGEN_KERNELS", "portable")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def assert_matches(folder, steps, tolerance=1e-4):
        cli("train", book, "-o", "one", "--overwrite", "--steps", steps, *OPTIONS.split())
        (_, expected), (_, found) = read_model(Path("one")), read_model(Path(folder))
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=tolerance)
        for key in "loss", "gradient_norm":
            assert logged(folder, key) == pytest.approx(logged("one", key), abs=tolerance)
        losses = (read_manifest(Path(name)).val_nats_per_char for name in (folder, "one"))
        assert next(losses) == pytest.approx(next(losses), abs=tolerance)

    return assert_matches


@needs_no_gpu
def test_two_logical_devices_match_one(one_device):
    program = """
import signal, textgen
from textgen.backend import keras, tf
cpu, = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from textgen.training.callbacks import validation
validation._SHARES = 2  # across devices, each validation takes a second to set up

class Stop(keras.callbacks.Callback):
    updates = 0
    def on_before_update(self, loss, gradients):
        self.updates += 1
    def on_train_batch_end(self, batch, logs):
        if batch == 3:
            print(self.updates, self.model.distribute_strategy.num_replicas_in_sync)
            signal.raise_signal(signal.SIGINT)

options = dict(units=24, batch_size=8, seq_length=16, dropout=0, seed=1)
try:
    textgen.train("book.txt", "two", steps=10, callbacks=[Stop()], **options)
except KeyboardInterrupt:
    textgen.train("book.txt", "two", resume=True)
textgen.train("book.txt", steps=2, dropout=0.2, units=8, optimizer=keras.optimizers.Adam())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "4 2\n"
    one_device("two", steps=10)


@needs_no_gpu
def test_two_workers_match_one_device_and_survive_a_kill(one_device):
    def train(options):
        return f"train book.txt {options}".split()

    rounds = [
        (train(f"-o two --steps 10 {OPTIONS}"), 0),
        (train(f"-o killed --steps 150 {OPTIONS}"), signal.SIGKILL),
        (train("-o killed --resume -q"), signal.SIGTERM),
        (train("-o killed --resume -q"), 0),
    ]
    command = [*in_namespace("--net"), sys.executable, ROOT / "tests" / "workers.py"]
    statuses = subprocess.check_output([*command, json.dumps(rounds)], text=True).splitlines()
    assert statuses == ["0 0", "1 -9", "143 143", "0 0"]
    one_device("two", steps=10)
    one_device("killed", steps=150, tolerance=1e-2)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"cluster": {"worker": "a"}}, (1, True)),
        ({"cluster": {"worker": "ab"}, "task": {"type": "worker", "index": 1}}, (2, False)),
        (
            {"cluster": {"chief": "a", "worker": "b"}, "task": {"type": "worker", "index": 0}},
            (2, False),
        ),
        (
            {"cluster": {"chief": "a", "worker": "b"}, "task": {"type": "chief", "index": 0}},
            (2, True),
        ),
    ],
)
def test_the_chief_is_known(monkeypatch, config, expected):
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    assert find_cluster() == expected
    monkeypatch.setenv("TF_CONFIG", json.dumps(config)[1:])
    with pytest.raises(TextgenError, match="TF_CONFIG must be like"):
        find_cluster()


@needs_no_gpu
def test_a_missing_or_unusable_gpu_says_what_to_install(monkeypatch):
    with pytest.raises(TextgenError, match="gpu extra"):
        devices.choose_devices("gpu")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("shutil.which", lambda program: program)
    with pytest.warns(TextgenWarning, match="NVIDIA card.*gpu extra"):
        devices.choose_devices("auto")


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
def test_a_visible_gpu_gets_cudnn(monkeypatch, policy):
    monkeypatch.setattr("keras.src.backend.tensorflow.rnn._is_gpu_available", lambda: True)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: ["a GPU"])
    net = MyModel(10, 4, 8, layers=2, dropout=0.1, recurrent_dropout=0.1, dtype=policy)
    net.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    nodes = traced_operations(net.train_step, (tf.ones((3, 5), "int32"),) * 2)
    for name in "CudnnRNNV3", "CudnnRNNBackpropV3":
        assert tf.as_dtype(nodes[name].attr["T"].type) == policy.removeprefix("mixed_")
    assert "PyFunc" not in nodes
    assert isinstance(net.optimizer, keras.optimizers.LossScaleOptimizer) == (policy != "float32")


def test_mixed_precision_trains_as_float32_does_and_resumes_without_it(book, monkeypatch):
    options = {"steps": 20, "units": 16, "batch_size": 8, "seq_length": 16, "dropout": 0, "seed": 1}
    textgen.train(book, "full", **options)
    with monkeypatch.context() as patch:
        patch.setattr(devices.Devices, "precision", lambda self, units: "mixed_float16")
        textgen.train(book, "half", **options)
    for key in "loss", "gradient_norm", "learning_rate":
        assert logged("half", key) == pytest.approx(logged("full", key), rel=0.03)
    textgen.train(book, "half", resume=True, steps=2)
    assert read_manifest(Path("half")).steps == 22


@needs_gpu
@pytest.mark.parametrize("units", [64, 512], ids=["float32", "mixed where the card has it"])
def test_a_model_from_the_gpu_runs_on_the_cpu(book, units):
    model = textgen.train(book, "m", steps=200, units=units, device="gpu", seed=1)
    assert "GPU" in Path("m/README.md").read_text(encoding="utf-8")
    assert model.score(PROSE).nats_per_char < 2.5
