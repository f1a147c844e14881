"""The foot of a screen: its keys, and over them whatever it has to say or to ask."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer

from tui.widgets import palette
from tui.widgets.lines import Group, Lines, Wrapped
from tui.widgets.prompt import Prompt
from tui.widgets.text import button, plain, spread

SAID_SECONDS, TROUBLE_SECONDS = 5, 20


class KeyBar(Lines):
    """As many keys as fit, and `last` in any case. Textual's footer is a widget to a key, and slow to redraw."""

    def __init__(self, offered: Callable[[], Sequence[Binding]], last: Sequence[str]) -> None:
        super().__init__()
        self._offered, self._last = offered, last

    def subject(self) -> Hashable:
        return tuple(self._offered())

    def lines(self, width: int, height: int) -> Iterator[Content]:
        offered, shown = self._offered(), Content()
        last = Content("  ").join(self._button(one) for one in offered if one.key in self._last)
        for binding in (one for one in offered if one.key not in self._last):
            if (longer := shown + self._button(binding) + "  ").cell_length + last.cell_length <= width:
                shown = longer
        yield spread(shown.rstrip(), last, width)

    def _button(self, binding: Binding) -> Content:
        key = self.app.get_key_display(binding)
        pressed = button(key, binding.description, f"simulate_key({binding.key!r})")
        return pressed.stylize(palette.FAINT, len(key))


class Said(Wrapped):
    """The latest message. Textual's toasts pile up over the talk, and over a prompt."""

    _fading: Timer | None = None
    _held_until = 0.0

    def say(self, message: str, trouble: bool) -> None:
        if self._fading:
            self._fading.stop()
        self._fading = self.set_timer(TROUBLE_SECONDS if trouble else SAID_SECONDS, self.show)
        self._held_until = time.monotonic() + SAID_SECONDS * trouble
        self.set_class(trouble, "-trouble")
        self.show(plain("! " * trouble + message))

    def move_on(self) -> None:
        """At a key press. Trouble outlasts the first few, which may have been on their way already."""
        if time.monotonic() >= self._held_until:
            self.show()

    def take_back(self, message: str) -> None:
        """Unless something else has been said since."""
        if self._paragraphs == [plain(message)]:
            self.show()

    def on_click(self) -> None:
        self.show()


class Foot(Group):
    def __init__(self, writes: bool = False) -> None:
        super().__init__()
        self.said, self.prompt = Said(), Prompt(writes)

    def compose(self) -> ComposeResult:
        yield from (self.said, self.prompt)
