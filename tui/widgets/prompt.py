"""Asks for some words or for a choice, at the foot of the screen, where it hides neither the talk nor a risk alert."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.terminal import printable
from tui.widgets import palette
from tui.widgets.blocks import Picker
from tui.widgets.lines import Wrapped
from tui.widgets.text import button, dotted, fitted, plain

T = TypeVar("T")

MOST_CHARACTERS = 10_000  # the protocol's limit on a remark
MOST_LISTED = 14  # every label; more are scrolled to


class Words(TextArea):
    """It wraps, so that all can be read before it is sent. Whatever holds it takes Enter for itself."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(highlight_cursor_line=False, placeholder=placeholder)

    def watch_has_focus(self, _has_focus: bool) -> None:
        """None of its styles depends on the focus, and Textual would work them all out again."""

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text)  # a paste may hold escape codes
        return super().edit(edit)


class Choices(Picker, can_focus=True):
    pass


class Prompt(Widget):
    """It is always there and mostly hidden, since opening a screen takes several times as long."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "done", priority=True),
        Binding("escape", "put_aside", priority=True),
        Binding("down", "step(1)", priority=True),
        Binding("up", "step(-1)", priority=True),
        Binding("right", "edit", priority=True),
    ]

    def __init__(self, writes: bool) -> None:
        """One that only offers choices goes without a text box, which is slow to make."""
        super().__init__()
        self._writes, self._writing = writes, False
        self._question, self._list = Wrapped(), Choices(on_pick=self._clicked)
        self._asked, self._most = "", 0
        self._listed: Sequence[str] = ()
        self._on_choice: Callable[[int], None] = lambda index: None
        self._on_words: Callable[[str, bool], None] = lambda text, done: None
        self._focused_before: Widget | None = None
        self.display = self.auto_links = False

    @cached_property
    def _words(self) -> Words:
        return Words()

    def compose(self) -> ComposeResult:
        yield from (self._question, *([self._words] if self._writes else []), self._list)

    def write(
        self,
        question: str,
        then: Callable[[str, bool], None],
        most: int = MOST_CHARACTERS,
        so_far: str = "",
        ready_made: Sequence[str] = (),
        trouble: str = "",
    ) -> None:
        """`then` gets the words, and whether they are done or only put aside."""
        self._on_words, self._most = then, most
        if self._words.text != so_far:
            self._words.text = printable(so_far)
        self._words.move_cursor(self._words.document.end)
        self._open(question, ready_made, writing=True)
        self._ask(trouble)

    def choose(self, question: str, choices: Mapping[T, str], then: Callable[[T], None]) -> None:
        """`choices` maps each answer to how it is shown."""
        self._on_choice = lambda index: then(list(choices)[index])
        self._open(question, [*choices.values()], writing=False)
        self._ask()

    def make_sure(self, warning: str, yes: str, then: Callable[[], object], no: str = "Stay here") -> None:
        """A hasty Enter says no."""

        def answered(agreed: bool) -> None:
            if agreed:
                then()

        self.choose(warning, {False: no, True: yes}, answered)

    def _open(self, question: str, listed: Sequence[str], writing: bool) -> None:
        if not self.display:
            self._focused_before = self.screen.focused
        self._asked, self._listed, self._writing = question, listed, writing
        self.display, self._list.display = True, bool(listed)
        if self._writes:
            self._words.display = writing
        self._list.styles.height = min(len(listed), MOST_LISTED)
        self._list.show(len(listed), lambda n, width: [fitted(plain(listed[n]), width)])
        self._go(in_list=not writing)
        self.screen.refresh(repaint=False, layout=True)

    def _ask(self, trouble: str = "") -> None:
        self._question.show(plain(trouble, palette.DANGER), plain(self._asked))

    def _go(self, in_list: bool) -> None:
        self._list.lit = in_list
        self._list.go_to(0)
        way = "" if not (self._writing and self._listed) else "→ edit it first" if in_list else "↓ ready-made"
        keys = button("Enter", "done", "done", on=""), button("Esc", "not now", "put_aside", on="")
        self.border_subtitle = dotted(way, *keys)
        self.screen.set_focus(self._list if in_list else self._words, scroll_visible=False)

    def close(self) -> None:
        self.screen.set_focus(self._focused_before, scroll_visible=False)
        self.display = False
        self.screen.refresh(repaint=False, layout=True)  # in the next frame, and not the one after

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the text box an arrow is its own, until it reaches the edge."""
        if action == "edit":
            return self._writing and self._list.has_focus
        if action == "step" and self.screen.focused is not self._list:
            return parameters == (1,) and bool(self._listed) and self._words.cursor_at_end_of_text
        return True

    def action_step(self, by: int) -> None:
        if self.screen.focused is not self._list:
            self._go(in_list=True)
        elif self._writing and self._list.cursor + by < 0:
            self._go(in_list=False)
        else:
            self._list.go_to((self._list.cursor + by) % len(self._listed))

    def action_edit(self) -> None:
        self._words.insert(" " * bool(self._words.text.strip()) + self._listed[self._list.cursor])
        self._go(in_list=False)

    def _clicked(self) -> None:
        self.screen.set_focus(self._list)
        self.call_next(self.app.run_action, "done", self)

    def _take(self) -> None:
        """Ready-made words go at once, unless some have been typed, which they then join."""
        if not self._writing:
            self.close()
            self._on_choice(self._list.cursor)
        elif self._words.text.strip():
            self.action_edit()
        else:
            self.close()
            self._on_words(self._listed[self._list.cursor], True)

    def action_done(self) -> None:
        if self.screen.focused is self._list or not self._writing:
            self._take()
        elif len(text := self._words.text.strip()) > self._most:
            self._ask(f"That is {len(text) - self._most} over the limit of {self._most} characters.")
        elif self._listed and not text:
            self._ask("Nothing is recorded yet. Type it, or press ↓ to pick one.")
        else:
            self.close()
            self._on_words(text, True)

    def action_put_aside(self) -> None:
        self.close()
        if self._writing:
            self._on_words(self._words.text.strip(), False)
