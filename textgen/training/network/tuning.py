"""Trims what TensorFlow adds to a step around the C kernels. No result depends on it."""

import copy
import os
import threading
from typing import Any

from textgen.backend import Tensor, keras, tf
from textgen.kernels.threads import thread_count
from textgen.training.network import fused
from textgen.training.network.hooks import HookedModel

_USUAL_LOSS = {"from_logits": True, "ignore_class": None, "axis": -1, "label_smoothing": 0.0}


class TunedModel(HookedModel):
    """The base of `MyModel`."""

    train_function: Any

    def compile(
        self, optimizer: Any = "rmsprop", loss: Any = None, *more: Any, **options: Any
    ) -> None:
        if type(loss) is keras.losses.SparseCategoricalCrossentropy:
            loss = copy.copy(loss)
            loss.fn = _cross_entropy
        super().compile(optimizer, loss, *more, **options)

    def make_train_function(self, force: bool = False) -> None:
        """A step is one chain of operations. Passing it between threads only takes cores away
        from the kernels."""
        is_new = force or self.train_function is None
        super().make_train_function(force)
        if is_new and self._is_all_stock() and _has_a_thread_to_spare():
            inline = tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR")
            self.train_function = inline(self.train_function)

    def _apply(self, gradients: list[Tensor], weights: list[keras.Variable]) -> None:
        """XLA makes one pass over the weights out of a Keras optimizer's dozen."""
        apply = super()._apply
        if self._is_all_stock() and self.optimizer.built and _is_from("keras", self.optimizer):
            tf.function(lambda given: apply(given, weights), jit_compile=True, autograph=False)(
                gradients
            )
        else:
            apply(gradients, weights)

    def _is_all_stock(self) -> bool:
        """Neither way takes every operation, so a step with a user's code in it runs as usual."""
        if self._distribute_strategy or self._compile_metrics or self.steps_per_execution > 1:
            return False
        if isinstance(self.optimizer, keras.optimizers.LossScaleOptimizer):
            return False
        parts = [self, self.optimizer, self.optimizer._learning_rate, self.loss]
        parts += [part for w in self.weights for part in (w.constraint, w.regularizer) if part]
        is_plain = not (self.run_eagerly or tf.config.functions_run_eagerly() or self._update_hooks)
        return bool(
            is_plain
            and fused.training_path()
            and all(_is_from("keras", p) or _is_from("textgen", p) for p in parts)
        )


def _has_a_thread_to_spare() -> bool:
    """An inline step holds one of TensorFlow's threads, and waits for another at each branch or
    call. With only one, or with steps from several of Python's threads, it would wait for ever."""
    asked = tf.config.threading.get_inter_op_parallelism_threads()
    pool = str(asked or os.environ.get("TF_NUM_INTEROP_THREADS") or thread_count())
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and pool.isdecimal() and int(pool) > 1


def _is_from(package: str, part: object) -> bool:
    return type(part).__module__.startswith(f"{package}.")


def _cross_entropy(targets: Tensor, logits: Tensor, **options: Any) -> Tensor:
    path = fused.training_path()
    is_usual = options.items() <= _USUAL_LOSS.items() and logits.dtype == tf.float32
    if path and is_usual and targets.shape.rank == logits.shape.rank - 1:
        return fused.cross_entropy(path, targets, logits)
    return keras.losses.sparse_categorical_crossentropy(targets, logits, **options)
