"""A prompt and settings to samples. The prompt is read once, and its state copied to each."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from textgen.bloom import Filter
from textgen.checkpoint.manifest import Manifest
from textgen.errors import ShortfallError, TextgenError, check_range, notify
from textgen.generation import generator
from textgen.generation.generator import Context, Pieces
from textgen.generation.judging import Judge
from textgen.generation.labels import draw_openers, opener_for
from textgen.generation.settings import Settings
from textgen.generation.stopping import until_stopped
from textgen.kernels.network import Network, Rules, Sampling
from textgen.text import from_system
from textgen.vocabulary import Vocabulary
from textgen.weights import Ids
from textgen.wording import counted, listed

_SAMPLES_A_BATCH = 1024
_CHARACTERS_A_BATCH = 1 << 17

# A search goes on for as long as one try in so many succeeds, and otherwise for about this long.
_TRIES_A_SUCCESS = 300
_PATIENCE_SECONDS = 3.0

FinishReason = Literal["length", "stop", "end"]
_REASONS: dict[int, FinishReason] = {generator.ENDED: "end", generator.STOPPED: "stop"}


class Sample(NamedTuple):
    text: str
    finish_reason: FinishReason


class Writer:
    def __init__(
        self,
        network: Network,
        manifest: Manifest,
        corpus_filter: Filter | None,
        settings: Settings,
        prompt: str,
        context: Context | None = None,  # the state after the prompt, if that has been read
    ) -> None:
        self._network, self._manifest, self._settings = network, manifest, settings
        self._prompt, self._context = prompt, context
        self._writes_items = manifest.mode != "prose"
        self._opener = opener_for(manifest, settings.label) if settings.label else None
        self._prompt_ids = encode_prompt(manifest.vocabulary, "" if context else prompt)
        self._contexts: dict[int, Context] = {}  # by opener

        self._length = settings.length_for(manifest)
        if self._writes_items and not prompt:
            check_range("An item's length", self._length, 1, 10**12)

        if settings.novel and corpus_filter is None:
            raise TextgenError("This model has no filter of its corpus, which --novel needs.")
        novel = corpus_filter if settings.novel else None
        self._passages = novel if novel and novel.tile else None
        self._judge = Judge(settings, novel if self._writes_items else None)

    def stream(self) -> Iterator[str]:
        """The first sample in pieces, after the prompt. One that may be rejected comes whole."""
        if self._judge.rules or (self._writes_items and self._settings.stops):
            yield next(self.samples(1)).text[len(self._prompt) :]
            return
        is_stuck = False
        for texts, finishes in self._write(first=0, count=1):
            yield texts[0]
            is_stuck = finishes[0] == generator.STUCK
        if is_stuck:
            raise ShortfallError("Every way to go on would copy the corpus. Leave out --novel.")

    def samples(self, count: int) -> Iterator[Sample]:
        longest = min(self._length, self._manifest.longest_span or self._length)
        most = _CHARACTERS_A_BATCH // max(1, longest if self._writes_items else self._length)
        found, tries, patience = 0, 0, _PATIENCE_SECONDS
        while found < count:
            size = max(1, min(most, _SAMPLES_A_BATCH, max(count - found, tries - found)))
            start = time.perf_counter()
            batch = self._batch(tries, size)
            seconds_each = (time.perf_counter() - start) / size
            for sample in batch:
                start, tries = time.perf_counter(), tries + 1
                try:
                    is_accepted = sample and self._judge.accepts(sample.text)
                except TimeoutError:
                    raise _shortfall(
                        found, count, "the --match pattern backtracks without end"
                    ) from None
                cost = seconds_each + time.perf_counter() - start
                if sample and is_accepted:
                    patience = min(_PATIENCE_SECONDS, patience + _TRIES_A_SUCCESS * cost)
                    yield sample
                    if (found := found + 1) == count:
                        return
                elif (patience := patience - cost) < 0:
                    rules = " or ".join(self._judge.rules) or (
                        "--novel" if self._passages else "--stop"
                    )
                    advice = "Loosen the rules, or raise the temperature"
                    raise _shortfall(
                        found, count, f"{rules} rejected the rest of {tries:,}. {advice}"
                    )

    def _batch(self, first: int, count: int) -> list[Sample | None]:
        """None for a sample that is stuck, an empty item, or an item of the corpus."""
        pieces = list(self._write(first, count))
        parts = zip([self._prompt] * count, *(piece.texts for piece in pieces), strict=True)
        texts = list(map("".join, parts))
        finishes = pieces[-1].finishes.tolist() if pieces else [generator.GOING_ON] * count
        return [
            Sample(text, _REASONS.get(finish, "length"))
            if is_unknown and finish != generator.STUCK and (text.strip() or not self._writes_items)
            else None
            for text, finish, is_unknown in zip(
                texts, finishes, self._judge.are_unknown(texts), strict=True
            )
        ]

    def _write(self, first: int, count: int) -> Iterator[Pieces]:
        """Samples `first` onwards, side by side, without the prompt."""
        settings, vocabulary = self._settings, self._manifest.vocabulary
        seeds = generator.sample_seeds(settings.seed, first, count)
        openers = [self._opener] * count if self._opener else draw_openers(self._manifest, seeds)
        contexts = list(map(self._after_prompt, openers))
        known = min(generator.MEMORY, len(contexts[0].recent) + self._length)
        rules = Rules(
            settings.temperature,
            settings.top_k,
            settings.top_p,
            settings.min_p,
            settings.repeat_penalty,
            vocabulary.first_character_id,
            self._writes_items,
            memory=max(
                known if settings.repeat_penalty else 1,
                self._passages.tile if self._passages else 1,
            ),
        )
        sampling = Sampling(rules, seeds, self._passages)
        pieces = generator.write(self._network, vocabulary, contexts, sampling, self._length)
        return (
            until_stopped(pieces, [*map(from_system, settings.stops)]) if settings.stops else pieces
        )

    def _after_prompt(self, opener: int) -> Context:
        if self._context is None and opener not in self._contexts:
            start = generator.fresh_context(self._network, opener)
            self._contexts[opener] = generator.read(self._network, start, self._prompt_ids)[0]
        return self._context or self._contexts[opener]


def encode_prompt(vocabulary: Vocabulary, prompt: str) -> Ids:
    text = from_system(prompt)
    ids = vocabulary.encode(text)
    if not ids.all():
        unseen = sorted(set(text) - set(vocabulary.characters))
        notify(f"The model has never seen {listed([*map(repr, unseen)], 10)}; it reads past them.")
    return ids


def _shortfall(found: int, count: int, reason: str) -> ShortfallError:
    return ShortfallError(f"Found {found:,} of {counted(count, 'sample')}: {reason}.")
