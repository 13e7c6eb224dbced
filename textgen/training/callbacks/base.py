from typing import TYPE_CHECKING, Any

from textgen.backend import keras

if TYPE_CHECKING:
    from textgen.training.run import Run

Logs = dict[str, Any]


class RunCallback(keras.callbacks.Callback):
    def __init__(self, run: "Run") -> None:
        super().__init__()
        self.run = run


class RunCallbacks(keras.callbacks.CallbackList):
    """Makes several calls of `fit` look like one.

    `fit` can start only where an epoch starts. A run that resumes or rolls back in the middle of
    one takes a call for the rest of that epoch, and another for the epochs after it.
    """

    def __init__(self, run: "Run", callbacks: list[keras.callbacks.Callback]) -> None:
        plan = run.plan
        epochs = -(-plan.steps // plan.steps_per_epoch)
        super().__init__(
            callbacks, True, model=run.net, verbose=0, epochs=epochs, steps=plan.steps_per_epoch
        )
        self._run, self._first_batch = run, 0
        self._last_logs: Logs = {}

    def begin(self) -> None:
        super().on_train_begin()

    def end(self) -> None:
        super().on_train_end(self._last_logs)

    def on_train_begin(self, logs: Logs | None = None) -> None:
        pass

    def on_train_end(self, logs: Logs | None = None) -> None:
        pass

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self._first_batch = self._run.progress.steps % self._run.plan.steps_per_epoch
        super().on_epoch_begin(epoch, logs)

    def on_train_batch_begin(self, batch: int, logs: Logs | None = None) -> None:
        super().on_train_batch_begin(self._first_batch + batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs | None = None) -> None:
        super().on_train_batch_end(self._first_batch + batch, logs)

    def on_test_end(self, logs: Logs | None = None) -> None:
        # Keras's figure is the mean of the replicas' means, which may have had unequal shares.
        loss = float(self.model.get_metrics_result()["loss"])
        self.held_out_loss = loss + self._run.corpus.unknown_surcharge
        super().on_test_end({"loss": self.held_out_loss})

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._last_logs = {"loss": float(self.model.get_metrics_result()["loss"])}
        if self._run.progress.val_loss is not None:
            self._last_logs["val_loss"] = self._run.progress.val_loss
        if not self._run.diverged:  # or a stock callback would save or judge ruined weights
            super().on_epoch_end(epoch, self._last_logs)
