"""The line editor: grey suggestions, and completion."""

from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggest, Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from textgen.cli.partner.commands import commands_of
from textgen.cli.partner.desk import SETTINGS, Desk
from textgen.wording import printable


def line_editor(desk: Desk) -> PromptSession[str]:
    keys, completer = KeyBindings(), _Commands(desk)

    @keys.add("tab")
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state:
            buffer.complete_next()
        elif buffer.text.startswith("/"):
            # The menu is filled in the background, and would miss a Tab that comes at once.
            match [*completer.get_completions(buffer.document, CompleteEvent(False, True))]:
                case [only]:
                    buffer.apply_completion(only)
                case _:
                    buffer.start_completion(select_first=True)
        elif buffer.document.is_cursor_at_the_end:
            buffer.insert_text(desk.suggestion(buffer.text))

    @keys.add("escape", "enter")
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        "> ",
        auto_suggest=_Likeliest(desk),
        completer=completer,
        key_bindings=keys,
        erase_when_done=True,  # the line is shown again, joined to what the model writes
        reserve_space_for_menu=5,
    )


class _Likeliest(AutoSuggest):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def get_suggestion(self, buffer: Buffer, document: Document) -> Suggestion | None:
        typed = document.text
        return Suggestion(self._desk.suggestion(typed)) if typed and typed[0] != "/" else None


class _Commands(Completer):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *words, begun = document.text_before_cursor.split(" ")
        choices: dict[str, str] = {}
        match [word.removeprefix("/") for word in words if word != "/set"]:
            case _ if not document.text.startswith("/"):
                return
            case [] if words:
                choices = dict.fromkeys(SETTINGS, "")
            case []:
                helps = {name: vars(call)["help"] for name, call in commands_of(self._desk).items()}
                choices = {name: help for name, help in helps.items() if help}
                choices |= {f"/{name}": "a setting" for name in SETTINGS}
            case ["label"]:
                choices = dict.fromkeys([*self._desk.model.vocabulary.labels, "off"], "")
            case ["save" | "save!" | "exclude"] if event.completion_requested:
                yield from PathCompleter(expanduser=True).get_completions(Document(begun), event)
        for choice, help in choices.items():
            if choice.casefold().startswith(begun.casefold()):
                yield Completion(choice, -len(begun), printable(choice), display_meta=help)
