"""TextModel: a trained model that writes and scores text."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, Unpack, get_args

from textgen.checkpoint.manifest import Manifest, Mode
from textgen.checkpoint.reading import read_model
from textgen.errors import OptionError, TextgenError, check_range, notify
from textgen.generation.generator import Context, fresh_context, read, sample_seeds, write
from textgen.generation.scoring import Score, score_prose
from textgen.generation.settings import DEFAULT_LENGTH, Precision, Settings
from textgen.kernels.compiled import CompiledNetwork
from textgen.kernels.network import Network, Sampling
from textgen.kernels.paths import chosen_path, notify_if_not_built
from textgen.kernels.reference import ReferenceNetwork
from textgen.vocabulary import START_ID, Vocabulary
from textgen.weights import Weights

_SAMPLES_A_BATCH = 256


class Options(TypedDict, total=False):
    """The keyword arguments of `generate`, `generate_many` and `stream`."""

    length: int | None  # new characters; 500 by default
    temperature: float  # 0 always takes the likeliest character; 0.8 by default
    seed: int | None  # repeats the text, for one model, precision and machine
    precision: Precision  # "auto" is int8 where that is faster


class Sample(NamedTuple):
    text: str
    finish_reason: Literal["length", "stop", "end"]


def load(folder: str | os.PathLike[str]) -> "TextModel":
    """Open the folder that `train` wrote."""
    manifest, weights = read_model(Path(folder))
    notify_if_not_built()
    return TextModel(manifest, weights)


class TextModel:
    """A trained model, from `textgen.load` or `textgen.train`. It keeps no state between calls."""

    def __init__(self, manifest: Manifest, weights: Weights) -> None:
        self._manifest = manifest
        self._weights = weights
        self._networks: dict[bool, Network] = {}

    def __repr__(self) -> str:
        return f"<TextModel: {self.mode}, {self._manifest.shape.parameters:,} parameters>"

    @property
    def mode(self) -> Mode:
        return self._manifest.mode

    @property
    def vocabulary(self) -> Vocabulary:
        return self._manifest.vocabulary

    def generate(self, prompt: str = "", **options: Unpack[Options]) -> str:
        """The prompt, followed by the model's continuation."""
        return "".join(self.stream(prompt, **options))

    def generate_many(
        self, prompt: str = "", *, count: int, **options: Unpack[Options]
    ) -> list[str]:
        """`count` independent samples, each beginning with the prompt."""
        return [sample.text for sample in self._samples(prompt, count, Settings(**options))]

    def stream(self, prompt: str = "", **options: Unpack[Options]) -> Iterator[str]:
        """What `generate` returns, in pieces as they are written."""
        return self._stream(prompt, Settings(**options))

    def score(self, text: str | Iterable[str], *, precision: Precision = "float32") -> Score:
        """How well the model predicts a text, given whole or in pieces (such as an open file)."""
        pieces = [text] if isinstance(text, str) else text
        score = score_prose(self._network(precision), self.vocabulary, pieces)
        if not score.characters:
            raise TextgenError("There is no text to score.")
        return score

    def _stream(self, prompt: str, settings: Settings) -> Iterator[str]:
        pieces = self._write(self._read_prompt(prompt, settings), settings, first=0, count=1)
        return chain([prompt] if prompt else [], (piece for (piece,) in pieces))

    def _samples(self, prompt: str, count: int, settings: Settings) -> Iterator[Sample]:
        check_range("The count", count, 1, 10**12)
        context = self._read_prompt(prompt, settings)
        for first in range(0, count, _SAMPLES_A_BATCH):
            size = min(_SAMPLES_A_BATCH, count - first)
            for pieces in zip(
                [prompt] * size, *self._write(context, settings, first, size), strict=True
            ):
                yield Sample("".join(pieces), "length")

    def _read_prompt(self, prompt: str, settings: Settings) -> Context:
        if unseen := sorted(set(prompt) - set(self.vocabulary.characters)):
            shown = ", ".join(map(repr, unseen[:10])) + (" and more" if unseen[10:] else "")
            notify(f"The model has never seen {shown}; it reads past them.")
        network = self._network(settings.precision)
        return read(network, fresh_context(network, START_ID), self.vocabulary.encode(prompt))[0]

    def _write(
        self, context: Context, settings: Settings, first: int, count: int
    ) -> Iterator[list[str]]:
        seeds = sample_seeds(settings.seed, first, count)
        sampling = Sampling(settings.temperature, self.vocabulary.first_character_id, False, seeds)
        length = DEFAULT_LENGTH if settings.length is None else settings.length
        return write(self._network(settings.precision), self.vocabulary, context, sampling, length)

    def _network(self, precision: Precision) -> Network:
        if precision not in get_args(Precision):
            raise OptionError(f"The precision must be auto, float32 or int8, not {precision!r}.")
        path = chosen_path()
        int8 = bool(path and path.fast_int8) if precision == "auto" else precision == "int8"
        if int8 not in self._networks:
            network = self._manifest.shape, self._weights, int8
            self._networks[int8] = (
                CompiledNetwork(*network, path) if path else ReferenceNetwork(*network)
            )
        return self._networks[int8]
