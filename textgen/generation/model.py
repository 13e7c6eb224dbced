"""TextModel: a trained model that writes and scores text."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, Unpack, get_args

from textgen.bloom import Filter
from textgen.checkpoint.manifest import Manifest, Mode
from textgen.checkpoint.reading import find_model, read_filter, read_model
from textgen.errors import OptionError, ShortfallError, check_range
from textgen.filenames import PathLike, expanded
from textgen.generation.labels import opener_for
from textgen.generation.scoring import Score, Scorer, total
from textgen.generation.session import Session
from textgen.generation.settings import DEFAULT_TEMPERATURE, Options, Precision, Settings
from textgen.generation.writer import Sample, Writer
from textgen.kernels.compiled import CompiledNetwork
from textgen.kernels.network import Network
from textgen.kernels.paths import chosen_path, notify_if_not_built
from textgen.kernels.reference import ReferenceNetwork
from textgen.text import documents, lines_as_items, normalized, trimmed
from textgen.vocabulary import Vocabulary
from textgen.weights import Weights

ExportFormat = Literal["savedmodel", "onnx", "litert", "html", "js"]


def load(folder: PathLike) -> "TextModel":
    """Open the folder that `train` wrote, or "demo", the model that comes with textgen."""
    path = find_model(folder)
    manifest, weights = read_model(path)
    notify_if_not_built()
    return TextModel(manifest, weights, read_filter(path, manifest), path.resolve().name)


class TextModel:
    """A trained model, from `textgen.load` or `textgen.train`. Its constructor is private.

    It keeps no state between calls, so threads may share it. `Options` lists the keyword arguments.
    """

    def __init__(
        self,
        manifest: Manifest,
        weights: Weights,
        corpus_filter: Filter | None = None,
        name: str = "textgen",
    ) -> None:
        self._manifest = manifest
        self._weights = weights
        self._filter = corpus_filter
        self._name = name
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
        """`count` independent samples, each beginning with the prompt.

        If the rules leave fewer, it raises `ShortfallError`, whose `found` holds them.
        """
        found: list[str] = []
        try:
            for sample in self._samples(prompt, count, Settings.from_keywords(options)):
                found.append(sample.text)
        except ShortfallError as error:
            error.found = found
            raise
        return found

    def stream(self, prompt: str = "", **options: Unpack[Options]) -> Iterator[str]:
        """What `generate` returns, in pieces as they are written."""
        return self._stream(prompt, Settings.from_keywords(options))

    def score(
        self,
        text: str | Iterable[str],
        *,
        label: str | None = None,
        precision: Precision = "float32",
    ) -> Score:
        """How well the model predicts a text, given whole or in pieces (such as an open file).

        A lines model takes each line as an item, and a documents model takes the text as one,
        unless it holds the separator that the model was trained with.
        """
        scorer = self._scorer(label, precision)
        pieces = trimmed(normalized([text] if isinstance(text, str) else text))
        if self.mode == "prose":
            return total(scorer.prose(pieces))
        if self.mode == "lines":
            batches = lines_as_items(pieces)
        else:
            whole = "".join(pieces)
            batches = documents([whole], self._manifest.separator, whole)
        return total(s for texts in batches for s in scorer.items(texts, True))

    def session(self, *, label: str | None = None, precision: Precision = "auto") -> Session:
        """A fresh state to feed text to and write on from."""
        return Session(self, self._network(precision), opener_for(self._manifest, label))

    def export(
        self,
        out: PathLike,
        format: ExportFormat | None = None,
        *,
        overwrite: bool = False,
        length: int | None = None,
        temperature: float = DEFAULT_TEMPERATURE,
        top_k: int = 0,
        top_p: float = 1.0,
        min_p: float = 0.0,
    ) -> Path:
        """Write the model for another runtime, check it there, and return its path.

        The format is by default the one that `out`'s suffix names, or else a SavedModel.
        """
        from textgen.export.exporting import export  # it builds on this module

        drawing = {"temperature": temperature, "top_k": top_k, "top_p": top_p, "min_p": min_p}
        path, settings = expanded(out), Settings.from_keywords({"length": length, **drawing})
        export(self, path, format, overwrite, settings)
        return path

    def _scorer(self, label: str | None, precision: Precision) -> Scorer:
        return Scorer(self._network(precision), self.vocabulary, opener_for(self._manifest, label))

    def _stream(self, prompt: str, settings: Settings) -> Iterator[str]:
        pieces = self._writer(prompt, settings).stream()
        first = next(pieces, "")  # if no sample passes, not even the prompt is given out
        return filter(None, chain([prompt, first], pieces))

    def _samples(self, prompt: str, count: int, settings: Settings) -> Iterator[Sample]:
        check_range("The count", count, 1, 10**12)
        return self._writer(prompt, settings).samples(int(count))

    def _writer(self, prompt: str, settings: Settings) -> Writer:
        return Writer(
            self._network(settings.precision), self._manifest, self._filter, settings, prompt
        )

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
