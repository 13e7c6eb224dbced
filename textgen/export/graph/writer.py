"""The one-step generator in a graph, and the loops over it that write and score."""

from typing import Any

import numpy as np

from textgen.backend import Tensor, tf
from textgen.checkpoint.manifest import Manifest
from textgen.export.graph.drawing import draw, fresh_seeds
from textgen.export.graph.network import GraphNetwork
from textgen.export.graph.strings import decode, encode
from textgen.generation.labels import opener_for
from textgen.generation.settings import Settings
from textgen.vocabulary import END_ID, FIRST_LABEL_ID, START_ID, UNKNOWN_ID, UNKNOWN_NATS
from textgen.wording import listed

_BLOCK = 256  # steps; XLA compiles once for each size of its result


class GraphWriter(tf.Module):
    def __init__(
        self,
        network: GraphNetwork,
        manifest: Manifest,
        settings: Settings,
        knows_start: bool = True,
    ) -> None:
        """`knows_start` says whether the network was trained to read a start id before a text."""
        super().__init__()
        self._network = network
        self._manifest, self._settings, self._knows_start = manifest, settings, knows_start
        self._vocabulary, self._writes_items = manifest.vocabulary, manifest.mode != "prose"
        # Traced now for every batch size, so that no call traces again, saved or not.
        self.generate_one_step = tf.function(self._generate_one_step, autograph=False)
        for states in None, tf.TensorSpec([None, network.state_size]):
            self.generate_one_step.get_concrete_function(tf.TensorSpec([None], tf.string), states)

    def _generate_one_step(self, inputs: Tensor, states: Tensor = None) -> tuple[Tensor, Tensor]:
        rows, seeds = tf.shape(inputs), fresh_seeds(tf.shape(inputs))
        states = self._zero_states(inputs) if states is None else states
        is_fresh, is_empty = tf.reduce_all(states == 0, axis=1), inputs == ""
        opener = opener_for(self._manifest, self._settings.label)
        openers = tf.ragged.boolean_mask(
            tf.fill(rows, opener)[:, None], (is_fresh & (is_empty | self._knows_start))[:, None]
        )
        ids = tf.concat([openers, encode(self._vocabulary, inputs)], axis=1)
        logits, states, _ = self._read(ids, states)
        temperature = tf.fill(rows, float(self._settings.temperature))
        drawn = draw(self._drawable(logits, ~is_empty), temperature, seeds, 0, self._settings)
        drawn = tf.where(is_empty & ~is_fresh, END_ID, drawn)  # what has ended stays so
        return decode(self._vocabulary, drawn[:, None]), states

    def _generate(
        self,
        prompt: Tensor,
        label: Tensor,
        length: Tensor,
        seed: Tensor,
        temperature: Tensor,
        with_xla: bool,
    ) -> tuple[Tensor, Tensor]:
        """Each row's text, and why it finished."""
        are_sound = tf.reduce_all((temperature >= 0) & (temperature <= 1e6) & (length >= 0))
        message = "temperature must be from 0 to 1,000,000, and length at least 0."
        tf.debugging.Assert(are_sound, [message])
        openers = tf.where(label == "", self._drawn_openers(seed), self._openers(label))
        ids = tf.concat([openers[:, None], encode(self._vocabulary, prompt)], axis=1)
        logits, states, _ = self._read(ids, self._zero_states(prompt))
        block = tf.function(self._write_block, jit_compile=with_xla, autograph=False)

        def write_more(turn: Tensor, carried: Any, pieces: Tensor) -> Any:
            carried, ids = block(turn, carried, length, seed, temperature)
            return (
                turn + _BLOCK,
                carried,
                pieces.write(pieces.size(), decode(self._vocabulary, ids)),
            )

        carried = self._drawable(logits, prompt != ""), states, tf.zeros_like(prompt, tf.bool)
        pieces = tf.TensorArray(tf.string, 1, dynamic_size=True).write(0, prompt)
        _, (_, _, has_ended), pieces = tf.while_loop(
            lambda turn, carried, _: tf.reduce_any((turn < length) & ~carried[2]),
            write_more,
            (0, carried, pieces),
        )
        return tf.strings.reduce_join(pieces.stack(), axis=0), tf.where(has_ended, "end", "length")

    def _score(self, text: Tensor, label: Tensor) -> Tensor:
        """Each row's loss, in nats a character."""
        ends = tf.fill([tf.size(text), int(self._writes_items)], END_ID)
        ids = tf.concat(
            [self._openers(label)[:, None], encode(self._vocabulary, text), ends], axis=1
        )
        _, _, nats = self._read(ids, self._zero_states(text))
        nats += UNKNOWN_NATS * tf.reduce_sum(tf.cast(ids == UNKNOWN_ID, tf.float64), axis=1)
        return tf.cast(nats / tf.cast(ids.row_lengths() - 1, tf.float64), tf.float32)

    def _write_block(
        self, first: Tensor, carried: Any, length: Tensor, seed: Tensor, temperature: Tensor
    ) -> tuple[Any, Tensor]:
        """`carried` is the logits to draw from, the states, and which rows have ended."""

        def is_going_on(turn: Tensor, has_ended: Tensor) -> Tensor:
            return (first + turn < length) & ~has_ended

        def write_one(turn: Tensor, carried: Any, written: Tensor) -> Any:
            logits, states, has_ended = carried
            ids = draw(logits, temperature, seed, first + turn, self._settings)
            ids = tf.where(is_going_on(turn, has_ended), ids, UNKNOWN_ID)
            logits, states = self._network.step(ids, states)
            carried = self._drawable(logits, True), states, has_ended | (ids == END_ID)
            return turn + 1, carried, tf.tensor_scatter_nd_update(written, [[turn]], [ids])

        _, carried, written = tf.while_loop(
            lambda turn, carried, _: (turn < _BLOCK) & tf.reduce_any(is_going_on(turn, carried[2])),
            write_one,
            (0, carried, tf.fill([_BLOCK, tf.size(seed)], UNKNOWN_ID)),
        )
        return carried, tf.transpose(written)

    def _read(self, ids: Tensor, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits and states after ragged ids, and the nats of all but each row's first."""
        columns = tf.transpose(ids.to_tensor(default_value=-1))

        def read_one(turn: Tensor, logits: Tensor, states: Tensor, nats: Tensor) -> Any:
            is_real, column = columns[turn] >= 0, tf.maximum(columns[turn], 0)
            surprise = tf.nn.sparse_softmax_cross_entropy_with_logits(column, logits)
            nats += tf.cast(tf.where(is_real & (turn > 0), surprise, 0.0), tf.float64)
            pairs = zip(self._network.step(column, states), (logits, states), strict=True)
            return turn + 1, *(tf.where(is_real[:, None], *pair) for pair in pairs), nats

        rows = tf.shape(states)[0]
        start = 0, tf.zeros([rows, len(self._vocabulary)]), states, tf.zeros([rows], tf.float64)
        return tf.while_loop(lambda turn, *_: turn < tf.shape(columns)[0], read_one, start)[1:]

    def _drawable(self, logits: Tensor, has_begun: Tensor) -> Tensor:
        """The characters' logits, and the end's where an item has begun."""
        ids = np.arange(len(self._vocabulary))
        may_end = tf.reshape(has_begun, [-1, 1]) & (ids == END_ID) & self._writes_items
        return tf.where(may_end | (ids >= self._vocabulary.first_character_id), logits, -np.inf)

    def _zero_states(self, strings: Tensor) -> Tensor:
        return tf.zeros([tf.size(strings), self._network.state_size])

    def _openers(self, label: Tensor) -> Tensor:
        labels = self._vocabulary.labels
        matches = label[:, None] == tf.constant(["", *labels])
        message = (
            f'label must be "" or one of the model\'s: {listed(labels, 100) or "it has none"}.'
        )
        tf.debugging.Assert(tf.reduce_all(tf.reduce_any(matches, axis=1)), [message])
        return tf.gather(
            [START_ID, *self._vocabulary.label_ids.values()], tf.argmax(matches, axis=1)
        )

    def _drawn_openers(self, seed: Tensor) -> Tensor:
        """A label for each seed, as often as the corpus has it."""
        if not any(self._manifest.label_counts):
            return tf.fill(tf.shape(seed), START_ID)
        logits = tf.math.log(tf.constant([self._manifest.label_counts], tf.float32))
        return FIRST_LABEL_ID + draw(logits, tf.ones([1]), seed, tf.int32.max, Settings())
