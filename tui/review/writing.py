"""Asks for a few sentences. They wrap, and Enter ends them."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.review.cards import plain
from tui.terminal import printable
from tui.widgets import palette


class Paragraph(TextArea):
    """Its screen takes Enter for itself."""

    def __init__(self, so_far: str = "", placeholder: str = "") -> None:
        super().__init__(printable(so_far), placeholder=placeholder, highlight_cursor_line=False)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text)  # a paste may hold anything
        return super().edit(edit)


class Write(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "done", "Save", priority=True),
        Binding("escape", "dismiss", "Cancel"),
    ]
    AUTO_FOCUS = "Paragraph"

    def __init__(self, question: str, so_far: str, trouble: str) -> None:
        super().__init__()
        self._question, self._so_far, self._trouble = question, so_far, trouble

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_subtitle = "[@click=screen.done]Enter: save[/] · [@click=screen.dismiss]Esc: cancel[/]"
            yield Static(plain(self._question))
            if self._trouble:
                yield Static(plain(self._trouble, f"bold {palette.DANGER}"))
            yield Paragraph(self._so_far)

    def action_done(self) -> None:
        self.dismiss(self.query_one(Paragraph).text.strip())
