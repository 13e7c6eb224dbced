"""What Keras's callbacks lack: hooks on the model itself, and one before the update."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from textgen.backend import Tensor, keras, tf

UpdateHook = Callable[[Tensor, list[Tensor]], Sequence[Tensor] | None]

# Keras's name for each hook, and the one that Tsunami.jl and Lightning users expect.
_NAMES = {
    "on_train_begin": None,
    "on_train_end": None,
    "on_epoch_begin": "on_train_epoch_start",
    "on_epoch_end": "on_train_epoch_end",
    "on_train_batch_begin": "on_train_batch_start",
    "on_train_batch_end": None,
    "on_test_begin": "on_val_epoch_start",
    "on_test_end": "on_val_epoch_end",
    "on_test_batch_begin": "on_val_batch_start",
    "on_test_batch_end": "on_val_batch_end",
}


class HookedModel(keras.Model):
    """docs/hooks.md describes the hooks."""

    _update_hooks: tuple[UpdateHook, ...] = ()

    def fit(self, *arguments: Any, **options: Any) -> keras.callbacks.History:
        call = inspect.signature(super().fit).bind(*arguments, **options)
        hooks = _find_update_hooks(self, call.arguments.get("callbacks"))
        if hooks != self._update_hooks:
            self._update_hooks, self.train_function = hooks, None  # traces `train_step` again
        return self._call_with_hooks(super().fit, call)

    def evaluate(self, *arguments: Any, **options: Any) -> Any:
        call = inspect.signature(super().evaluate).bind(*arguments, **options)
        return self._call_with_hooks(super().evaluate, call)

    def _call_with_hooks(self, method: Any, call: inspect.BoundArguments) -> Any:
        callbacks = call.arguments.get("callbacks")
        if not isinstance(callbacks, keras.callbacks.CallbackList):
            call.arguments["callbacks"] = with_hooks(self, callbacks)
        return method(*call.args, **call.kwargs)

    def _update(self, loss: Tensor, scaled_gradients: list[Tensor]) -> Tensor:
        """Applies the whole batch's gradients, as the hooks leave them, and returns their norm."""
        replica = tf.distribute.get_replica_context()
        scale = self.optimizer.scale_loss(1.0)
        used = [n for n, gradient in enumerate(scaled_gradients) if gradient is not None]
        gradients = _times([tf.convert_to_tensor(scaled_gradients[n]) for n in used], 1 / scale)
        if replica.num_replicas_in_sync > 1:
            loss, *gradients = replica.all_reduce("SUM", [loss, *gradients])
            # The optimizer sums over the replicas too, so only the first hands it anything.
            scale *= tf.cast(replica.replica_id_in_sync_group == 0, tf.float32)
        norm = tf.linalg.global_norm(gradients)
        if self._update_hooks:
            gradients = _call_update_hooks(self._update_hooks, loss, gradients)
        weights = [self.trainable_weights[n] for n in used]
        self._apply(_times(gradients, scale), weights)
        return norm

    def _apply(self, gradients: list[Tensor], weights: list[keras.Variable]) -> None:
        self.optimizer.apply(gradients, weights)

    def _maybe_symbolic_build(self, *arguments: Any, **options: Any) -> None:
        """The model is built already, and Keras's attempt fails with several workers."""


def with_hooks(net: keras.Model, callbacks: Any) -> list[keras.callbacks.Callback]:
    """The callbacks, and a relay for each hook that Keras would not call by itself."""
    callbacks = keras.tree.flatten(callbacks or [])
    relays = []
    for owner in net, *callbacks:
        for name, other_name in _NAMES.items():
            for own_name in (name, other_name) if owner is net else (other_name,):
                if own_name and hasattr(owner, own_name):
                    relays.append(keras.callbacks.Callback())
                    setattr(relays[-1], name, getattr(owner, own_name))
    return [*callbacks, *relays]


def _times(gradients: list[Tensor], factor: Tensor | float) -> list[Tensor]:
    is_one = isinstance(factor, float) and factor == 1
    return gradients if is_one else [gradient * factor for gradient in gradients]


def _find_update_hooks(net: keras.Model, callbacks: Any) -> tuple[UpdateHook, ...]:
    owners = net, *keras.tree.flatten(getattr(callbacks, "callbacks", callbacks) or [])
    return tuple(owner.on_before_update for owner in owners if hasattr(owner, "on_before_update"))


def _call_update_hooks(
    hooks: Sequence[UpdateHook], loss: Tensor, gradients: list[Tensor]
) -> list[Tensor]:
    """Calls them as plain Python, once a step however many devices there are."""

    def eagerly(loss: Tensor, *given: Tensor) -> list[Tensor]:
        changed = list(given)
        for hook in hooks:
            returned = hook(loss, changed)
            changed = changed if returned is None else list(returned)
        if [tuple(new.shape) for new in changed] != [tuple(old.shape) for old in given]:
            raise ValueError("on_before_update must return None, or gradients of the same shapes.")
        return [tf.cast(gradient, tf.float32) for gradient in changed]

    def once(strategy: Any, *values: Any) -> list[Tensor]:
        first = [strategy.experimental_local_results(value)[0] for value in values]
        return tf.py_function(eagerly, first, [tf.float32] * len(gradients))

    changed = tf.distribute.get_replica_context().merge_call(once, (loss, *gradients))
    return [tf.ensure_shape(new, old.shape) for new, old in zip(changed, gradients, strict=True)]
