"""The forward pass of `train_step` and `test_step`.

It computes what `MyModel.call` does, over the same variables. It adds what only training needs:
rows that restart mid-window, masks on the weights, and on a CPU the speed of the C scan.
"""

from typing import TYPE_CHECKING

from textgen.backend import Tensor, keras, tf
from textgen.kernels.memory import keep_freed_memory
from textgen.kernels.paths import KernelPath
from textgen.training.batches import Window
from textgen.training.network import fused
from textgen.training.network.shortlist import Shortlist

if TYPE_CHECKING:
    from textgen.training.network.model import MyModel


def fused_forward(
    net: "MyModel",
    path: KernelPath,
    window: Window,
    states: Tensor,
    training: bool,
    scored: Shortlist | None = None,
) -> tuple[Tensor, Tensor]:
    keep_freed_memory()
    batch, length = tf.unstack(tf.shape(window.ids))
    # The first layer's input depends on the character alone, so it is worked out once for each.
    characters, entries = tf.unique(tf.reshape(window.ids, [-1]))
    x = _embed(net, characters, training)  # (entries, features)
    new_states = []
    for gru, state in zip(net.grus, tf.split(states, len(net.grus), axis=1), strict=True):
        table = fused.project(path, x, gru.cell.kernel, gru.cell.bias[0])
        kernel = _recurrent_kernel(net, gru, training)
        dropout = net.dropout(tf.ones_like(state)[:, None], training=training)[:, 0]
        ids = tf.reshape(entries, [batch, length])
        x, state = fused.gru_scan(
            path, table, kernel, gru.cell.bias[1], state, ids, window.restarts, dropout
        )
        x, entries = tf.reshape(x, [-1, gru.units]), tf.range(batch * length)
        new_states.append(state)
    kernel, bias = net.dense.kernel, net.dense.bias
    if scored is not None:
        kernel, bias = scored.columns_of(kernel), scored.columns_of(bias) + scored.log_weights
    logits = fused.project(path, x, kernel, bias)
    return tf.reshape(logits, [batch, length, tf.shape(bias)[0]]), tf.concat(new_states, axis=1)


def keras_forward(
    net: "MyModel", window: Window, states: Tensor, training: bool
) -> tuple[Tensor, Tensor]:
    """cuDNN cannot restart a row mid-window, so each stretch between restarts becomes a row."""
    batch, length = tf.unstack(tf.shape(window.ids))
    begins = tf.reshape(window.restarts | (tf.range(length) == 0), [-1])
    firsts = tf.cast(tf.where(begins)[:, 0], tf.int32)  # (stretches,)
    stretch = tf.cumsum(tf.cast(begins, tf.int32)) - 1  # (batch * length,)
    offset = tf.range(batch * length) - tf.gather(firsts, stretch)
    places = tf.stack([stretch, offset], axis=1)
    shape = [tf.size(firsts), tf.reduce_max(offset) + 1]
    carried = ~tf.gather(tf.reshape(window.restarts, [-1]), firsts)[:, None]
    states = tf.gather(states, firsts // length) * tf.cast(carried, states.dtype)

    x = _embed(net, tf.scatter_nd(places, tf.reshape(window.ids, [-1]), shape), training)
    new_states = []
    for gru, state in zip(net.grus, tf.split(states, len(net.grus), axis=1), strict=True):
        x = _run_gru(gru, _recurrent_kernel(net, gru, training), x, state)
        new_states.append(tf.gather_nd(x, places[length - 1 :: length]))
        x = net.dropout(x, training=training)
    x = tf.reshape(tf.gather_nd(x, places), [batch, length, net.grus[-1].units])
    return net.dense(x), tf.concat(new_states, axis=1)


def forward_by_call(
    net: "MyModel", window: Window, states: Tensor, training: bool
) -> tuple[Tensor, Tensor]:
    """For a subclass with a `call` of its own: calls it on the columns between restarts."""
    length = tf.shape(window.ids)[1]
    begins = tf.reduce_any(window.restarts, axis=0) | (tf.range(length) == 0)
    cuts = tf.concat([tf.cast(tf.where(begins)[:, 0], tf.int32), [length]], axis=0)

    def advance(i: Tensor, before: Tensor, pieces: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fresh = tf.where(window.restarts[:, cuts[i], None], 0.0, before)
        ids = window.ids[:, cuts[i] : cuts[i + 1]]
        logits, after = net(ids, states=fresh, return_state=True, training=training)
        after = tf.ensure_shape(tf.cast(after, tf.float32), before.shape)
        return i + 1, after, pieces.write(i, tf.transpose(logits, [1, 0, 2]))

    count = tf.size(cuts) - 1
    pieces = tf.TensorArray(tf.float32, count, infer_shape=False)
    _, states, pieces = tf.while_loop(lambda i, *_: i < count, advance, (0, states, pieces))
    logits = tf.ensure_shape(pieces.concat(), [None, None, net.dense.units])
    return tf.transpose(logits, [1, 0, 2]), states


def _embed(net: "MyModel", ids: Tensor, training: bool) -> Tensor:
    x = net.embedding(ids)
    if not (training and net.embedding_dropout.rate):
        return x
    mask = net.embedding_dropout(tf.ones(net.embedding.embeddings.shape), training=True)
    return x * tf.cast(tf.gather(mask, ids), x.dtype)


def _recurrent_kernel(net: "MyModel", gru: keras.layers.GRU, training: bool) -> Tensor:
    """Masking the kernel's rows keeps cuDNN, which Keras's own `recurrent_dropout` turns off."""
    kernel = tf.convert_to_tensor(gru.cell.recurrent_kernel)
    if not (training and net.recurrent_dropout.rate):
        return kernel
    mask = net.recurrent_dropout(tf.ones([gru.units, 1]), training=True)
    return kernel * tf.cast(mask, kernel.dtype)


def _run_gru(gru: keras.layers.GRU, recurrent_kernel: Tensor, x: Tensor, state: Tensor) -> Tensor:
    with keras.StatelessScope([(gru.cell.recurrent_kernel, recurrent_kernel)]):
        return gru(x, initial_state=state)[0]
