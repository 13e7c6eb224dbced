"""Every setting of a run, and how much of its budget is gone."""

from dataclasses import dataclass

from textgen.weights import Shape


@dataclass(frozen=True)
class Plan:
    shape: Shape
    batch_size: int
    seq_length: int
    learning_rate: float
    dropout: float
    seed: int
    steps_per_epoch: int
    steps: int  # the run ends after this many steps ...
    seconds: float | None  # ... or this long, if that comes first
    first_step: int = 0  # where the budget began, if it was added to an earlier one
    first_second: float = 0.0

    @property
    def recurrent_dropout(self) -> float:
        return 0.75 * self.dropout

    @property
    def embedding_dropout(self) -> float:
        """It pays only on the smallest corpora."""
        return min(0.3, max(0, 2 * (self.dropout - 0.28)))

    @property
    def decay_share(self) -> float:
        """Of the usual weight decay. Weights must not fade before their text comes round again."""
        return min(1, max(0.2, 80 / self.steps_per_epoch))

    def spent(self, steps: int, seconds: float) -> float:
        """The share of the budget that is gone."""
        shares = [(steps - self.first_step) / (self.steps - self.first_step)]
        if self.seconds is not None:
            shares.append((seconds - self.first_second) / (self.seconds - self.first_second))
        return min(1, max(shares))
