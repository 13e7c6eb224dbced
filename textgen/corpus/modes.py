"""Whether a text is prose, a list or documents. `--mode` overrides all of it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import mean, median

from textgen.checkpoint.manifest import Mode

_SHORT_DOCUMENT = 5000  # characters; the median file or cell, above which it is prose
_LINES_JUDGED = 2000

_WIDE = re.compile("[\u2e80-\ud7ff\uff00-\uffef]")  # one of these says as much as three letters
_SPEAKER = re.compile(r"<[^>]{1,30}> |[^:：.,!?]{1,30}(?:: |:$|：)|[A-Z][A-Z ]{1,25}\.(?: |$)")
_TIME = re.compile(r"\W{0,2}(?:\d{1,4}[/.-]\d\d?[/.-]\d{1,4}\W{1,3}T?)?\d\d?:\d\d.* \S+ \S")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»」)]*$")
_INNER_STOP = re.compile(r"[.,;!?] |[。，、].")


def mode_of_files(heads: Sequence[str]) -> Mode:
    """From the start of each file."""
    lists = [head for head in heads if is_list(head)]
    mostly_lists = 3 * len(lists) >= 2 * len(heads)
    if len(heads) == 1:
        return "lines" if lists else "prose"
    if mostly_lists:
        # A poem or a recipe can pass for a list too, but it is a short one, of longer lines.
        words = mean(_words(line) for head in lists for line in _lines(head))
        if words < 2.2 or median(len(_lines(head)) for head in lists) >= 40:
            return "lines"
    return "documents" if len(heads) > 2 and are_short(heads) else "prose"


def are_short(texts: Sequence[str]) -> bool:
    return not texts or median(map(len, texts)) <= _SHORT_DOCUMENT


def is_list(text: str) -> bool:
    """Lines make a list unless something ties each to the next."""
    lines = _lines(text)
    ties = _are_paragraphs, _are_wrapped, _run_on, _take_turns, _are_nested
    return len(lines) > 1 and not any(tie(lines) for tie in ties) and not _has_stanzas(text, lines)


def _are_paragraphs(lines: list[str]) -> bool:
    lengths = [len(line) + 2 * len(_WIDE.findall(line)) for line in lines]
    mostly_long = sum(length for length in lengths if length > 450) > 0.25 * sum(lengths)
    speech = _share(lines, lambda line: line.lstrip()[0] in '"“‘«„「—–')
    has_dialogue = 0.2 < speech < 0.8 and _share(lines, _SENTENCE_END.search) > 0.7
    return mean(map(_words, lines)) > 3 and (mostly_long or has_dialogue)


def _are_wrapped(lines: list[str]) -> bool:
    """A line is full if the next one's first word would not have fitted on it."""
    width = sorted(map(len, lines))[len(lines) * 19 // 20]
    full = mean(
        len(line) + 1 + min(15, len(following.split()[0])) > 0.9 * width
        and not _SENTENCE_END.search(line)
        for line, following in pairwise(lines)
    )
    punctuated = _share(lines, _INNER_STOP.search) > 0.2
    return mean(map(_words, lines)) >= 5 and full > (0.5 if punctuated else 0.9)


def _run_on(lines: list[str]) -> bool:
    """Verse, or code. A comma after every line is only how the list was pasted."""
    return 0.12 < _share(lines, lambda line: line[-1] in ",;:—{(，；：、") < 0.9


def _take_turns(lines: list[str]) -> bool:
    """A play, a chat or a log."""
    speakers = Counter(found[0] for line in lines if (found := _SPEAKER.match(line.lstrip())))
    turns = sum(count for count in speakers.values() if count > 1)
    return (len(speakers) > 1 and turns > 0.25 * len(lines)) or _share(lines, _TIME.match) > 0.4


def _are_nested(lines: list[str]) -> bool:
    indents = Counter(len(line.expandtabs()) - len(line.expandtabs().lstrip()) for line in lines)
    return (
        len(indents) > 2
        and max(indents.values()) < 0.7 * len(lines)
        and mean(map(_words, lines)) > 2
    )


def _has_stanzas(text: str, lines: list[str]) -> bool:
    """Blank lines that group the lines, or that set paragraphs apart."""
    blocks = [block.count("\n") + 1 for block in re.split(r"\n\s*\n", text)]
    if len(blocks) < 2 or mean(map(_words, lines)) < 3.5 or mean(blocks) > 20:
        return False
    return median(blocks) > 1 or mean(map(_words, lines)) > 15


def _lines(text: str) -> list[str]:
    lines = text.split("\n", _LINES_JUDGED)[:_LINES_JUDGED]
    return [line.rstrip() for line in lines if line.strip()]


def _words(line: str) -> float:
    return max(len(line.split()), len(_WIDE.findall(line)) / 2)


def _share(lines: list[str], holds: Callable[[str], object]) -> float:
    return sum(bool(holds(line)) for line in lines) / len(lines)
