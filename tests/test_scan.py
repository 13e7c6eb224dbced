"""The training passes, held to Keras's own GRU."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgen import MyModel
from textgen.backend import tf
from textgen.kernels import product, scan
from textgen.kernels.paths import SUPPORTED
from textgen.training.batches import Window
from textgen.training.network.forward import forward_by_call, fused_forward, keras_forward
from textgen.training.network.fused import cross_entropy
from textgen.weights import Shape

from .helpers import assert_close, random_weights

VOCABULARY = 11
SIZES = [(7, 1, 1, 1), (7, 13, 5, 2), (32, 1, 9, 1), (80, 13, 1, 1), (64, 19, 6, 2)]
sizes = pytest.mark.parametrize(("units", "batch", "length", "layers"), SIZES)
needs_c = pytest.mark.skipif(not SUPPORTED, reason="the C kernels are not built")


def tolerance(path):
    return 3e-2 if path.per_word == 2 else 3e-5  # bfloat16 has eight bits


def network(units, layers, **options):
    net = MyModel(VOCABULARY, 5, units, layers=layers, **options)
    net.set_weights(list(random_weights(Shape(VOCABULARY, 5, units, layers)).values()))
    return net


def inputs(net, batch, length, seed=0):
    random = np.random.default_rng(seed)
    ids = random.integers(VOCABULARY, size=(batch, length), dtype=np.int32)
    restarts = random.random((batch, length)) < 0.25
    restarts[0, 0] = False
    states = random.uniform(-1, 1, (batch, net.state_size)).astype("f")
    return Window(tf.constant(ids), tf.constant(restarts)), tf.constant(states)


def one_step_at_a_time(net, window, states):
    logits = []
    for step in range(window.ids.shape[1]):
        states = tf.where(window.restarts[:, step, None], 0.0, states)
        column, states = net(window.ids[:, step, None], states=states, return_state=True)
        logits.append(column)
    return tf.concat(logits, axis=1), states


def outputs_and_gradients(net, forward, batches):
    """All the forward passes come before the one backward pass."""
    first_states = [states for _, states in batches]
    with tf.GradientTape() as tape:
        tape.watch(first_states)
        outputs = [output for batch in batches for output in forward(*batch)]
        loss = sum(tf.reduce_sum(tf.sin(output + n)) for n, output in enumerate(outputs))
    gradients = tape.gradient(loss, [*first_states, *net.trainable_weights])
    return [tf.convert_to_tensor(x) for x in [*outputs, *gradients]]


def assert_matches_keras(net, forward, batches, tolerance):
    expected = outputs_and_gradients(net, lambda *batch: one_step_at_a_time(net, *batch), batches)
    for pair in zip(outputs_and_gradients(net, forward, batches), expected, strict=True):
        assert_close(*pair, tolerance)


@sizes
def test_the_c_scan_matches_keras_with_two_forward_passes(path, units, batch, length, layers):
    net = network(units, layers)
    batches = [inputs(net, batch, length, seed) for seed in range(2)]
    assert_matches_keras(
        net, lambda w, s: fused_forward(net, path, w, s, False), batches, tolerance(path)
    )


@sizes
@pytest.mark.parametrize("forward", [keras_forward, forward_by_call])
def test_restarts_without_c_match_keras(forward, units, batch, length, layers):
    net = network(units, layers)
    assert_matches_keras(
        net, lambda w, s: forward(net, w, s, False), [inputs(net, batch, length)], 3e-5
    )


def test_both_passes_drop_the_same_units(path):
    def results(forward):
        net = network(24, 2, dropout=0.4, recurrent_dropout=0.3, seed=1)
        window, states = inputs(net, 5, 4)
        batch = Window(window.ids, tf.zeros_like(window.restarts)), states
        return outputs_and_gradients(net, lambda *batch: forward(net, *batch), [batch])

    fused = results(lambda net, *batch: fused_forward(net, path, *batch, True))
    for pair in zip(fused, results(lambda *batch: keras_forward(*batch, True)), strict=True):
        assert_close(*pair, tolerance(path))
    assert (
        abs(fused[0] - results(lambda *batch: keras_forward(*batch, False))[0]).numpy().max() > 0.1
    )


def test_a_text_in_pieces_equals_the_text_whole(path):
    net = network(20, 2)
    window, states = inputs(net, 3, 12)
    whole, last = fused_forward(net, path, window, states, False)
    for piece in slice(0, 1), slice(1, 8), slice(8, 12):
        part = Window(window.ids[:, piece], window.restarts[:, piece])
        logits, states = fused_forward(net, path, part, states, False)
        np.testing.assert_array_equal(logits, whole[:, piece])
    np.testing.assert_array_equal(states, last)


@needs_c
@given(st.data(), st.integers(1, 110), st.sampled_from([1, 2, 7, 64, 601]), st.integers(1, 110))
def test_products_match_numpy_in_any_shape_and_order(data, rows, depth, columns):
    path = data.draw(st.sampled_from(list(SUPPORTED.values())))
    left, right = (
        # Small whole numbers are exact in bfloat16 too.
        np.random.default_rng(size)
        .integers(-9, 9, size)
        .astype("f", data.draw(st.sampled_from("CF")))
        for size in [(rows, depth), (depth, columns)]
    )
    np.testing.assert_array_equal(product.matmul(path, left, right), left @ right)


@pytest.mark.parametrize("size", [1, 16, 67, 4000])
def test_cross_entropy_matches_tensorflow(path, size):
    random = np.random.default_rng(size)
    logits = tf.constant(random.normal(0, 30, (3, 41, size)), tf.float32)
    targets, results = random.integers(size, size=(3, 41)), []
    for function in partial(cross_entropy, path), tf.nn.sparse_softmax_cross_entropy_with_logits:
        with tf.GradientTape() as tape:
            tape.watch(logits)
            losses = function(targets, logits)
            weighted = losses * np.arange(41)
        results.append((losses, tape.gradient(weighted, logits)))
    for pair in zip(*results, strict=True):
        assert_close(*pair, 1e-5)
    assert np.isnan(cross_entropy(path, targets, logits + np.inf)).all()


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("ids", np.full((2, 3), 4, "i")),
        ("ids", np.full((2, 3), -1, "i")),
        ("ids", np.zeros((2, 3), "q")),
        ("table", np.zeros((4, 47), "f")),
        ("bias", np.zeros(48, "d")),
        ("state", np.zeros((1, 16), "f")),
        ("restarts", np.zeros((2, 2), bool)),
    ],
)
def test_bad_arrays_never_reach_the_c(path, name, wrong):
    sizes = {"table": (4, 48), "kernel": (16, 48), "bias": 48, "state": (2, 16), "dropout": (2, 16)}
    arrays = {key: np.zeros(size, "f") for key, size in sizes.items()}
    arrays |= {"ids": np.zeros((2, 3), "i"), "restarts": np.zeros((2, 3), bool), name: wrong}
    with pytest.raises(ValueError, match=name):
        scan.forward(path, **arrays)
