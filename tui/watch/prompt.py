"""Asks for some words or for a choice, at the foot of the screen, where it hides neither the talk nor a risk alert."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.terminal import printable
from tui.watch.pane import button, dotted

T = TypeVar("T")


class Words(TextArea):
    """It wraps, so that all of a cue can be read before it is sent."""

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text)  # a paste may hold escape codes
        return super().edit(edit)


class Prompt(Vertical):
    """It is always there and mostly hidden, since opening a screen takes several times as long."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "done", priority=True),
        Binding("escape", "put_aside", priority=True),
        Binding("down", "cross(True)", priority=True),
        Binding("up", "cross(False)", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._question, self._list = Static(), OptionList(compact=True)
        self._words = Words(compact=True, highlight_cursor_line=False)
        self._on_choice: Callable[[int], None] = lambda index: None
        self._on_words: Callable[[str, bool], None] = lambda text, done: None
        self._most = 0
        self.display = self.auto_links = False

    def compose(self) -> ComposeResult:
        yield from (self._question, self._words, self._list)

    def write(
        self,
        question: str,
        then: Callable[[str, bool], None],
        most: int,
        so_far: str = "",
        ready_made: Sequence[str] = (),
    ) -> None:
        """`then` gets the words, and whether they are done or only put aside."""

        def take(index: int) -> None:
            self._words.insert(" " * bool(self._words.text.strip()) + ready_made[index])
            self.screen.set_focus(self._words)

        self._on_choice, self._on_words, self._most = take, then, most
        self._words.text = printable(so_far)
        self._words.move_cursor(self._words.document.end)
        self._open(question, ready_made, writing=True)

    def choose(self, question: str, choices: Mapping[T, str], then: Callable[[T], None]) -> None:
        """`choices` maps each answer to how it is shown."""

        def take(index: int) -> None:
            self._close()
            then(list(choices)[index])

        self._on_choice = take
        self._open(question, [*choices.values()], writing=False)
        self._list.highlighted = 0

    def _open(self, question: str, listed: Sequence[str], writing: bool) -> None:
        self._question.update(Content(printable(question)))
        self._list.set_options(Content(printable(text)) for text in listed)
        self.display, self._words.display, self._list.display = True, writing, bool(listed)
        keys = (button("Enter", "done", "done", on=""), button("Esc", "not now", "put_aside", on=""))
        self.border_subtitle = dotted("↓ ready-made" * (writing and bool(listed)), *keys)
        self.screen.set_focus(self._words if writing else self._list, scroll_visible=False)

    def _close(self) -> None:
        self.screen.set_focus(None)
        self.display = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """An arrow crosses between the words and the list only from the edge of either."""
        if action != "cross":
            return True
        if parameters[0]:
            return (
                self._list.display
                and self.screen.focused is self._words
                and self._words.cursor_at_end_of_text
            )
        return self._words.display and self.screen.focused is self._list and not self._list.highlighted

    def action_cross(self, down: bool) -> None:
        self._list.highlighted = 0 if down else None
        self.screen.set_focus(self._list if down else self._words)

    def action_done(self) -> None:
        text = self._words.text.strip()
        if self.screen.focused is self._list or not self._words.display:
            self._on_choice(self._list.highlighted or 0)
        elif len(text) > self._most:
            self.notify(f"That is {len(text) - self._most} over the limit of {self._most} characters.")
        else:
            self._close()
            self._on_words(text, True)

    def action_put_aside(self) -> None:
        self._close()
        if self._words.display:
            self._on_words(self._words.text.strip(), False)

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        self._on_choice(chosen.option_index)
