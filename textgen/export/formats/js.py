"""One JavaScript module: the model as data, and then web/generator.js."""

import base64
import json
import os
import shutil
import subprocess
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgen.errors import TextgenError
from textgen.export.exported import Exported
from textgen.export.formats import INT8_TOLERANCE, MissingRuntime
from textgen.export.probe import Runner
from textgen.kernels.network import quantize
from textgen.weights import Floats, Ids, gru_weights

TOLERANCE = INT8_TOLERANCE

_PROBE = """
console.log(JSON.stringify(IDS.map((row) => {
  const state = new Float32Array(info.state_size);
  return row.map((id) => Array.from(step(id, state)));
})));"""


def write(exported: Exported, path: Path) -> None:
    path.write_bytes(module(exported).encode())


def module(exported: Exported) -> str:
    weights, layers = exported.weights, []
    for layer in range(exported.manifest.shape.layers):
        kernel, recurrent_kernel, bias = gru_weights(weights, layer)
        layers.append(
            {"input": _matrix(kernel, bias[0]), "recurrent": _matrix(recurrent_kernel, bias[1])}
        )
    data: dict[str, object] = {
        "embedding": _matrix(weights["embedding"].T, np.zeros(0, np.float32)),
        "layers": layers,
        "output": _matrix(weights["dense.kernel"], weights["dense.bias"]),
        # JavaScript has no casefold.
        "folded": [character.casefold() for character in exported.manifest.vocabulary.characters],
    }
    if exported.filter and exported.manifest.mode != "prose":
        data["filter"] = {"bits": _base64(exported.filter.bits), "probes": exported.filter.probes}
    constants = f"export const info = {exported.description};\nconst DATA = {json.dumps(data)};\n"
    # With no "<" in the data, no text can end a script element.
    return constants.replace("<", r"\u003c") + web_file("generator.js")


def web_file(name: str) -> str:
    return (files(__package__) / "web" / name).read_text(encoding="utf-8")


def _matrix(kernel: Floats, bias: Floats) -> dict[str, str]:
    rounded, scale = quantize(kernel)
    return {
        "columns": _base64(rounded.T),
        "scale": _base64(scale.astype("<f4")),
        "bias": _base64(bias.astype("<f4")),
    }


def _base64(array: NDArray[Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()


def runner(path: Path) -> Runner:
    return in_node(path.read_text(encoding="utf-8"))


def in_node(script: str) -> Runner:
    if not (node := shutil.which("node")):
        raise MissingRuntime("The check needs Node.js; the export itself does not.")
    return partial(_run, node, script)


def _run(node: str, script: str, ids: Ids) -> Floats:
    program = script + _PROBE.replace("IDS", json.dumps(ids.tolist()))
    done = subprocess.run(
        [node, "--input-type=module"], input=program.encode(), capture_output=True
    )
    if done.returncode:
        errors = [
            line for line in done.stderr.decode(errors="replace").splitlines() if "Error" in line
        ]
        raise TextgenError(f"{node} cannot run the export, which needs Node.js 16: {errors[-1:]}")
    return np.array(json.loads(done.stdout), np.float32)


def usage(path: Path) -> str:
    address = path.as_uri() if path.is_absolute() else f"{os.curdir}/{path.as_posix()}"
    return f"""import {{ generate }} from {json.dumps(address, ensure_ascii=False)};
console.log(generate("", {{ seed: 1 }}));"""
