"""Ends samples before a stop text, wherever their pieces were cut."""

from collections.abc import Iterator, Sequence

from textgen.generation.generator import STOPPED, Pieces


def until_stopped(stream: Iterator[Pieces], stops: Sequence[str]) -> Iterator[Pieces]:
    """Holds back as much of each text as a stop could still begin in."""
    reach = max(map(len, stops)) - 1
    held: dict[int, str] = {}

    def passed_on(texts: list[str], pieces: Pieces, reach: int) -> Pieces:
        passed = [""] * len(texts)
        for row, piece in enumerate(texts):
            if pieces.finishes[row] == STOPPED:
                continue
            text = held.get(row, "") + piece
            sure = max(0, len(text) - reach)
            if starts := [start for stop in stops if 0 <= (start := text.find(stop)) < sure]:
                sure, pieces.finishes[row] = min(starts), STOPPED
            passed[row], held[row] = text[:sure], text[sure:]
        return Pieces(passed, pieces.finishes)

    last = None
    for last in stream:
        yield passed_on(last.texts, last, reach)
    if last:
        yield passed_on([""] * len(last.texts), last, reach=0)
