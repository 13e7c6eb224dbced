"""The sampling kernels, held to NumPy, and NumPy to Keras."""

import numpy as np
import pytest

from textgen import MyModel
from textgen.kernels.compiled import CompiledNetwork
from textgen.kernels.network import Rows, Rules, Sampling
from textgen.kernels.reference import ReferenceNetwork
from textgen.vocabulary import END_ID, START_ID
from textgen.weights import Shape

from .helpers import assert_close, random_weights

shapes = pytest.mark.parametrize("shape", [Shape(9, 3, 7, 1), Shape(101, 8, 40, 3)], ids=str)


def stepped(network, ids):
    states, logits = network.fresh_states(len(ids)), []
    for column in ids.T:
        next_logits, states = network.step(column, states)
        logits.append(next_logits)
    return np.stack(logits, axis=1)


def random_ids(shape, rows):
    return np.random.default_rng(0).integers(shape.vocabulary_size, size=(rows, 6), dtype=np.int32)


def rows_of(network, ids, lengths):
    starts = np.arange(len(ids), dtype=np.int64) * ids.shape[1]
    return Rows(ids.flatten(), starts, starts + lengths, network.fresh_states(len(ids)))


@shapes
def test_numpy_matches_keras(shape):
    weights, ids = random_weights(shape), random_ids(shape, 4)
    net = MyModel(shape.vocabulary_size, shape.embedding_dim, shape.units, layers=shape.layers)
    net.set_weights(list(weights.values()))
    assert_close(stepped(ReferenceNetwork(shape, weights, False), ids), net(ids), 1e-5)


@shapes
@pytest.mark.parametrize("rows", [1, 13, 79])
@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-5), (True, 1e-2)])
def test_c_matches_numpy(path, shape, rows, int8, tolerance):
    weights, ids = random_weights(shape), random_ids(shape, rows)
    ours, reference = (
        CompiledNetwork(shape, weights, int8, path),
        ReferenceNetwork(shape, weights, int8, path.state_scale),
    )
    assert_close(stepped(ours, ids), stepped(reference, ids), tolerance)
    lengths = (5 + np.arange(rows)) % 6
    assert_close(*(n.read(rows_of(n, ids, lengths)) for n in (ours, reference)), tolerance)


@shapes
@pytest.mark.parametrize("temperature", [0, 1e-30, 0.8, 1e6])
def test_c_and_numpy_draw_the_same_ids(path, shape, temperature):
    weights, results = random_weights(shape), []
    for network in (
        CompiledNetwork(shape, weights, False, path),
        ReferenceNetwork(shape, weights, False),
    ):
        rows = rows_of(network, np.full((40, 11), START_ID, np.int32), 10)
        rules = Rules(temperature, 0, 1, 0, 0, first_character_id=4, may_end=True, memory=1)
        network.write(rows, Sampling(rules, np.arange(40, dtype=np.uint64)))
        results.append((rows.ids.tolist(), rows.cursors.tolist()))
        assert END_ID not in rows.ids[1::11], "an item is never empty"
    assert results[0] == results[1]


def test_rows_outside_the_ids_never_reach_the_c(path):
    shape = Shape(9, 3, 7, 1)
    network = CompiledNetwork(shape, random_weights(shape), False, path)
    with pytest.raises(ValueError, match="within the ids"):
        network.read(rows_of(network, random_ids(shape, 2), 6))
    with pytest.raises(ValueError, match="ids must be from 0 to 8"):
        network.step(np.array([9], np.int32), network.fresh_states(1))
