"""A prompt and settings to samples. The prompt is read once, and its state copied to each."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from textgen.checkpoint.manifest import Manifest
from textgen.corpus.text import from_system
from textgen.errors import check_range, notify
from textgen.generation.generator import Context, Pieces, fresh_context, read, sample_seeds, write
from textgen.generation.labels import draw_openers, opener_for
from textgen.generation.settings import DEFAULT_LENGTH, Settings
from textgen.kernels.network import Network, Sampling
from textgen.wording import listed

_SAMPLES_A_BATCH = 256


class Sample(NamedTuple):
    text: str
    finish_reason: Literal["length", "stop", "end"]


class Writer:
    def __init__(
        self, network: Network, manifest: Manifest, prompt: str, settings: Settings
    ) -> None:
        self._network, self._manifest, self._settings = network, manifest, settings
        self._prompt, self._writes_items = prompt, manifest.mode != "prose"
        self._opener = opener_for(manifest, settings.label) if settings.label else None
        self._contexts: dict[int, Context] = {}  # by opener

        usual = max(2 * manifest.longest_span, 100) if self._writes_items else DEFAULT_LENGTH
        self._length = usual if settings.length is None else settings.length
        if self._writes_items and not prompt:
            check_range("An item's length", self._length, 1, 10**12)

        text = from_system(prompt)
        self._prompt_ids = manifest.vocabulary.encode(text)
        if unseen := sorted(set(text) - set(manifest.vocabulary.characters)):
            notify(
                f"The model has never seen {listed([*map(repr, unseen)], 10)}; it reads past them."
            )

    def samples(self, count: int) -> Iterator[Sample]:
        for first in range(0, count, _SAMPLES_A_BATCH):
            size = min(_SAMPLES_A_BATCH, count - first)
            pieces = list(self.write(first, size))
            texts = zip([self._prompt] * size, *(piece.texts for piece in pieces), strict=True)
            ended = pieces[-1].ended.tolist() if pieces else [False] * size
            for parts, has_ended in zip(texts, ended, strict=True):
                yield Sample("".join(parts), "end" if has_ended else "length")

    def write(self, first: int, count: int) -> Iterator[Pieces]:
        """Samples `first` onwards, side by side, without the prompt."""
        vocabulary = self._manifest.vocabulary
        seeds = sample_seeds(self._settings.seed, first, count)
        openers = [self._opener] * count if self._opener else draw_openers(self._manifest, seeds)
        sampling = Sampling(
            self._settings.temperature, vocabulary.first_character_id, self._writes_items, seeds
        )
        contexts = list(map(self._after_prompt, openers))
        return write(self._network, vocabulary, contexts, sampling, self._length)

    def _after_prompt(self, opener: int) -> Context:
        if opener not in self._contexts:
            start = fresh_context(self._network, opener)
            self._contexts[opener] = read(self._network, start, self._prompt_ids)[0]
        return self._contexts[opener]
