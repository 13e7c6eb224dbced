"""model.json: the one file that says what a folder holds."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeVar, get_args

from textgen.vocabulary import Vocabulary
from textgen.weights import MAX_EMBEDDING_DIM, MAX_LAYERS, MAX_UNITS, Shape

FORMAT_VERSION = 1
MANIFEST_NAME = "model.json"

# Such a file is named for its role and its SHA-256, so it is written once and checks itself.
ARRAYS_NAME = re.compile(r"[a-z]+-(?P<digest>[0-9a-f]{16})\.safetensors")

_MOST = 10**12  # of anything that is counted

Mode = Literal["prose", "lines", "documents"]


class NewerFormatError(ValueError):
    pass


@dataclass(frozen=True)
class Manifest:
    mode: Mode
    vocabulary: Vocabulary
    shape: Shape
    label_counts: tuple[int, ...] = ()  # how often each is drawn, when none is chosen
    longest_span: int = 0
    separator: str | None = None  # that the corpus was cut at; `score` cuts at it too
    steps: int = 0
    seconds: float = 0.0
    val_nats_per_char: float | None = None
    run: dict[str, Any] = field(default_factory=dict)  # for --resume; see training/state/record.py
    files: dict[str, str] = field(default_factory=dict)  # by role

    def to_json(self) -> bytes:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps({**content, "checksum": _checksum(content)}, indent=1).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "Manifest":
        """Raises ValueError, with the reason, for anything but a sound manifest."""
        content = json.loads(data)
        version = _field(content, "format_version", int)
        if version > FORMAT_VERSION:
            raise NewerFormatError(version)
        vocabulary, shape = _field(content, "vocabulary", dict), _field(content, "shape", dict)
        labels = _field(vocabulary, "labels", list)
        known = Vocabulary(_field(vocabulary, "characters", str), tuple(map(str, labels)))
        manifest = cls(
            mode=content.get("mode"),
            vocabulary=known,
            shape=Shape(
                vocabulary_size=_size(shape, "vocabulary_size", len(known), len(known)),
                embedding_dim=_size(shape, "embedding_dim", 1, MAX_EMBEDDING_DIM),
                units=_size(shape, "units", 1, MAX_UNITS),
                layers=_size(shape, "layers", 1, MAX_LAYERS),
            ),
            label_counts=tuple(_field(content, "label_counts", list)),
            longest_span=_size(content, "longest_span", 0, _MOST),
            separator=content.get("separator"),
            steps=_size(content, "steps", 0, _MOST),
            seconds=_field(content, "seconds", float),
            val_nats_per_char=content.get("val_nats_per_char"),
            run=_field(content, "run", dict),
            files=_field(content, "files", dict),
        )
        if manifest.mode not in get_args(Mode) or not known.characters:
            raise ValueError("its mode or its characters are missing")
        for name, kind in ("val_nats_per_char", float), ("separator", str):
            if content.get(name) is not None:
                _field(content, name, kind)
        if not all(0 <= x < _MOST for x in (manifest.seconds, manifest.val_nats_per_char or 0)):
            raise ValueError("its seconds or its loss cannot be")
        _check_vocabulary(known.characters, labels)
        counts = [n for n in manifest.label_counts if isinstance(n, int) and 0 <= n < _MOST]
        if not len(counts) == len(manifest.label_counts) == len(labels):
            raise ValueError("its label_counts do not fit its labels")
        names = [manifest.files.get("weights"), *manifest.files.values()]
        if not all(ARRAYS_NAME.fullmatch(str(name)) for name in names):
            raise ValueError("it names a file that textgen does not write")
        if content.pop("checksum", None) != _checksum(content):
            raise ValueError("its checksum does not match")
        return manifest


def holds_model(names: list[str]) -> bool:
    """Whether a folder with these files is a model's."""
    return MANIFEST_NAME in names and any(map(ARRAYS_NAME.fullmatch, names))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _checksum(content: dict[str, Any]) -> str:
    return digest(json.dumps(content, sort_keys=True).encode())


def _check_vocabulary(characters: str, labels: list[Any]) -> None:
    characters.encode()  # refuses half a character
    for label in labels:
        if not isinstance(label, str):
            raise ValueError("a label is not a text")
        label.encode(errors="surrogateescape")  # a file's name may hold stray bytes
    if len({*characters}) < len(characters) or len({*labels}) < len(labels):
        raise ValueError("its vocabulary has something twice")


T = TypeVar("T")


def _field(content: object, name: str, kind: type[T]) -> T:
    value = content.get(name) if isinstance(content, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f"its {name} is missing or of the wrong type")
    return value


def _size(content: dict[str, Any], name: str, low: int, high: int) -> int:
    size = _field(content, name, int)
    if not low <= size <= high:
        raise ValueError(f"its {name} is {size:,}, outside {low:,} to {high:,}")
    return size
