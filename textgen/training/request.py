"""Everything that a user asks of a run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from importlib.util import find_spec
from typing import Any, Literal, Self, get_args

from textgen.corpus.options import Reading
from textgen.errors import OptionError, TextgenError, plain
from textgen.filenames import PathLike
from textgen.training.planning.budget import Budget
from textgen.training.planning.overrides import Overrides

Device = Literal["auto", "cpu", "gpu"]


@dataclass(frozen=True, kw_only=True)
class Request:
    paths: Sequence[PathLike]
    out: PathLike | None
    budget: Budget
    reading: Reading
    val: PathLike | None
    given: Overrides
    device: Device
    resume: bool
    overwrite: bool
    base_model: PathLike | None
    tensorboard: bool
    model_class: type | None = None
    optimizer: Any = None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """From those of `train`, which have the same names in Python and in the command."""
        values = {name: plain(value) for name, value in arguments.items()}

        def fields_of(kind: Any) -> dict[str, Any]:
            return {part.name: values[part.name] for part in fields(kind) if part.name in values}

        corpus = values["corpus"]
        return cls(
            paths=[corpus] if isinstance(corpus, str | os.PathLike) else list(corpus),
            budget=Budget.from_options(values["time"], values["steps"], values["epochs"]),
            reading=Reading(**fields_of(Reading)),
            given=Overrides(**fields_of(Overrides)),
            **fields_of(cls),
        )

    def __post_init__(self) -> None:
        if self.device not in get_args(Device):
            raise OptionError(f"--device must be auto, cpu or gpu, not {self.device!r}.")
        if self.resume and self.overwrite:
            raise OptionError("Give only one of --resume and --overwrite.")
        if self.resume and self.out is None:
            raise OptionError("--resume needs --out, the folder of the run to go on with.")
        if self.optimizer is not None and self.given.learning_rate is not None:
            raise OptionError("Give the learning rate to your optimizer, not to train.")
        if self.tensorboard and not find_spec("tensorboard"):
            raise TextgenError("--tensorboard needs TensorBoard: pip install tensorboard")
