"""One step as an ONNX graph, with the description in its metadata."""

from pathlib import Path
from typing import Any

import numpy as np

from textgen.errors import TextgenError
from textgen.export.exported import Exported
from textgen.export.formats import FLOAT32_TOLERANCE, MissingRuntime
from textgen.export.probe import Runner, stepping
from textgen.weights import gru_weights

TOLERANCE = FLOAT32_TOLERANCE
_OPSET, _IR_VERSION = 17, 8  # what onnxruntime has read since 1.13

try:
    from onnx import TensorProto, helper, numpy_helper
except ImportError:
    raise TextgenError("--format onnx needs the onnx extra: pip install onnx onnxruntime") from None


def write(exported: Exported, path: Path) -> None:
    shape, weights = exported.manifest.shape, exported.weights
    constants: list[Any] = []

    def constant(array: Any) -> str:
        constants.append(numpy_helper.from_array(np.asarray(array), f"constant_{len(constants)}"))
        return constants[-1].name

    node, layers = helper.make_node, range(shape.layers)
    first_axis = constant(np.zeros(1, np.int64))  # ONNX's GRU takes sequences, here of one step
    nodes = [
        node("Unsqueeze", ["ids", first_axis], ["sequence"]),
        node("Gather", [constant(weights["embedding"]), "sequence"], ["x_0"]),
        node("Unsqueeze", ["states", first_axis], ["all_states"]),
        node("Split", ["all_states"], [f"state_{layer}" for layer in layers], axis=2),
    ]
    for layer in layers:
        kernel, recurrent_kernel, bias = gru_weights(weights, layer)
        arrays = map(constant, (kernel.T[None], recurrent_kernel.T[None], bias.reshape(1, -1)))
        inputs, outputs = [f"x_{layer}", *arrays, "", f"state_{layer}"], ["", f"x_{layer + 1}"]
        nodes.append(node("GRU", inputs, outputs, hidden_size=shape.units, linear_before_reset=1))
    dense = constant(weights["dense.kernel"]), constant(weights["dense.bias"])
    nodes += [
        node("Concat", [f"x_{layer + 1}" for layer in layers], ["all_new_states"], axis=2),
        node("Squeeze", ["all_new_states", first_axis], ["new_states"]),
        node("Squeeze", [f"x_{shape.layers}", first_axis], ["output"]),
        node("Gemm", ["output", *dense], ["logits"]),
    ]

    def rows(name: str, *size: int) -> Any:
        kind = TensorProto.FLOAT if size else TensorProto.INT32
        return helper.make_tensor_value_info(name, kind, ["batch", *size])

    state_size = shape.layers * shape.units
    graph = helper.make_graph(
        nodes,
        "step",
        [rows("ids"), rows("states", state_size)],
        [rows("logits", shape.vocabulary_size), rows("new_states", state_size)],
        constants,
    )
    opset = helper.make_opsetid("", _OPSET)
    model = helper.make_model(
        graph, producer_name="textgen", opset_imports=[opset], ir_version=_IR_VERSION
    )
    helper.set_model_props(model, {"textgen": exported.description})
    path.write_bytes(model.SerializeToString())


def runner(path: Path) -> Runner:
    try:
        from onnxruntime import InferenceSession
    except ImportError:
        raise MissingRuntime("pip install onnxruntime") from None
    session = InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    state_size = session.get_inputs()[1].shape[1]
    return stepping(
        lambda ids, states: session.run(None, {"ids": ids, "states": states}), state_size
    )


def usage(path: Path) -> str:
    return f"""import json, numpy as np, onnxruntime
session = onnxruntime.InferenceSession({str(path)!r})
info = json.loads(session.get_modelmeta().custom_metadata_map["textgen"])
ids, states = np.int32([info["special_ids"]["start"]]), np.zeros((1, info["state_size"]), "f")
logits, states = session.run(None, {{"ids": ids, "states": states}})"""
