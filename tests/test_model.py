"""MyModel as a Keras user meets it."""

import numpy as np
import pytest

import textgen
from textgen import MyModel
from textgen.backend import keras, tf
from textgen.kernels.paths import SUPPORTED
from textgen.training.batches import Window
from textgen.training.network.optimizer import MuonAdamW, whitener

from .helpers import assert_close, traced_operations

IDS = np.random.default_rng(0).integers(10, size=(11, 7))
X, Y = IDS[:, :-1], IDS[:, 1:]


class StockSteps(MyModel):
    train_step = keras.Model.train_step
    test_step = keras.Model.test_step


def compiled(net, **options):
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    net.compile(keras.optimizers.SGD(0.5), loss, **options)
    return net


def test_call_takes_and_returns_one_state_tensor():
    net = MyModel(10, 4, 6, layers=2, seed=0)
    variables = len(net.variables)
    first, states = net(X[:, :2], return_state=True)
    assert states.shape == (11, 12)
    assert_close(np.concatenate([first, net(X[:, 2:], states=states)], axis=1), net(X), 1e-5)
    assert len(net.variables) == variables


def test_summary_works_before_any_call():
    lines = []
    MyModel(10, 4, 6).summary(print_fn=lines.append)
    assert "(None, None, 10)" in "".join(lines)
    assert "326" in "".join(lines)


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize("kernels", ["portable", "none"])
def test_fit_and_evaluate_equal_the_stock_steps(kernels, eager, monkeypatch):
    """With a regularizer, sample weights, metrics and a short last batch."""
    if kernels != "none" and not SUPPORTED:
        pytest.skip("the C kernels are not built")
    monkeypatch.setenv("TEXTGEN_KERNELS", kernels)
    weights = np.random.default_rng(1).random(Y.shape).astype("f")
    data = tf.data.Dataset.from_tensor_slices((X, Y, weights)).batch(4)
    results = []
    for model_class in MyModel, StockSteps:
        net = model_class(10, 4, 7, seed=0)
        net.dense.kernel.regularizer = keras.regularizers.L2(0.1)
        compiled(net, weighted_metrics=["sparse_categorical_accuracy"], run_eagerly=eager)
        history = net.fit(data, validation_data=data, epochs=2, shuffle=False, verbose=0).history
        results.append((history, net.get_weights()))
    (history, learnt), (stock_history, stock_learnt) = results
    assert history.keys() == stock_history.keys()
    for pair in zip(
        [*history.values(), *learnt], [*stock_history.values(), *stock_learnt], strict=True
    ):
        assert_close(*pair, 1e-4)


def test_windows_carry_the_state(with_and_without_c):
    net = compiled(MyModel(10, 4, 7, seed=0))
    net.dense.kernel.assign(net.dense.kernel * 30)
    net._carry_states(11, 11)
    ids, going_on = X.astype("i"), np.zeros((11, 3), bool)
    pieces = [net._forward(Window(part, going_on), False) for part in (ids[:, :3], ids[:, 3:])]
    assert_close(np.concatenate(pieces, axis=1), net(X), 2e-2)


def test_a_subclass_s_call_is_not_bypassed():
    class Certain(MyModel):
        def call(self, inputs, **options):
            return super().call(inputs, **options) + 100 * tf.one_hot(inputs, 10)

    assert compiled(Certain(10, 4, 7)).evaluate(X, X, verbose=0) < 1e-6


@pytest.mark.skipif(not SUPPORTED, reason="the C kernels are not built")
def test_the_steps_use_the_c_and_call_does_not():
    net, batch = compiled(MyModel(10, 4, 7)), (tf.constant(X), tf.constant(Y))
    assert "PyFunc" in traced_operations(net.train_step, batch)
    assert "PyFunc" in traced_operations(net.test_step, batch)
    assert "PyFunc" not in traced_operations(net, batch[0])


def test_keras_can_save_and_load_it():
    net = MyModel(10, 4, 7, layers=2)
    net.save("net.keras")
    np.testing.assert_array_equal(keras.saving.load_model("net.keras")(X), net(X))


def test_from_checkpoint_scores_as_the_loaded_model_does(prose_folder):
    model, net = textgen.load(prose_folder), MyModel.from_checkpoint(prose_folder)
    text = "So foul and fair a day I have not seen."
    ids = np.insert(model.vocabulary.encode(text), 0, 1)[None]
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)(
        ids[:, 1:], net(ids[:, :-1])
    )
    assert model.score(text).nats_per_char == pytest.approx(float(loss), abs=1e-5)


@pytest.mark.parametrize("table", ["embedding", "output"])
@pytest.mark.parametrize(("ids", "share"), [(30, 0.62), (3000, 0.17)])
def test_rare_ids_take_short_steps_in_a_large_alphabet(table, ids, share):
    gradient = np.ones((ids, 4), np.float32)
    gradient[0] = 0.15
    turned = np.transpose if table == "output" else np.asarray
    weight = keras.Variable(turned(0 * gradient))
    MuonAdamW(0.01, **{table: weight.path}).apply([tf.constant(turned(gradient))], [weight])
    rare, common = turned(weight.numpy())[:2, 0]
    assert rare / common == pytest.approx(share, abs=0.01)  # plain Adam gives 1
    assert common == pytest.approx(-0.02 if table == "output" else -0.01, rel=0.01)


def test_the_decay_share_scales_each_weight_s_decay():
    weights = [
        keras.Variable(np.ones((4, 12), "f"), name=n) for n in ("recurrent_kernel", "a", "b")
    ]
    optimizer = MuonAdamW(0.1, decay_share=0.25, output=weights[2].path)
    optimizer.apply([tf.zeros((4, 12))] * 3, weights)
    lost = [1 - weight.numpy()[0, 0] for weight in weights]
    assert lost == pytest.approx([0.01, 0.0025, 0.01], rel=0.02)


def test_muon_evens_out_singular_values(with_and_without_c):
    matrix = np.random.default_rng(0).normal(size=(16, 48)) * np.geomspace(1, 10, 16)[:, None]
    values = np.linalg.svd(
        whitener(tf.constant(matrix, tf.float32)) @ (matrix / np.linalg.norm(matrix)),
        compute_uv=False,
    )
    assert 0.5 < values.min() < values.max() < 1.3
