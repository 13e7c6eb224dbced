"""Opens a saved run, and checks that it is asked to go on as it was."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from textgen.checkpoint.manifest import Manifest
from textgen.checkpoint.reading import Arrays, damaged, read_arrays, read_manifest
from textgen.corpus.corpus import Corpus
from textgen.corpus.options import Reading
from textgen.errors import TextgenError
from textgen.training.planning.budget import Budget
from textgen.training.planning.overrides import Overrides
from textgen.training.planning.plan import Plan
from textgen.training.planning.rules import add_budget
from textgen.training.state.record import Progress, Record
from textgen.wording import as_flag


@dataclass(frozen=True)
class SavedRun:
    folder: Path
    manifest: Manifest
    record: Record
    arrays: Arrays

    @classmethod
    def read(cls, folder: Path) -> "SavedRun":
        manifest = read_manifest(folder)
        record = Record.from_manifest(manifest, folder)
        arrays = read_arrays(folder, manifest, "state")
        if not _fit(arrays, record.plan):
            raise damaged(folder, manifest.files["state"], "it does not fit the run")
        return cls(folder, manifest, record, arrays)

    @property
    def progress(self) -> Progress:
        return replace(self.record.progress, rollbacks=0)

    def reading(self, given: Reading) -> Reading:
        """The run's own options, but for any that are given again."""
        changes = {name: x for name, x in asdict(given).items() if x != getattr(Reading(), name)}
        return replace(self.record.reading, **changes)

    def check_corpus(self, corpus: Corpus) -> None:
        if (corpus.fingerprint, corpus.mode) != (self.record.fingerprint, self.manifest.mode):
            raise TextgenError(
                f"The corpus has changed: {corpus.origin} is not the text that {self.folder} was "
                "trained on. To go on with another corpus, use --base-model and a new --out."
            )
        if corpus.val_fingerprint != self.record.val_fingerprint:
            raise TextgenError(f"--val is not the text that {self.folder} held out.")

    def plan(self, budget: Budget, given: Overrides) -> Plan:
        plan, progress = self.record.plan, self.record.progress
        fixed = asdict(plan.shape) | {
            name: getattr(plan, name) for name in ("batch_size", "seq_length", "seed")
        }
        # A batch that was shrunk to fit the corpus is still the same request.
        refuse_changes(given, fixed, f"the run in {self.folder}", self.record.given)
        if given.learning_rate not in (None, self.record.given.learning_rate):
            plan = replace(plan, learning_rate=given.learning_rate)
        if given.dropout is not None:
            plan = replace(plan, dropout=given.dropout)
        if budget == Budget():
            return plan
        by_hand = given if given.dropout is not None else self.record.given
        return add_budget(plan, budget, by_hand, progress.steps, progress.seconds)


def _fit(arrays: Arrays, plan: Plan) -> bool:
    """All but Keras's own variables, which `restore` checks."""
    rows, shape = plan.batch_size, plan.shape
    expected: dict[str, tuple[int, ...]] = {"turns": (rows,), "offsets": (rows,)}
    expected["carried_states"] = rows, shape.layers * shape.units
    for prefix in "average.", "best.":
        if any(name.startswith(prefix) for name in arrays):
            expected |= {prefix + name: size for name, size in shape.arrays.items()}
    found = {n: a.shape for n, a in arrays.items() if not n.startswith(("net.", "optimizer."))}
    return found == expected


def refuse_changes(given: Overrides, fixed: dict[str, int], whose: str, earlier: Overrides) -> None:
    for option in fields(given):
        value, actual = getattr(given, option.name), fixed.get(option.name)
        if actual is not None and value not in (None, actual, getattr(earlier, option.name)):
            flag = as_flag(option.name)
            raise TextgenError(f"{flag} is {value}, but {whose} has {actual}. Leave {flag} out.")
