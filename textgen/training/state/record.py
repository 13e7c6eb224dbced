"""What a run writes down in model.json, so that it can be resumed."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from textgen.checkpoint.manifest import MANIFEST_NAME, Manifest
from textgen.checkpoint.reading import damaged
from textgen.corpus.options import Reading
from textgen.errors import TextgenError
from textgen.training.planning.overrides import Overrides
from textgen.training.planning.plan import Plan


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0
    rollbacks: int = 0
    val_loss: float | None = None  # the latest
    lowest_val_loss: float | None = None
    kept_val_loss: float | None = None  # of the weights that are kept


@dataclass(frozen=True)
class Record:
    plan: Plan
    progress: Progress
    given: Overrides
    reading: Reading
    fingerprint: str
    val: str | None  # the path of --val
    val_fingerprint: str | None

    def to_json(self) -> dict[str, Any]:
        content = asdict(self)
        del content["plan"]["shape"]  # the manifest has it
        return content

    @classmethod
    def from_manifest(cls, manifest: Manifest, folder: Path) -> "Record":
        if not manifest.run or "state" not in manifest.files:
            raise TextgenError(
                f"{folder} holds a model, but no run to resume. Go on from it with --base-model."
            )
        try:
            parts: dict[str, Any] = {
                "plan": Plan(shape=manifest.shape, **manifest.run["plan"]),
                "progress": Progress(**manifest.run["progress"]),
                "given": Overrides(**manifest.run["given"]),
                "reading": Reading(**manifest.run["reading"]),
            }
            record = cls(**manifest.run | parts)
            record._check()
        except (KeyError, TypeError, ValueError):
            raise damaged(folder, MANIFEST_NAME, "its run is incomplete or impossible") from None
        return record

    def _check(self) -> None:
        for part in self, self.plan, self.progress, self.reading:
            for name, kind in type(part).__annotations__.items():
                if name != "mode" and not _is_sound(getattr(part, name), kind):
                    raise TypeError(name)
        plan = self.plan
        Overrides(batch_size=plan.batch_size, seq_length=plan.seq_length, dropout=plan.dropout)
        has_time = plan.seconds is None or plan.seconds > plan.first_second
        if not (plan.steps_per_epoch and plan.steps > plan.first_step and has_time):
            raise ValueError("its budget")


def _is_sound(value: object, kind: Any) -> bool:
    """As in Python, an int may stand for a float or a bool."""
    if isinstance(value, int | float):
        alike = (0.0, True) if isinstance(value, int) else (0.0,)
        return 0 <= value < 2**63 and any(isinstance(other, kind) for other in alike)
    return isinstance(value, kind)
