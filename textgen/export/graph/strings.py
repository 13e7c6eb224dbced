"""Strings to ids and back, inside a graph."""

import sys

import numpy as np

from textgen.backend import Tensor, quietly, tf
from textgen.vocabulary import UNKNOWN_ID, Vocabulary, code_points

if sys.platform == "win32":  # tensorflow-text has no wheel there; these are the same operations

    def _split(strings: Tensor) -> Tensor:
        return tf.strings.unicode_decode(strings, "UTF-8")

    def _join(points: Tensor) -> Tensor:
        return tf.strings.unicode_encode(points, "UTF-8")

else:
    with quietly():
        from tensorflow_text import UnicodeCharTokenizer

    _split, _join = UnicodeCharTokenizer().tokenize, UnicodeCharTokenizer().detokenize


def encode(vocabulary: Vocabulary, strings: Tensor) -> Tensor:
    """Ragged ids, a row for each string. A search needs no table, which would need initialising."""
    known = code_points(vocabulary.characters).astype(np.int32)
    order = known.argsort().astype(np.int32)
    points = _split(strings)
    places = tf.minimum(tf.searchsorted(known[order], points.values), len(known) - 1)
    is_known = tf.gather(known[order], places) == points.values
    ids = tf.gather(order + vocabulary.first_character_id, places)
    return points.with_values(tf.where(is_known, ids, UNKNOWN_ID))


def decode(vocabulary: Vocabulary, ids: Tensor) -> Tensor:
    """A string for each row of ids, without those that stand for no character."""
    first = vocabulary.first_character_id
    places = tf.ragged.boolean_mask(ids - first, ids >= first)
    return _join(tf.gather(code_points(vocabulary.characters).astype(np.int32), places))
