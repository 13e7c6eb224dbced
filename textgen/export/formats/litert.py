"""One step in LiteRT's builtin operations. The file is also a zip that holds the description,
which is how LiteRT's own tools attach files to a model."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from textgen.backend import Tensor, quietly, tf
from textgen.export.exported import DESCRIPTION_NAME, Exported
from textgen.export.formats import FLOAT32_TOLERANCE, MissingRuntime
from textgen.export.graph.network import GraphNetwork
from textgen.export.probe import Runner, stepping
from textgen.weights import Shape, Weights

TOLERANCE = FLOAT32_TOLERANCE


def converter(shape: Shape, weights: Weights, rows: int | None = None) -> Any:
    network = GraphNetwork(shape, {name: tf.constant(array) for name, array in weights.items()})

    def step(ids: Tensor, states: Tensor) -> dict[str, Tensor]:
        logits, states = network.step(ids, states)
        return {"logits": logits, "new_states": states}

    specs = tf.TensorSpec([rows], tf.int32), tf.TensorSpec([rows, network.state_size])
    traced = tf.function(step, specs, autograph=False).get_concrete_function()
    return tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())


def write(exported: Exported, path: Path) -> None:
    with quietly():
        path.write_bytes(converter(exported.manifest.shape, exported.weights).convert())
    with ZipFile(path, "a") as attached:
        attached.writestr(ZipInfo(DESCRIPTION_NAME), exported.description)


def runner(path: Path) -> Runner:
    try:
        from ai_edge_litert.interpreter import Interpreter
    except ImportError:
        raise MissingRuntime("pip install ai-edge-litert") from None
    run = Interpreter(model_content=path.read_bytes()).get_signature_runner()

    def step(ids: Any, states: Any) -> tuple[Any, Any]:
        with quietly():
            result = run(ids=ids, states=states)
        return result["logits"], result["new_states"]

    return stepping(step, run.get_input_details()["states"]["shape"][1])


def usage(path: Path) -> str:
    return f"""import json, zipfile, numpy as np
from ai_edge_litert.interpreter import Interpreter
step = Interpreter({str(path)!r}).get_signature_runner()
info = json.loads(zipfile.ZipFile({str(path)!r}).read("{DESCRIPTION_NAME}"))
ids, states = np.int32([info["special_ids"]["start"]]), np.zeros((1, info["state_size"]), "f")
result = step(ids=ids, states=states)  # logits and new_states"""
