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
            return cls(**manifest.run | parts)
        except (KeyError, TypeError, ValueError):
            raise damaged(folder, MANIFEST_NAME, "its run is incomplete") from None
