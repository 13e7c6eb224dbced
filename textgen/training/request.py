"""Everything that a user asks of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, get_args

from textgen.corpus.options import Reading
from textgen.corpus.sources import PathLike
from textgen.errors import OptionError, TextgenError
from textgen.training.planning.budget import Budget
from textgen.training.planning.overrides import Overrides

Device = Literal["auto", "cpu", "gpu"]


@dataclass(frozen=True)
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
