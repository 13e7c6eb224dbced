"""Everything that is settled before TensorFlow loads, so that a mistake is reported at once."""

import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from textgen.checkpoint import writing
from textgen.checkpoint.manifest import Manifest
from textgen.checkpoint.reading import find_model, read_manifest, read_model
from textgen.corpus.corpus import Corpus
from textgen.corpus.options import Reading
from textgen.corpus.reading import read_corpus
from textgen.errors import TextgenError
from textgen.filenames import expanded
from textgen.kernels.paths import chosen_path, notify_if_not_built
from textgen.training.cluster import find_cluster
from textgen.training.planning.overrides import Overrides
from textgen.training.planning.plan import Plan
from textgen.training.planning.rules import Machine, make_plan
from textgen.training.request import Request
from textgen.training.state.resuming import SavedRun, refuse_changes
from textgen.weights import Weights

if TYPE_CHECKING:
    from textgen.training.devices import Devices
    from textgen.training.run import Run


@dataclass(frozen=True)
class Job:
    request: Request
    corpus: Corpus
    reading: Reading
    val: str | None
    folder: Path
    resumed: SavedRun | None
    base: tuple[Manifest, Weights] | None

    @property
    def tensorboard(self) -> bool:
        """A resumed run goes on logging as it did."""
        did = self.resumed and (self.folder / writing.TENSORBOARD_NAME).is_dir()
        return self.request.tensorboard or bool(did and find_spec("tensorboard"))

    def plan(self, machine: Machine) -> Plan:
        request, given = self.request, self.request.given
        if self.resumed:
            return self.resumed.plan(request.budget, given)
        if self.base:
            shape = self.base[0].shape
            refuse_changes(given, asdict(shape), f"{request.base_model}", Overrides())
            given = replace(
                given, units=shape.units, layers=shape.layers, embedding_dim=shape.embedding_dim
            )
        return make_plan(self.corpus, request.budget, given, machine, bool(self.base))

    def start(self) -> "Run":
        notify_if_not_built()
        # TensorFlow takes seconds to import.
        from textgen.training.devices import choose_devices
        from textgen.training.run import Run

        devices = choose_devices(self.request.device)
        return Run(self, self._agreed_plan(devices), devices)

    def _agreed_plan(self, devices: "Devices") -> Plan:
        plan = self.plan(devices.measure())
        if plan.batch_size % devices.replicas:
            raise TextgenError(
                f"The run's batch of {plan.batch_size} cannot be shared between {devices}."
            )
        if self.request.given.seed is None and not self.resumed:  # each worker has drawn its own
            plan = replace(plan, seed=int(devices.from_all(plan.seed)[0, 0]))
        steps = self.resumed.progress.steps if self.resumed else 0
        facts = {
            "corpus": (self.corpus.fingerprint, self.corpus.val_fingerprint),
            "saved run in --out": steps,
            "options": plan,
        }
        for name, fact in facts.items():
            if len(set(devices.from_all(zlib.crc32(repr(fact).encode())).flat)) > 1:
                raise TextgenError(f"The workers differ in their {name}. All need the same.")
        return plan


@contextmanager
def prepared(request: Request) -> Iterator[Job]:
    """Reads the corpus, and holds the folder against other runs."""
    chosen_path()
    with ExitStack() as stack:
        writes, may_hold_model = find_cluster().is_chief, request.overwrite or request.resume

        def claim(folder: Path) -> None:
            if writes:
                stack.enter_context(writing.claimed(folder, may_hold_model))

        out = None if request.out is None else expanded(request.out)
        base = _read_base(request, out)
        if out and request.resume:
            read_manifest(out)  # a mistyped folder is not created
        if out:
            claim(out)
        resumed = _read_run(request)
        corpus, reading, val = _read_corpus(request, resumed, base)
        folder = out or writing.free_folder(corpus.name)
        job = Job(request, corpus, reading, val, folder, resumed, base)
        job.plan(Machine())  # refuses now what could never be trained
        if not out:
            claim(folder)
        yield job


def corpus_for(request: Request) -> Corpus:
    """As a run would read it, with nothing claimed or written."""
    return _read_corpus(request, _read_run(request), _read_base(request, None))[0]


def _read_corpus(
    request: Request, resumed: SavedRun | None, base: tuple[Manifest, Weights] | None
) -> tuple[Corpus, Reading, str | None]:
    """Also how it was read, and where --val is from any working folder."""
    reading = resumed.reading(request.reading) if resumed else request.reading
    val = request.val or (resumed.record.val if resumed else None)
    earlier = resumed.manifest if resumed else base[0] if base else None
    corpus = read_corpus(request.paths, reading, val, earlier.vocabulary if earlier else None)
    if resumed:
        resumed.check_corpus(corpus)
    if val is None:
        return corpus, reading, None
    return corpus, reading, "-" if val == "-" else os.path.abspath(expanded(val))


def _read_run(request: Request) -> SavedRun | None:
    return SavedRun.read(expanded(request.out)) if request.out and request.resume else None


def _read_base(request: Request, out: Path | None) -> tuple[Manifest, Weights] | None:
    # So that --resume can be added to the command that began a run.
    if request.base_model is None or request.resume:
        return None
    folder = find_model(request.base_model)
    if out and out.resolve() == folder.resolve():
        raise TextgenError("--base-model is never changed, so give --out another folder.")
    return read_model(folder)
