"""What a user would otherwise run: stock Keras, and the TensorFlow tutorial's sampling loop."""

import time

import numpy as np

from textgen.backend import keras, tf

TUTORIAL_CHARACTERS = 1_003_854


def stock_keras(vocabulary_size, embedding_dim, units, layers=1):
    return keras.Sequential(
        [
            keras.layers.Embedding(vocabulary_size, embedding_dim),
            *(keras.layers.GRU(units, return_sequences=True) for _ in range(layers)),
            keras.layers.Dense(vocabulary_size),
        ]
    )


def fit_timer(net, optimizer, ids, batch, length, steps):
    """A function that measures the characters a second of a plain `fit`, tracing aside."""
    net.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    rows = np.resize(ids, (steps * batch, length + 1))
    data = tf.data.Dataset.from_tensor_slices((rows[:, :-1], rows[:, 1:])).batch(batch)

    def measure():
        ends = []
        clock = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
        )
        net.fit(data, callbacks=[clock], shuffle=False, verbose=0)
        return batch * length / np.diff(ends).mean()

    return measure


def measure_e():
    """E, the unit of training time: one epoch of the tutorial's model on tiny Shakespeare."""
    ids = np.random.default_rng(0).integers(65, size=100_000, dtype=np.int32)
    rate = fit_timer(stock_keras(65, 256, 1024), "adam", ids, batch=64, length=100, steps=7)()
    return TUTORIAL_CHARACTERS / rate


def tutorial_recipe(ids, vocabulary_size, budget):
    """Shuffled windows of 100, batches of 64, 1,024 units and Adam, for `budget` seconds."""
    net, ends = stock_keras(vocabulary_size, 256, 1024), []
    net.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    rows = tf.data.Dataset.from_tensor_slices(ids).batch(101, drop_remainder=True)
    data = rows.map(lambda row: (row[:-1], row[1:])).shuffle(10_000).batch(64, drop_remainder=True)

    def stop_in_time(batch, logs):
        ends.append(time.perf_counter())
        net.stop_training = ends[-1] - ends[0] >= budget

    clock = keras.callbacks.LambdaCallback(on_train_batch_end=stop_in_time)
    net.fit(data, epochs=10**6, callbacks=[clock], shuffle=False, verbose=0)
    return net


def tutorial_sampler(characters, units):
    """One `tf.function` from strings and states to a character and states, called in a loop."""
    to_id = keras.layers.StringLookup(vocabulary=list(characters))
    to_text = keras.layers.StringLookup(vocabulary=list(characters), invert=True)
    size = to_id.vocabulary_size()
    embedding = keras.layers.Embedding(size, 256)
    gru = keras.layers.GRU(units, return_sequences=True, return_state=True)
    dense = keras.layers.Dense(size)
    never_unknown = tf.one_hot(0, size, -np.inf, 0.0)

    @tf.function
    def one_step(strings, states):
        ids = to_id(tf.strings.unicode_split(strings, "UTF-8")).to_tensor()
        outputs, states = gru(embedding(ids), initial_state=states)
        logits = dense(outputs)[:, -1] / 0.8 + never_unknown
        return to_text(tf.random.categorical(logits, 1)[:, 0]), states

    def sample(length):
        text, states, pieces = tf.constant([characters[0]]), None, []
        for _ in range(length):
            text, states = one_step(text, states)
            pieces.append(text)
        return tf.strings.join(pieces)[0].numpy().decode()

    sample(3)  # traces
    return sample
