"""Finds a file's encoding from all of its bytes, and decodes it without replacing any."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from textgen.corpus.sources import Source
from textgen.errors import TextgenError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]

_LEGACY = [
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258, 874, 866)),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "mac-roman"),
    *("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949", "utf-16-le", "utf-16-be"),
]

# The letters beyond ASCII in each language of the Latin code pages. They settle a near tie.
_ALPHABETS = [
    *("àâæçéèêëîïôœùûüÿ", "áéíñóúü", "àáâãçéêíóôõú", "àèéìíîòóùú", "àçèéíïòóúü", "äöüßé"),
    *("åäöé", "æøåé", "áðéíóúýþæö", "äõöüšž", "ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áéíóöőúüű"),
    *("áäčďéíĺľňóôŕšťúýž", "ăâîşţ", "čćđšž", "âçğıİîöşûü", "ąčęėįšųūž", "āčēģīķļņšūž"),
]

_SAMPLE_SIZE = 1 << 20
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f\s][^\W\d]{0,8}")


class Encoding(NamedTuple):
    name: str
    evidence: tuple[str, ...] = ()  # if it is a guess: words that the guess decides


class _Guess(NamedTuple):
    name: str
    confidence: float
    text: str


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark names."""
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark, which would otherwise pass for binary."""
    import chardet  # slow to import, and UTF-8 does without it

    name = chardet.detect(head)["encoding"]
    if not name or (name := codecs.lookup(name).name) not in _WIDE:
        return None
    # Zero bytes make a binary file look wide too, but it does not read as text.
    try:
        text = codecs.getincrementaldecoder(name)().decode(head)
    except UnicodeError:
        return None
    return None if re.search("[\0-\x06]", text) else name


def is_utf8(source: Source) -> bool:
    return _decodes(source, "utf-8")


def detect_encoding(source: Source) -> Encoding:
    if is_utf8(source):
        shifts_to_kanji = b"\x1b$B" in next(source.chunks(4096), b"")
        return Encoding("iso2022_jp" if shifts_to_kanji else "utf-8")
    sample = _sample(source)
    if _is_damaged_utf8(sample):
        return Encoding("utf-8")  # decoding it will name the bad byte
    guesses = _guesses(source, sample)
    best = _best(guesses, sample)
    if len(best) == 1:
        return Encoding(best[0].name, _accented_words(best[0].text))
    options = " or ".join(
        f"{guess.name} ({', '.join(_accented_words(guess.text))})"
        for guess in (best or guesses)[:2]
    )
    raise TextgenError(
        f"{source} is not UTF-8, and its encoding is in doubt{options and f': perhaps {options}'}. "
        "Name it with --encoding."
    )


def decoded(source: Source, encoding: str) -> Iterator[str]:
    decoder, offset = codecs.getincrementaldecoder(encoding)(), 0
    try:
        for chunk in source.chunks():
            offset += len(chunk)
            yield decoder.decode(chunk)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise _BadByte(
            f"{source} is read as {encoding.upper()}, but has a bad byte "
            f"(0x{error.object[error.start]:02X}) at offset "
            f"{offset - len(error.object) + error.start}. Mend it, or name another --encoding."
        ) from None
    except UnicodeError as error:
        raise _BadByte(f"{source} is not {encoding}: {error}. Name another --encoding.") from None


class _BadByte(TextgenError):
    pass


def _decodes(source: Source, encoding: str) -> bool:
    try:
        for _ in decoded(source, encoding):
            pass
    except _BadByte:
        return False
    return True


def _sample(source: Source) -> bytes:
    """A small file whole. Of a large one, lines that are not ASCII, from all through it."""
    first = next(source.chunks(_SAMPLE_SIZE))
    if len(first) < _SAMPLE_SIZE:
        return first
    parts, stride = [], 1
    for number, chunk in enumerate(c for c in source.chunks(1 << 14) if not c.isascii()):
        if number % stride == 0:
            lines = chunk.splitlines()
            whole = [line for line in lines[1:-1] if not line.isascii()]
            parts.append(b"\n".join(whole or [line for line in lines if not line.isascii()]))
        if len(parts) == 64:
            parts, stride = parts[::2], 2 * stride
    return b"\n".join(parts)


def _is_damaged_utf8(sample: bytes) -> bool:
    """Other encodings form valid UTF-8 only now and then, by chance."""
    runs = [run.decode(errors="replace") for run in _HIGH_BYTES.findall(sample)]
    bad = [run.count("\ufffd") for run in runs]
    return 2 * sum(bad) <= sum(map(len, runs)) or 4 * bad.count(0) >= len(runs)


def _guesses(source: Source, sample: bytes) -> list[_Guess]:
    """The likeliest different readings, of those that decode the whole file."""
    import chardet

    results = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_LEGACY
    )
    guesses: dict[str, _Guess] = {}
    for result in results:
        if not result["encoding"] or len(guesses) == 4:
            break
        name = codecs.lookup(result["encoding"]).name
        name = {"big5": "cp950", "euc_jp": "euc_jis_2004"}.get(name, name)  # their supersets
        text = sample.decode(name, "ignore")
        if (same := guesses.get(text)) is None:
            if _decodes(source, name):
                guesses[text] = _Guess(name, result["confidence"], text)
        elif name == "cp1252" and _decodes(source, name):
            guesses[text] = same._replace(name=name)
    return list(guesses.values())


def _best(guesses: list[_Guess], sample: bytes) -> list[_Guess]:
    """One guess; or none, or several, if there is doubt."""
    high_bytes = sum(map(len, _HIGH_BYTES.findall(sample)))
    if not guesses or (high_bytes > 100 and guesses[0].confidence < 0.03):
        return []
    if guesses[0].confidence < 0.3 and sum(map(_is_symbol, set(guesses[0].text))) > 12:
        return []
    for share, faults in (0.5, _symbols_in_words), (0.9, _foreign_letters):
        guesses = [guess for guess in guesses if guess.confidence >= share * guesses[0].confidence]
        counts = [faults(guess.text) for guess in guesses]
        guesses = [g for g, count in zip(guesses, counts, strict=True) if count == min(counts)]
    # With nothing else to go by, the commonest code page by far.
    return [guess for guess in guesses if guess.name == "cp1252"] or guesses


def _symbols_in_words(text: str) -> int:
    inside = re.findall(r"(?<=[A-Za-z])[^\0-\x7f](?=[A-Za-z])", text)
    return sum(map(_is_symbol, inside))


def _is_symbol(character: str) -> bool:
    kind = unicodedata.category(character)
    return not character.isascii() and (kind[0] == "S" or kind in ("Cc", "No"))


def _foreign_letters(text: str) -> int:
    """How many of the text's letters are missing from the alphabet that fits it best."""
    letters = {c if c == "İ" else c.lower() for c in set(text) if c.isalpha() and not c.isascii()}
    return min(len(letters - set(alphabet)) for alphabet in _ALPHABETS)


def _accented_words(text: str) -> tuple[str, ...]:
    """Three words, each with a character that those before it lack."""
    words: list[str] = []
    for word in sorted(_ACCENTED_WORD.findall(text)[:500], key=lambda word: not word.isalpha()):
        if any(not c.isascii() and c not in "".join(words) for c in word):
            words.append(word)
    return tuple(words[:3])
