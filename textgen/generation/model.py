"""TextModel: a trained model that writes and scores text."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypedDict, Unpack, get_args

from textgen.checkpoint.manifest import Manifest, Mode
from textgen.checkpoint.reading import read_model
from textgen.corpus.text import lines_as_items, normalized, trimmed
from textgen.errors import OptionError, check_range
from textgen.generation.labels import opener_for
from textgen.generation.scoring import Score, Scorer, total
from textgen.generation.settings import Precision, Settings
from textgen.generation.writer import Sample, Writer
from textgen.kernels.compiled import CompiledNetwork
from textgen.kernels.network import Network
from textgen.kernels.paths import chosen_path, notify_if_not_built
from textgen.kernels.reference import ReferenceNetwork
from textgen.vocabulary import Vocabulary
from textgen.weights import Weights


class Options(TypedDict, total=False):
    """The keyword arguments of `generate`, `generate_many` and `stream`."""

    length: int | None  # new characters: 500 of prose by default; for an item, the most
    temperature: float  # 0 always takes the likeliest character; 0.8 by default
    seed: int | None  # repeats the text, for one model, precision and machine
    label: str | None  # the style to write in; by default each sample draws one
    precision: Precision  # "auto" is int8 where that is faster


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

    def score(
        self,
        text: str | Iterable[str],
        *,
        label: str | None = None,
        precision: Precision = "float32",
    ) -> Score:
        """How well the model predicts a text, given whole or in pieces (such as an open file).

        A lines model takes each line as an item, and a documents model takes the text as one.
        """
        scorer = self._scorer(label, precision)
        pieces = trimmed(normalized([text] if isinstance(text, str) else text))
        if self.mode == "prose":
            return total(scorer.prose(pieces))
        batches = lines_as_items(pieces) if self.mode == "lines" else [["".join(pieces)]]
        return total(s for texts in batches if any(texts) for s in scorer.items(texts, True))

    def _scorer(self, label: str | None, precision: Precision) -> Scorer:
        return Scorer(self._network(precision), self.vocabulary, opener_for(self._manifest, label))

    def _stream(self, prompt: str, settings: Settings) -> Iterator[str]:
        pieces = self._writer(prompt, settings).write(first=0, count=1)
        return filter(None, chain([prompt], (piece.texts[0] for piece in pieces)))

    def _samples(self, prompt: str, count: int, settings: Settings) -> Iterator[Sample]:
        check_range("The count", count, 1, 10**12)
        return self._writer(prompt, settings).samples(count)

    def _writer(self, prompt: str, settings: Settings) -> Writer:
        return Writer(self._network(settings.precision), self._manifest, prompt, settings)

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
