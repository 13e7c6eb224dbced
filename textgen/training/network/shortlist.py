"""A cheaper softmax for large alphabets, in training on a CPU.

A step scores the ids that its batch has as targets, and a random few of the others, each standing
for several. The frequent characters are always among the targets, so the estimate of the softmax's
denominator is close. Validation and generation always score every id.
"""

from typing import TYPE_CHECKING, NamedTuple

from textgen.backend import Tensor, tf
from textgen.training.planning.rules import SHORTLIST_FROM

if TYPE_CHECKING:
    from textgen.training.network.model import MyModel

_OTHERS = 400


class Shortlist(NamedTuple):
    ids: Tensor
    log_weights: Tensor

    def columns_of(self, weights: Tensor) -> Tensor:
        return tf.gather(weights, self.ids, axis=len(weights.shape) - 1)


def shortlist(net: "MyModel", targets: Tensor) -> tuple[Shortlist | None, Tensor]:
    """The ids to score, or None for all, and the targets as places among them."""
    size = net.dense.units
    if size <= SHORTLIST_FROM or not net._kernels():
        return None, targets
    is_target = tf.math.bincount(targets, minlength=size, maxlength=size) > 0
    chance = tf.where(is_target, 1.0, _OTHERS / size)
    seed = [tf.cast(net.optimizer.iterations, tf.int32), size]
    is_scored = tf.random.stateless_uniform([size], seed) < chance
    ids = tf.where(is_scored)[:, 0]
    places = tf.cumsum(tf.cast(is_scored, tf.int32), exclusive=True)
    return Shortlist(ids, -tf.math.log(tf.gather(chance, ids))), tf.gather(places, targets)
