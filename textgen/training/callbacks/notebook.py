"""A run's progress in a Jupyter or Colab cell."""

import html
import sys
import time

from textgen.training.callbacks.base import Logs
from textgen.training.callbacks.status import Display
from textgen.wording import printable

_REDRAW_SECONDS = 0.5


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class NotebookDisplay(Display):
    def on_train_begin(self, logs: Logs) -> None:
        from IPython.display import display

        self._sample, self._drawn_at = "", time.monotonic()
        self._output = display(self._content(), raw=True, display_id=True)

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        super().on_train_batch_end(batch, logs)
        if time.monotonic() - self._drawn_at > _REDRAW_SECONDS:
            self._draw()

    def on_train_end(self, logs: Logs) -> None:
        self._draw()

    def show_sample(self, sample: str) -> None:
        self._sample = printable(sample)

    def _draw(self) -> None:
        self._output.update(self._content(), raw=True)
        self._drawn_at = time.monotonic()

    def _content(self) -> dict[str, str]:
        text = f"{self.status()}\n\n{self._sample}"
        bar = f'<progress value="{self.run.spent:.3f}" style="width: 24em"></progress>'
        return {"text/plain": text, "text/html": f"{bar}<pre>{html.escape(text)}</pre>"}
