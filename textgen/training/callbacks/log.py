"""Each step's and each validation's figures, to metrics.jsonl and to TensorBoard."""

import math
import time
from typing import TYPE_CHECKING, Any

from textgen.checkpoint.metrics import MetricsWriter
from textgen.checkpoint.writing import TENSORBOARD_NAME
from textgen.training.callbacks.base import Logs, RunCallback
from textgen.training.report.card import fenced, samples_of

if TYPE_CHECKING:
    from textgen.training.run import Run


class _Log(RunCallback):
    """Whatever was logged past the step that a run goes on from is withdrawn."""

    def on_train_begin(self, logs: Logs) -> None:
        self._step: float = math.inf

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        if self.run.progress.steps < self._step:
            self.withdraw_after(self.run.progress.steps)

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        self._step = self.run.progress.steps
        names = "learning_rate", "gradient_norm", "chars_per_second"
        self.training({"loss": logs["batch_loss"], **{name: logs.get(name) for name in names}})

    def on_test_end(self, logs: Logs) -> None:
        self.validation(logs["loss"])

    def withdraw_after(self, step: int) -> None:
        raise NotImplementedError

    def training(self, figures: Logs) -> None:
        raise NotImplementedError

    def validation(self, loss: float) -> None:
        raise NotImplementedError


class MetricsLog(_Log):
    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self._file = run.resources.enter_context(MetricsWriter(run.folder))

    def withdraw_after(self, step: int) -> None:
        self._file.withdraw_after(step)

    def training(self, figures: Logs) -> None:
        self._file.write(self.run.progress.steps, seconds=self.run.progress.seconds, **figures)

    def validation(self, loss: float) -> None:
        self.training({"val_loss": loss})


class TensorBoardLog(_Log):
    """Writes events directly; `tf.summary` takes milliseconds a step."""

    def __init__(self, run: "Run") -> None:
        from tensorboard.compat.proto import event_pb2
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        super().__init__(run)
        self._events, self._writers = event_pb2, {}
        for name in "train", "validation":
            folder = run.folder / TENSORBOARD_NAME / name
            self._writers[name] = EventFileWriter(str(folder), max_queue_size=1000, flush_secs=5)
            run.resources.callback(self._writers[name].close)

    def withdraw_after(self, step: int) -> None:
        restart = self._events.SessionLog(status=self._events.SessionLog.START)
        for name in self._writers:
            self._add(name, step=step + 1, session_log=restart)

    def training(self, figures: Logs) -> None:
        values = [{"tag": tag, "simple_value": x} for tag, x in figures.items() if x is not None]
        self._add("train", step=self.run.progress.steps, summary={"value": values})

    def validation(self, loss: float) -> None:
        from tensorboard.plugins.text.summary_v2 import text_pb

        if math.isfinite(loss):
            summary = text_pb("sample", fenced(samples_of(self.run.current_model(), 300)))
            summary.value.add(tag="loss", simple_value=loss)
            self._add("validation", step=self.run.progress.steps, summary=summary)

    def _add(self, name: str, **fields: Any) -> None:
        self._writers[name].add_event(self._events.Event(wall_time=time.time(), **fields))
