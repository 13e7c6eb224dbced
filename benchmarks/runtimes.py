"""A one-layer textgen model in other runtimes, each set up to be as fast as it can.

Like textgen, they look the first layer's input up in a table where that helps.
"""

import logging

import numpy as np
import onnx.parser
import onnxruntime
import torch
from ai_edge_litert.interpreter import Interpreter
from onnxruntime.quantization import quantize_dynamic

from benchmarks.common import scratch
from textgen.backend import quietly, tf
from textgen.export.formats.litert import converter
from textgen.weights import gru_weights

ONNX_STEP = """
step (int32[B] ids, float[B, U] state) => (float[B, V] logits, float[B, U] next) {
    x = Gather(table, ids)
    product = MatMul(state, recurrent_kernel)
    h = Add(product, recurrent_bias)
    xz, xr, xn = Split<axis = 1>(x)
    hz, hr, hn = Split<axis = 1>(h)
    sum_z = Add(xz, hz)
    sum_r = Add(xr, hr)
    z = Sigmoid(sum_z)
    r = Sigmoid(sum_r)
    reset = Mul(r, hn)
    sum_n = Add(xn, reset)
    n = Tanh(sum_n)
    change = Sub(state, n)
    kept = Mul(z, change)
    next = Add(n, kept)
    scores = MatMul(next, dense_kernel)
    logits = Add(scores, dense_bias)
}"""

ONNX_SEQUENCE = """
sequence (int32[T, B] ids) => (float[T, 1, B, V] log_probabilities) {
    x = Gather(embedding, ids)
    y = GRU<hidden_size = UNITS, linear_before_reset = 1>(x, W, R, biases)
    scores = MatMul(y, dense_kernel)
    logits = Add(scores, dense_bias)
    log_probabilities = LogSoftmax(logits)
}"""


def onnx_session(model, graph, threads, int8=False):
    weights = model._weights
    kernel, recurrent_kernel, bias = gru_weights(weights, 0)
    arrays = {
        "embedding": weights["embedding"],
        "table": weights["embedding"] @ kernel + bias[0],
        "recurrent_kernel": recurrent_kernel,
        "recurrent_bias": bias[1],
        "W": kernel.T[None],
        "R": recurrent_kernel.T[None],
        "biases": bias.reshape(1, -1),
        "dense_kernel": weights["dense.kernel"],
        "dense_bias": weights["dense.bias"],
    }
    graph = graph.replace("UNITS", str(len(recurrent_kernel)))
    proto = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]>' + graph)
    used = {name for node in proto.graph.node for name in node.input} & set(arrays)
    proto.graph.initializer.extend(
        onnx.numpy_helper.from_array(arrays[name], name) for name in used
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with scratch() as folder:
        onnx.save(proto, file := folder / "model.onnx")
        if int8:
            logging.disable(logging.WARNING)
            quantize_dynamic(file, file, op_types_to_quantize=["MatMul"])
        return onnxruntime.InferenceSession(file, options)


def onnx_step(model, threads, int8):
    session = onnx_session(model, ONNX_STEP, threads, int8)
    return lambda ids, states: session.run(None, {"ids": ids, "state": states})


def litert_step(model, threads):
    converting = converter(model._manifest.shape, model._weights, rows=1)
    converting.optimizations = [tf.lite.Optimize.DEFAULT]  # int8
    with quietly():
        runtime = Interpreter(model_content=converting.convert(), num_threads=threads)
        runtime.allocate_tensors()
    signature = runtime.get_signature_runner()
    details = signature.get_input_details() | signature.get_output_details()
    ids_in, states_in, *results = (
        details[name]["index"] for name in ("ids", "states", "logits", "new_states")
    )

    def step(ids, states):
        runtime.set_tensor(ids_in, ids)
        runtime.set_tensor(states_in, states)
        runtime.invoke()
        return map(runtime.get_tensor, results)

    return step


def torch_step(model):
    """Only its speed is of interest, so its weights are random."""
    shape = model._manifest.shape
    embedding = torch.randn(shape.vocabulary_size, shape.embedding_dim)
    cell = torch.nn.GRUCell(shape.embedding_dim, shape.units).requires_grad_(False)
    dense = torch.nn.Linear(shape.units, shape.vocabulary_size).requires_grad_(False)

    def step(ids, states):
        states = cell(embedding[ids[0], None], torch.from_numpy(states))
        return dense(states).numpy(), states.numpy()

    return step


def sample(model, step, rows, length):
    """The quickest way to draw in NumPy: all the noise is made beforehand."""
    vocabulary = model.vocabulary
    noise = np.random.default_rng().standard_exponential((length, rows, len(vocabulary)), "f")
    noise = -0.8 * np.log(noise + 1e-30)
    noise[..., : vocabulary.first_character_id] = -np.inf
    ids = np.ones((length + 1, rows), np.int32)
    states = np.zeros((rows, model._manifest.shape.units), np.float32)
    for turn in range(length):
        logits, states = step(ids[turn], states)
        ids[turn + 1] = (logits + noise[turn]).argmax(axis=1)
    return [vocabulary.decode(row) for row in ids.T]
