"""The kernels under other compilers, on Arm, and on machines with other numbers of cores."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import textgen
from textgen.kernels import threads
from textgen.kernels.network import Network
from textgen.weights import Shape

from .helpers import ROOT, assert_close, contents, write

C = ROOT / "textgen" / "kernels" / "c"
STRICT = ["-std=gnu11", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", f"-I{C}"]
FOR_ARM = {"GCC": ["aarch64-linux-gnu-gcc"], "Clang": ["clang", "--target=aarch64-linux-gnu"]}


def needs(*commands):
    for command in commands:
        if not shutil.which(command):
            pytest.skip(f"needs {command}")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_c_builds_without_warnings(compiler):
    needs(compiler)
    python = sysconfig.get_path("include")
    subprocess.run([compiler, *STRICT, "-O1", "-c", "-isystem", python, *C.glob("*.c")], check=True)


def results(compiler, name, *runner):
    sources = ROOT / "tests" / "exercise_kernels.c", C / f"isa_{name}.c"
    options = ["-O3", "-ffp-contract=fast", "-static", f"-DPATH={name}_kernels", "-o", "exercise"]
    subprocess.run([*compiler, *STRICT, *options, *sources, "-lm"], check=True)
    lines = subprocess.check_output([*runner, "./exercise"], text=True).splitlines()
    return [np.array(line.split(), float) for line in lines]


@pytest.mark.parametrize("compiler", FOR_ARM)
@pytest.mark.parametrize(("name", "cpu"), [("neon", "neoverse-n1"), ("portable", "cortex-a53")])
def test_arm_agrees_with_the_portable_path_here(compiler, name, cpu):
    needs("qemu-aarch64", FOR_ARM["GCC"][0], FOR_ARM[compiler][0])
    on_arm, here = (
        results(FOR_ARM[compiler], name, "qemu-aarch64", "-cpu", cpu),
        results(["cc"], "portable"),
    )
    assert len(on_arm) == 9
    for pair in zip(on_arm, here, strict=True):
        assert_close(*pair, 1e-4)


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, [3]),
        ("0::/", {"cpu.max": "50000 100000"}, [1]),
        ("0::/", {}, []),
        ("3:cpu,cpuacct:/docker/x", {"cpu,cpuacct/cpu.cfs_quota_us": "200000"}, [2]),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, []),
    ],
)
def test_a_container_s_quota_is_found(groups, files, limits):
    write("proc/self/cgroup", f"9:memory:/\n{groups}\n")
    for name, content in {"cpu,cpuacct/cpu.cfs_period_us": "100000", **files}.items():
        write(f"sys/fs/cgroup/{name}", f"{content}\n")
    assert [*threads.container_limits(Path())] == limits


def test_any_number_of_cores_gives_the_same_model_and_text(book, monkeypatch):
    def outcome(cores):
        monkeypatch.setattr(threads, "thread_count", lambda: cores)
        model = textgen.train(book, str(cores), steps=4, units=96, batch_size=13, seed=1)
        return [
            name for name in sorted(contents(Path(str(cores)))) if "weights" in name
        ], model.generate_many(count=50, seed=1)

    assert outcome(64) == outcome(1)


def test_a_large_network_returns_to_python_more_often(monkeypatch):
    monkeypatch.setattr(Network, "__abstractmethods__", ())
    small, largest = (Network(Shape(99, 64, *size), 0) for size in [(512, 1), (4096, 8)])
    assert [small.steps_a_call(1), small.steps_a_call(1024), largest.steps_a_call(1)] == [
        2048,
        42,
        4,
    ]


POOL = "tf.config.threading.set_inter_op_parallelism_threads"
FEW_THREADS = {
    "one core": "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); train('a')",
    "one thread": f"{POOL}(1); train('a')",
    "two threads for two runs": f"{POOL}(2); list(ThreadPoolExecutor(2).map(train, 'ab'))",
}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
@pytest.mark.parametrize("case", FEW_THREADS)
def test_training_ends_however_few_threads_tensorflow_has(book, case):
    program = f"""
import os, tensorflow as tf, textgen
from concurrent.futures import ThreadPoolExecutor
train = lambda out: textgen.train({str(book)!r}, out, steps=40, units=16)
{FEW_THREADS[case]}
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=150)
