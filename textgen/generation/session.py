"""A text that grows, by the user's hand and the model's."""

import copy
from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import numpy as np

from textgen.generation.generator import fresh_context, read
from textgen.generation.settings import SamplingOptions, Settings
from textgen.generation.writer import Writer, encode_prompt
from textgen.kernels.drawing import drawable
from textgen.kernels.network import Network
from textgen.vocabulary import END_ID
from textgen.weights import Floats

if TYPE_CHECKING:
    from textgen.generation.model import TextModel


class Session:
    """Holds a model's state, so that no call reads old text again. From `TextModel.session`.

    Sessions never affect each other, or their model. Use each from one thread at a time. The
    constructor is private.
    """

    def __init__(self, model: "TextModel", network: Network, opener: int) -> None:
        self._model, self._network = model, network
        self._start = self._context = fresh_context(network, opener)
        self._item = ""  # so far; prose is not kept

    def feed(self, text: str) -> None:
        """Read text, as if the model had written it."""
        self._read(text)

    def generate(self, **options: Unpack[SamplingOptions]) -> str:
        """Write on, and return only the new text. After an item's end, the next one begins."""
        return "".join(self.stream(**options))

    def stream(self, **options: Unpack[SamplingOptions]) -> Iterator[str]:
        """What `generate` returns, in pieces. The session takes in each piece that is taken."""
        return self._stream(Settings.from_keywords(options, SamplingOptions))

    def probabilities(self) -> dict[str, float]:
        """Each character's chance of coming next, likeliest first. "" is the end of an item."""
        vocabulary, (recent, state) = self._model.vocabulary, self._context
        first, may_end = vocabulary.first_character_id, self._model.mode != "prose"
        logits, _ = self._network.step(recent[-1:], state)
        logits = drawable(logits, recent[-1:], first, may_end)[0].astype(np.float64)
        weights = np.exp(logits - logits.max())
        chances = (weights / weights.sum()).tolist()
        pairs = [*zip(vocabulary.characters, chances[first:], strict=True)]
        pairs += [("", chances[END_ID])] if may_end else []
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def fork(self) -> "Session":
        """An independent session at the same point."""
        return copy.copy(self)

    def _read(self, text: str) -> Floats:
        """Returns how surprising each character was, in nats."""
        ids = encode_prompt(self._model.vocabulary, text)
        self._context, nats = read(self._network, self._context, ids)
        if self._model.mode != "prose":
            self._item += text
        return nats

    def _writer(self, settings: Settings) -> Writer:
        model = self._model
        return Writer(
            self._network, model._manifest, model._filter, settings, self._item, self._context
        )

    def _stream(self, settings: Settings) -> Iterator[str]:
        writer = self._writer(settings)
        return (
            self._more_prose(writer) if self._model.mode == "prose" else self._rest_of_item(writer)
        )

    def _more_prose(self, writer: Writer) -> Iterator[str]:
        # The writer runs ahead of what it gives out, so its own state would be the wrong one.
        for piece in filter(None, writer.stream()):
            self._context = read(
                self._network, self._context, self._model.vocabulary.encode(piece)
            )[0]
            yield piece

    def _rest_of_item(self, writer: Writer) -> Iterator[str]:
        text, finish_reason = next(writer.samples(1))
        rest = text[len(self._item) :]
        if finish_reason == "end":
            self._context, self._item = self._start, ""
        else:
            self._read(rest)
        yield rest
