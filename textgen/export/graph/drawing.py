"""Logits to a drawn id. A row's noise is a hash of its own seed, so no row affects another."""

import numpy as np

from textgen.backend import Tensor, tf
from textgen.generation.settings import Settings


def fresh_seeds(shape: Tensor) -> Tensor:
    return tf.random.uniform(shape, maxval=tf.int32.max, dtype=tf.int32)


def draw(
    logits: Tensor, temperature: Tensor, seeds: Tensor, turn: Tensor, settings: Settings
) -> Tensor:
    """An id for each row. Each `turn` of a seed is an unrelated draw."""
    temperature = temperature[:, None]
    logits -= tf.reduce_max(logits, axis=1, keepdims=True)
    logits = _truncated(logits / tf.maximum(temperature, 1e-30), settings)
    keys = _scrambled(_scrambled(tf.cast(seeds, tf.uint32)) + tf.cast(turn, tf.uint32))
    bits = _scrambled(
        keys[:, None] ^ _scrambled(np.arange(1, logits.shape[1] + 1, dtype=np.uint32))
    )
    uniform = (tf.cast(tf.bitwise.right_shift(bits, 9), tf.float32) + 0.5) * 2.0**-23
    # The largest of logits plus Gumbel noise is a draw from their softmax.
    noise = tf.where(temperature > 0, -tf.math.log(-tf.math.log(uniform)), 0.0)
    return tf.argmax(logits + noise, axis=1, output_type=tf.int32)


def _truncated(logits: Tensor, settings: Settings) -> Tensor:
    """Top-k, top-p and min-p, as kernels/drawing.py has them. The largest logit is 0."""

    def kept_from(floor: Tensor) -> Tensor:
        return tf.where(logits >= floor, logits, -np.inf)

    if 0 < settings.top_k < logits.shape[1]:
        logits = kept_from(tf.math.top_k(logits, settings.top_k).values[:, -1:])
    if settings.top_p < 1:
        ranked = tf.math.top_k(logits, logits.shape[1]).values
        is_needed = tf.cumsum(tf.nn.softmax(ranked), axis=1, exclusive=True) < settings.top_p
        logits = kept_from(tf.reduce_min(tf.where(is_needed, ranked, 0.0), axis=1, keepdims=True))
    return kept_from(np.float32(np.log(settings.min_p))) if settings.min_p else logits


def _scrambled(x: Tensor) -> Tensor:
    """MurmurHash3's last mix of a uint32."""
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        x = tf.bitwise.bitwise_xor(x, tf.bitwise.right_shift(x, shift)) * np.uint32(factor)
    return x
