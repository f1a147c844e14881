"""Asks for some words, with a list of ready-made ones to start from."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.terminal import printable


class Written(NamedTuple):
    text: str
    done: bool  # or else put aside


class Words(TextArea):
    """It wraps, so that all of a cue can be read before it is sent."""

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text)  # a paste may hold escape codes
        return super().edit(edit)


class Draft(ModalScreen[Written]):
    AUTO_FOCUS = "Words"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "done", priority=True),
        Binding("escape", "put_aside", priority=True),
        Binding("down", "to_list", priority=True),
    ]

    def __init__(self, question: str, so_far: str, most: int, ready_made: Sequence[str] = ()) -> None:
        super().__init__()
        self._question, self._most, self._ready_made = question, most, ready_made
        self._words = Words(printable(so_far), compact=True, highlight_cursor_line=False)
        self._words.move_cursor(self._words.document.end)
        self._list = OptionList(*(Content(printable(text)) for text in ready_made), compact=True)

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_subtitle = (
                "↓: ready-made · " * bool(self._ready_made)
                + "[@click=screen.done]Enter: done[/] · [@click=screen.put_aside]Esc: not now[/]"
            )
            yield Static(Content(printable(self._question)))
            yield self._words
            if self._ready_made:
                yield self._list

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "to_list":
            return bool(self._ready_made) and self._words.has_focus and self._words.cursor_at_end_of_text
        return True

    def action_to_list(self) -> None:
        self._list.focus().highlighted = 0

    def action_done(self) -> None:
        text = self._words.text.strip()
        if self._list.has_focus:
            self._list.action_select()
        elif len(text) > self._most:
            self.notify(f"That is {len(text) - self._most} over the limit of {self._most} characters.")
        else:
            self.dismiss(Written(text, True))

    def action_put_aside(self) -> None:
        self.dismiss(Written(self._words.text.strip(), False))

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        self._words.insert(" " * bool(self._words.text.strip()) + self._ready_made[chosen.option_index])
        self._words.focus()
