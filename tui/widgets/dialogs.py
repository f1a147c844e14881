"""Asks for a line of text, or for one choice of several. Escape gives None."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from tui.terminal import printable


class Dialog(ModalScreen[str | None]):
    CSS_PATH = "dialogs.tcss"
    AUTO_FOCUS = "Input, OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]

    def __init__(self, question: str, answer: Input | OptionList) -> None:
        super().__init__()
        self._question, self._answer = question, answer

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_subtitle = "Enter: done · [@click=screen.dismiss]Esc: cancel[/]"
            yield Static(Text(printable(self._question)))
            yield self._answer


class Ask(Dialog):
    def __init__(self, question: str, so_far: str = "", most: int = 0) -> None:
        super().__init__(question, Input(printable(so_far), max_length=most, select_on_focus=False))

    def on_input_submitted(self, message: Input.Submitted) -> None:
        message.stop()
        self.dismiss(message.value.strip())


class Choose(Dialog):
    """`choices` maps each answer to how it is shown."""

    def __init__(self, question: str, choices: Mapping[str, str]) -> None:
        super().__init__(
            question, OptionList(*(Option(Text(printable(shown))) for shown in choices.values()))
        )
        self._answers = list(choices)

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        message.stop()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        message.stop()
        self.dismiss(self._answers[message.option_index])
