"""What every screen of the review has: a heading, its keys, a prompt, `?` and a way back."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, TypeVar

from textual import events, getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.messages import Prune
from textual.screen import Screen

from detectors.events import Event
from detectors.problems import Problem
from live.client import asking
from live.protocol import Listing, Refused
from tui.review.cards import SIGNS
from tui.review.reviewer import Reviewer
from tui.widgets.blocks import Sheet
from tui.widgets.foot import Foot, KeyBar
from tui.widgets.keys import Keys
from tui.widgets.lines import Lines, Wrapped
from tui.widgets.private_app import PrivateApp
from tui.widgets.text import plain, spread

T = TypeVar("T")

AGAIN = Binding(
    "ctrl+r", "read", "Reload", show=False, key_display="Ctrl+R", tooltip="Read from the service again"
)
LEAFING = [
    Binding("pageup", "leaf(-1)", show=False, priority=True, key_display="PgUp", tooltip="Scroll back"),
    Binding("pagedown", "leaf(1)", show=False, priority=True, key_display="PgDn", tooltip="Scroll on"),
]
STEPPING = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]
ENDS = [
    Binding("home", "end(False)", show=False, key_display="Home", tooltip="Go to the first"),
    Binding("end", "end(True)", show=False, key_display="End", tooltip="Go to the last"),
]
PAGE_KEYS = [
    Binding("question_mark", "keys", "Keys", tooltip="Explain the keys and markers"),
    Binding("escape", "back", "Back", key_display="Esc", tooltip="Go back"),
]
APP_KEYS = [
    Binding("V", "view", show=False, tooltip="Go between the trainee's view and the supervisor's"),
    Binding("T", "theme", show=False, tooltip="Light or dark"),
    Binding("q", "quit", show=False, tooltip="Leave the review"),
]
ALWAYS_SHOWN = "question_mark", "f1", "escape", "q"


class Top(Lines):
    heading = corner = ""

    def lines(self, width: int, height: int) -> Iterator[Content]:
        yield spread(plain(self.heading), plain(self.corner), width)


class Page(Screen[None], inherit_bindings=False):
    """Nothing but a text box takes the focus, so a key means the same wherever the mouse has been."""

    AUTO_FOCUS = ""
    BLANK = True
    BINDINGS: ClassVar[list[BindingType]] = [*PAGE_KEYS, *LEAFING, *STEPPING]

    review = getters.app(PrivateApp)

    def __init__(self, reviewer: Reviewer, writes: bool = False) -> None:
        super().__init__()
        self.reviewer, self.sheet = reviewer, Sheet()
        self._top, self._status, self._foot = Top(), Wrapped("status"), Foot(writes)
        self._in_bar: list[Binding] = []
        self._bar, self.prompt = KeyBar(lambda: self._in_bar, ALWAYS_SHOWN), self._foot.prompt

    def compose(self) -> ComposeResult:
        yield from (self._top, self._status, *self.body(), self._bar, self._foot)

    def body(self) -> ComposeResult:
        yield self.sheet

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # they were applied as it was mounted
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    async def on_prune(self, event: Prune) -> None:
        # Textual would stop them only after the widgets have gone, so a late answer would find none to draw in.
        self.workers.cancel_node(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While the prompt is open, what lies behind it can be read but nothing else done."""
        return action == "leaf" if self.prompt.display else self.allows(action, parameters)

    def allows(self, action: str, parameters: tuple[object, ...]) -> bool:
        return True

    def redraw(self) -> None:
        if not self.prompt.display:
            self._in_bar = [one for one in self.offered() if one.show]
            self._bar.redraw()

    def head(self, *parts: str, corner: str | None = None) -> None:
        view = "Supervisor's view" if self.reviewer.supervising else "Trainee's view"
        self._top.heading, self._top.corner = (
            " · ".join(filter(None, parts)),
            view if corner is None else corner,
        )
        self._top.redraw()

    def tell(self, *statuses: str) -> None:
        self._status.show(*map(plain, statuses))

    def tell_failure(self, problem: Problem) -> None:
        self.tell(f"Not read (Ctrl+R tries again): {problem}")

    async def digest(
        self, listings: Sequence[Listing], of: Callable[[list[Event]], T]
    ) -> list[tuple[Listing, T]]:
        """What `of` makes of each session's log. It runs in a thread, so that keys are answered meanwhile."""
        found = []
        for number, listing in enumerate(listings, 1):
            self.tell(f"Reading session {number} of {len(listings)}…")
            try:
                log = await asking.stored(self.reviewer.address, listing.id)
            except Refused as refusal:
                if refusal.code != "unknown_session":  # erased since it was listed
                    raise
            else:
                found.append((listing, await asyncio.to_thread(of, log)))
        self.tell()
        return found

    def action_leaf(self, by: int) -> None:
        self.sheet.leaf(by)

    def action_step(self, by: int) -> None:
        self.sheet.slide(by)

    def offered(self) -> list[Binding]:
        """The keys that do something now."""
        active = (one.binding for one in self.active_bindings.values() if one.enabled)
        return [binding for binding in active if binding.tooltip and binding.key != "ctrl+q"]

    def explained(self) -> dict[str, list[BindingType]]:
        return {"Keys": [*self.offered()]}

    def action_keys(self) -> None:
        self.app.push_screen(Keys(self.explained(), SIGNS))

    def action_back(self) -> None:
        self.dismiss()
