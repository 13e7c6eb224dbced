"""The sampling options, the same in the commands and in Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypedDict

from textgen.checkpoint.manifest import Manifest
from textgen.errors import OptionError, check_range, plain
from textgen.filenames import PathLike

Precision = Literal["auto", "float32", "int8"]
Blocklist = PathLike | Iterable[str]

DEFAULT_TEMPERATURE = 0.8
DEFAULT_LENGTH = 500
MAX_SEED = 2**63 - 1


class SamplingOptions(TypedDict, total=False):
    """The keyword arguments of a session's `generate` and `stream`. See docs/generating.md."""

    length: int | None  # new characters: 500 of prose by default; for an item, the most
    temperature: float  # 0 always takes the likeliest character; 0.8 by default
    top_k: int  # draw from this many of the likeliest; 0 is all
    top_p: float  # draw from the likeliest that add up to this
    min_p: float  # draw from those at least this share as likely as the likeliest
    repeat_penalty: float  # against repeated sequences; 0 is off, and 2 is strong
    stop: str | Sequence[str]  # end before any of these
    match: str | None  # keep only samples that this regular expression matches in full
    exclude: Blocklist | None  # reject samples with a word of this file, or of these words
    novel: bool  # copy no item or long passage of the corpus, and repeat no item
    seed: int | None  # repeats the text, for one model, precision and machine


class Options(SamplingOptions, total=False):
    """The keyword arguments of a model's `generate`, `generate_many` and `stream`."""

    label: str | None  # the style to write in; by default each sample draws one
    precision: Precision  # "auto" is int8 where that is faster


@dataclass(frozen=True, kw_only=True)
class Settings:
    length: int | None = None
    temperature: float = DEFAULT_TEMPERATURE
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    repeat_penalty: float = 0.0
    stop: str | Sequence[str] = ()
    match: str | None = None
    exclude: Blocklist | None = None
    novel: bool = False
    seed: int | None = None
    label: str | None = None
    precision: Precision = "auto"

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], kind: type = Options) -> Self:
        """None stands for the default. `kind` has the keywords that may be given."""
        known = kind.__annotations__
        if unknown := [name for name in keywords if name not in known]:
            raise OptionError(f"There is no option {unknown[0]} here, only {', '.join(known)}.")
        return cls(**{name: plain(value) for name, value in keywords.items() if value is not None})

    def __post_init__(self) -> None:
        check_range("The length", self.length, 0, 10**12)
        check_range("The temperature", self.temperature, 0, 1e6)
        check_range("top-k", self.top_k, 0, 10**9)
        check_range("top-p", self.top_p, 0, 1.0)
        check_range("min-p", self.min_p, 0, 1.0)
        check_range("The repeat penalty", self.repeat_penalty, 0, 1e3)
        check_range("The seed", self.seed, 0, MAX_SEED)
        if not all(self.stops):
            raise OptionError("A stop text cannot be empty.")

    def length_for(self, manifest: Manifest) -> int:
        if self.length is not None:
            return self.length
        return DEFAULT_LENGTH if manifest.mode == "prose" else max(2 * manifest.longest_span, 100)

    @property
    def stops(self) -> Sequence[str]:
        return [self.stop] if isinstance(self.stop, str) else self.stop
