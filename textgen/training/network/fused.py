"""The C kernels as differentiable TensorFlow operations."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textgen.backend import Tensor, tf
from textgen.kernels import loss, product, scan
from textgen.kernels.paths import UNIT_MULTIPLE, KernelPath, chosen_path


def training_path() -> KernelPath | None:
    """The kernels to train with. None leaves it to Keras, which on a GPU takes cuDNN."""
    return None if tf.config.get_visible_devices("GPU") else chosen_path()


def matmul(
    path: KernelPath, a: Tensor, b: Tensor, transpose_a: bool = False, transpose_b: bool = False
) -> Tensor:
    """`tf.matmul` for two float32 matrices, without a gradient."""

    def compute(a: Any, b: Any) -> list[Any]:
        return [product.matmul(path, a.T if transpose_a else a, b.T if transpose_b else b)]

    shape = a.shape[1 if transpose_a else 0], b.shape[0 if transpose_b else 1]
    return _call(compute, [a, b], [shape])[0]


def project(path: KernelPath, x: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """`x @ kernel + bias`, for two matrices."""

    def forward(x: Any, kernel: Any, bias: Any) -> Any:
        result = product.matmul(path, x, kernel)
        result += bias
        return result

    def backward(x: Any, kernel: Any, d: Any) -> list[Any]:
        return [product.matmul(path, d, kernel.T), product.matmul(path, x.T, d), d.sum(axis=0)]

    @tf.custom_gradient
    def with_gradient(x: Tensor, kernel: Tensor, bias: Tensor) -> Any:
        (result,) = _call(forward, [x, kernel, bias], [(x.shape[0], kernel.shape[1])])
        return result, lambda d: _call(
            backward, [x, kernel, d], [x.shape, kernel.shape, bias.shape]
        )

    return with_gradient(*map(tf.convert_to_tensor, (x, kernel, bias)))


def cross_entropy(path: KernelPath, targets: Tensor, logits: Tensor) -> Tensor:
    """`tf.nn.sparse_softmax_cross_entropy_with_logits`."""
    ids = tf.reshape(tf.cast(targets, tf.int32), [-1])

    @tf.custom_gradient
    def with_gradient(rows: Tensor) -> Any:
        (losses,) = _call(partial(loss.forward, path), [rows, ids], [ids.shape])
        return losses, lambda d: _call(partial(loss.backward, path), [rows, ids, d], [rows.shape])

    losses = with_gradient(tf.reshape(logits, [-1, tf.shape(logits)[-1]]))
    return tf.reshape(losses, tf.shape(targets))


def gru_scan(
    path: KernelPath,
    table: Tensor,
    kernel: Tensor,
    bias: Tensor,
    state: Tensor,
    ids: Tensor,
    restarts: Tensor,
    dropout: Tensor,
) -> tuple[Tensor, Tensor]:
    """A GRU layer's outputs and last state, for the arguments of `kernels.scan.forward`."""
    units = kernel.shape[0]
    if extra := -units % UNIT_MULTIPLE:

        def widen(x: Tensor) -> Tensor:
            return tf.pad(x, [[0, 0], [0, extra]])

        def widen_gates(x: Tensor) -> Tensor:
            return tf.reshape(widen(tf.reshape(x, [-1, units])), [-1, 3 * (units + extra)])

        kernel = tf.pad(widen_gates(kernel), [[0, extra], [0, 0]])
        wide = widen_gates(table), kernel, widen_gates(bias)[0], widen(state)
        outputs, state = gru_scan(path, *wide, ids, restarts, widen(dropout))
        return outputs[..., :units], state[:, :units]

    def forward(*arrays: Any) -> list[Any]:
        outputs, states, gates = scan.forward(path, *arrays)
        return [outputs, states[-1].copy(), states, gates]

    @tf.custom_gradient
    def with_gradient(table: Tensor, kernel: Tensor, bias: Tensor, state: Tensor) -> Any:
        inputs = [table, kernel, bias, state]
        shapes = [(*ids.shape, units), state.shape, None, None]
        outputs, last, *kept = _call(forward, [*inputs, ids, restarts, dropout], shapes)

        def gradient(d_outputs: Tensor, d_last: Tensor) -> list[Tensor]:
            arguments = [table, kernel, ids, restarts, dropout, *kept, d_outputs, d_last]
            return _call(partial(scan.backward, path), arguments, [x.shape for x in inputs])

        return (outputs, last), gradient

    return with_gradient(*map(tf.convert_to_tensor, (table, kernel, bias, state)))


def _call(function: Callable[..., Any], inputs: list[Tensor], shapes: list[Any]) -> list[Tensor]:
    outputs = tf.numpy_function(function, inputs, [tf.float32] * len(shapes))
    outputs = tf.nest.flatten(outputs)
    for output, shape in zip(outputs, shapes, strict=True):
        output.set_shape(shape)
    return outputs
