"""Builds the C kernels. Everything else about the package is in pyproject.toml."""

from glob import glob

from setuptools import Extension, setup

kernels = Extension(
    "textgen.kernels._native",
    sources=sorted(glob("textgen/kernels/c/*.c")),
    depends=sorted(glob("textgen/kernels/c/*.h")),
    extra_compile_args=["-O3", "-g0", "-std=gnu11", "-ffp-contract=fast", "-fvisibility=hidden"],
    libraries=["m"],
    py_limited_api=True,
    optional=True,  # without a compiler, textgen runs on Keras and NumPy
)

setup(ext_modules=[kernels], options={"bdist_wheel": {"py_limited_api": "cp311"}})
