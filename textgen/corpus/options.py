"""How the user asks for a corpus to be read."""

import codecs
from dataclasses import dataclass
from typing import Literal, get_args

from textgen.errors import OptionError

ModeOption = Literal["auto", "prose", "lines", "documents"]


@dataclass(frozen=True)
class Reading:
    mode: ModeOption = "auto"
    separator: str | None = None
    encoding: str | None = None
    column: str | int | None = None
    label_column: str | int | None = None
    label_by_file: bool = False
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.mode not in get_args(ModeOption):
            raise OptionError(f"--mode must be auto, prose, lines or documents, not {self.mode!r}.")
        if self.label_by_file and self.label_column is not None:
            raise OptionError("Give only one of --label-column and --label-by-file.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                codecs.getincrementaldecoder(self.encoding)
            except (LookupError, ValueError):
                raise OptionError(
                    f"--encoding must be a name such as utf-8 or cp1252, not {self.encoding!r}."
                ) from None

    @property
    def names_a_table(self) -> bool:
        return any(option is not None for option in (self.column, self.label_column, self.header))

    @property
    def labelled(self) -> bool:
        return self.label_by_file or self.label_column is not None
