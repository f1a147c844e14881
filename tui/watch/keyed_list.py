"""A list that is redrawn whole, and keeps the reader's place."""

from typing import ClassVar

from rich.text import Text
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui.widgets import palette


class KeyedList(OptionList):
    EMPTY: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[str, Text]] | None = None

    @property
    def chosen(self) -> str | None:
        """The key of the row that the reader is on, while they are in this list."""
        return self.highlighted_option.id if self.highlighted_option and self.has_focus else None

    def fill(self, rows: dict[str, Text], ruled: bool = False, select: str | None = None) -> None:
        chosen = select or self.chosen
        with self.prevent(OptionList.OptionHighlighted):
            if list(rows.items()) != self._shown:
                self._shown = list(rows.items())
                options = [o for key, text in rows.items() for o in (Option(text, key), *[None] * ruled)]
                self.clear_options().add_options(
                    options or [Option(Text(self.EMPTY, palette.FAINT), disabled=True)]
                )
            if chosen in rows:
                self.highlighted = list(rows).index(chosen)
