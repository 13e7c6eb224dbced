"""Dealing items from a lines or documents model, and keeping favourites."""

from typing import NamedTuple

from textgen.cli.partner import screen
from textgen.cli.partner.commands import command, numbers
from textgen.cli.partner.desk import Desk
from textgen.errors import TextgenError
from textgen.generation.model import TextModel
from textgen.generation.settings import Settings
from textgen.text import from_system


class Deal(NamedTuple):
    start: str = ""  # that the items were asked to have
    dealt: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()


class Hand(Desk):
    greeting = "Enter deals new items. Type how they should start, or /keep the ones that you like."

    def __init__(self, model: TextModel, settings: Settings, count: int | None) -> None:
        super().__init__(model, settings, count)
        self._deals = [Deal()]  # the last is the present

    def take_turn(self, typed: str) -> None:
        dealt: list[str] = []
        try:
            for sample in self.model._samples(typed, self.count, self.next_settings()):
                dealt.append(sample.text)
                self._show_item(len(dealt), sample.text, typed)
        finally:  # what was found before a shortfall or Ctrl-C can still be kept
            if dealt:
                self._deals.append(Deal(typed, tuple(dealt), self._deals[-1].kept))

    def text_to_save(self) -> str:
        if not self._deals[-1].kept:
            raise TextgenError("No item is kept yet. /keep 1 3 keeps two, and /keep all the lot.")
        return ("\n" if self.model.mode == "lines" else "\n---\n").join(self._deals[-1].kept)

    @command("/keep N...", "keep these items, or all, as favourites")
    def keep(self, typed: str) -> None:
        dealt, deal = self._dealt(), self._deals[-1]
        chosen = dealt if typed.strip() == "all" else [dealt[n] for n in numbers(typed, len(dealt))]
        self._deals.append(deal._replace(kept=tuple(dict.fromkeys([*deal.kept, *chosen]))))
        screen.tell(f"{len(self._deals[-1].kept):,} kept. /save FILE writes them.")

    @command("/show", "the favourites")
    def show(self, typed: str) -> None:
        screen.show(self.text_to_save())

    @command("/retry", "deal again, with the same start")
    def retry(self, typed: str) -> None:
        self.take_turn(self._deals[-1].start)

    @command("/undo", "take the last deal, /keep or /reset back")
    def undo(self, typed: str) -> None:
        if len(self._deals) == 1:
            raise TextgenError("There is nothing to undo.")
        self._deals.pop()
        start, dealt, kept = self._deals[-1]
        for number, item in enumerate(dealt, start=1):
            self._show_item(number, item, start)
        screen.tell(f"{len(kept):,} kept.")

    @command("/surprise [TEXT]", "colour the items by how surprising they were")
    def surprise(self, typed: str) -> None:
        for item in [typed] if typed else self._dealt():
            screen.show_surprise(from_system(item), self.fresh_session()._read(item).tolist())
        screen.show_surprise_key()

    @command("/reset", "forget the favourites")
    def reset(self, typed: str) -> None:
        self._deals.append(Deal())
        screen.tell("None kept. /undo brings them back.")

    def _dealt(self) -> tuple[str, ...]:
        if not self._deals[-1].dealt:
            raise TextgenError("No items have been dealt yet. Press Enter.")
        return self._deals[-1].dealt

    def _show_item(self, number: int, item: str, start: str) -> None:
        screen.show(f"{number:>2}  ", screen.FAINT, end="")
        screen.show(start.replace("\n", "\n    "), end="")
        screen.show(item[len(start) :].replace("\n", "\n    "), screen.MODEL)
        if self.model.mode == "documents":
            screen.show("")
