"""Everything that changes in training, as arrays. Restoring them goes on bit for bit."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from textgen.checkpoint.reading import Arrays
from textgen.errors import TextgenError
from textgen.training.batches import Position
from textgen.training.state.record import Progress
from textgen.weights import Weights

if TYPE_CHECKING:
    from textgen.training.run import Run


class Snapshot(NamedTuple):
    progress: Progress
    arrays: Arrays
    weights: Weights  # to generate with: the best so far, or without a held-out loss the latest


def take_snapshot(run: "Run") -> Snapshot:
    arrays = {name: variable.numpy() for name, variable in _variables(run).items()}
    arrays["carried_states"] = run.devices.read_rows(run.net._carried.training)
    arrays |= run.feed.position_at(run.progress.steps)._asdict()
    for prefix, weights in ("average.", run.average), ("best.", run.best_weights):
        arrays |= {prefix + name: array for name, array in weights.items()}
    return Snapshot(replace(run.progress), arrays, run.best_weights or run.weights())


def restore(run: "Run", progress: Progress, arrays: Arrays) -> None:
    variables = _variables(run)
    expected = {name: tuple(variable.shape) for name, variable in variables.items()}
    found = {name: a.shape for name, a in arrays.items() if name.startswith(("net.", "optimizer."))}
    if differing := set(expected.items()) ^ set(found.items()):
        part = "model_class" if min(differing)[0].startswith("net.") else "optimizer"
        raise TextgenError(f"The run in {run.folder} had another {part}. Resume with the same one.")
    for name, variable in variables.items():
        variable.assign(arrays[name])
    run.devices.assign_rows(run.net._carried.training, arrays["carried_states"])
    run.feed.go_to(progress.steps, Position(arrays["turns"], arrays["offsets"]))
    run.average, run.best_weights = _group(arrays, "average."), _group(arrays, "best.")
    run.progress = replace(progress)


def _group(arrays: Arrays, prefix: str) -> Weights:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _variables(run: "Run") -> dict[str, Any]:
    """The net's include the dropout's random state. Loss scaling is left out: it finds its level
    again in a few steps, and a run may move between a GPU and a CPU."""
    optimizer: Any = getattr(run.net.optimizer, "inner_optimizer", run.net.optimizer)
    owners = {"net": run.net.variables, "optimizer": optimizer.variables}
    return {f"{owner}.{n}": v for owner, own in owners.items() for n, v in enumerate(own)}
