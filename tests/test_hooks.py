"""Hooks, stock callbacks, and the ways to watch a run."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import textgen
from textgen import MyModel
from textgen.backend import keras, tf
from textgen.training.report.card import fenced

from .helpers import logged

SMALL = {"units": 16, "batch_size": 16, "seq_length": 32, "seed": 1}
KERAS_NAMES = [
    f"on_{what}_{when}"
    for what in ("epoch", "train_batch", "test", "test_batch")
    for when in ("begin", "end")
]
OTHER_NAMES = [
    f"on_{what}_{when}"
    for what in ("train_epoch", "train_batch", "val_epoch", "val_batch")
    for when in ("start", "end")
]


def counting(base, names, calls):
    def hook(name):
        return lambda self, *arguments, **options: calls.update([name])

    return type("Counting", (base,), {name: hook(name) for name in [*names, "on_before_update"]})


@pytest.mark.parametrize("names", [KERAS_NAMES, OTHER_NAMES], ids=["Keras's names", "the others"])
def test_a_subclass_and_a_callback_get_every_hook(book, names):
    by_model, by_callback = Counter(), Counter()
    model_class = counting(MyModel, names, by_model)
    callback = counting(keras.callbacks.Callback, names, by_callback)()
    textgen.train(book, "m", steps=100, **SMALL, model_class=model_class, callbacks=[callback])
    validations = len(logged("m", "val_loss"))
    assert by_model == by_callback
    assert [by_model[name] for name in names[:6]] == [2, 2, 100, 100, validations, validations]
    assert by_model[names[6]] == by_model[names[7]] >= validations > 2
    assert by_model["on_before_update"] == 100


def test_hooks_work_in_a_plain_fit_and_may_change_the_gradients():
    class FreezeEmbedding(keras.callbacks.Callback):
        def on_before_update(self, loss, gradients):
            losses.append(float(loss))
            return [tf.zeros_like(gradients[0]), *gradients[1:]]

    calls, losses, ids = Counter(), [], np.arange(40).reshape(8, 5) % 10
    net = counting(MyModel, KERAS_NAMES, calls)(10, 4, 7, seed=0)
    net.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    net.fit(ids, ids, batch_size=4, validation_data=(ids, ids), verbose=0)
    assert (calls["on_train_batch_end"], calls["on_before_update"], calls["on_test_end"]) == (
        2,
        2,
        1,
    )

    before = net.get_weights()
    history = net.fit(ids, ids, batch_size=4, callbacks=[FreezeEmbedding()], verbose=0).history
    same = [np.array_equal(old, new) for old, new in zip(before, net.get_weights(), strict=True)]
    assert same == [True] + [False] * 5
    assert history["loss"] == pytest.approx([np.mean(losses)])


def test_stock_callbacks_work(book):
    callbacks = [
        keras.callbacks.EarlyStopping(min_delta=10, patience=1),
        keras.callbacks.LearningRateScheduler(lambda epoch: 0.01 / (1 + epoch)),
        keras.callbacks.CSVLogger("epochs.csv"),
        keras.callbacks.ModelCheckpoint("best.keras", save_best_only=True),
    ]
    textgen.train(book, "m", epochs=9, **SMALL, callbacks=callbacks)
    header, *epochs = Path("epochs.csv").read_text().split()
    assert (header, len(epochs)) == ("epoch,learning_rate,loss,val_loss", 2)
    assert sorted(set(logged("m", "learning_rate"))) == [0.005, 0.01]
    losses = logged("m", "loss")
    assert float(epochs[1].split(",")[2]) == pytest.approx(np.mean(losses[len(losses) // 2 :]))
    assert isinstance(keras.saving.load_model("best.keras", compile=False), MyModel)


def test_the_log_has_the_users_schedule_and_each_step_s_own_figures(book):
    class Watch(keras.callbacks.Callback):
        def on_before_update(self, loss, gradients):
            seen.append((float(loss), float(tf.linalg.global_norm(gradients))))

    seen, schedule = [], keras.optimizers.schedules.ExponentialDecay(0.1, 1, 0.5)
    optimizer = keras.optimizers.SGD(schedule)
    textgen.train(book, "m", steps=3, **SMALL, optimizer=optimizer, callbacks=[Watch()])
    assert logged("m", "learning_rate") == pytest.approx([0.1, 0.05, 0.025])
    np.testing.assert_allclose(
        [logged("m", "loss"), logged("m", "gradient_norm")], np.transpose(seen), 1e-5
    )


def test_tensorboard_gets_the_same_across_a_resume(book):
    textgen.train(book, "m", steps=8, **SMALL, tensorboard=True)
    textgen.train(book, "m", steps=8, resume=True)
    for folder, key in ("train", "loss"), ("validation", "val_loss"):
        events = EventAccumulator(f"m/tensorboard/{folder}").Reload()
        losses = [event.tensor_proto.float_val[0] for event in events.Tensors("loss")]
        assert losses == pytest.approx(logged("m", key))
    assert len(events.Tensors("sample")) == 16


def test_info_draws_the_curves_and_the_card_has_the_facts(cli, prose_folder):
    shown = cli("info", prose_folder).out
    assert len(re.findall("[\u2801-\u28ff]", shown)) > 60
    assert "step 150" in shown
    card = (prose_folder / "README.md").read_text(encoding="utf-8")
    assert f"{min(logged(prose_folder, 'val_loss')):.3f} nats" in card
    assert textgen.load(prose_folder).generate(seed=0).strip() in card
    assert fenced("````\x1b") == "`````\n````\\x1b\n`````"
