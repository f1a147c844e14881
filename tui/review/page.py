"""What every screen of the review has: a heading, a footer, `?` and a way back."""

from collections.abc import AsyncIterator, Sequence
from typing import ClassVar

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.messages import Prune
from textual.screen import Screen
from textual.widgets import Footer, Static

from detectors.events import Event
from detectors.problems import Problem
from live.client import asking
from live.protocol import Listing, Refused
from tui.review.cards import SIGNS
from tui.review.reviewer import Reviewer
from tui.terminal import printable
from tui.widgets.keys import Keys
from tui.widgets.private_app import PrivateApp

AGAIN = Binding("ctrl+r", "read", "Reload", show=False, tooltip="Read from the service again")
LEAFING = [
    Binding("pageup", "leaf(-1)", show=False, priority=True, tooltip="Scroll back"),
    Binding("pagedown", "leaf(1)", show=False, priority=True, tooltip="Scroll on"),
]
PAGE_KEYS = [
    Binding("question_mark", "keys", "Keys", tooltip="Explain the keys and markers"),
    Binding("escape", "back", "Back", tooltip="Go back"),
]
APP_KEYS = [
    Binding("V", "view", show=False, tooltip="Go between the trainee's view and the supervisor's"),
    Binding("T", "theme", show=False, tooltip="Light or dark"),
    Binding("q", "quit", show=False, tooltip="Leave the review"),
]


class Page(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*PAGE_KEYS]

    review = getters.app(PrivateApp)

    def __init__(self, reviewer: Reviewer) -> None:
        super().__init__()
        self.reviewer = reviewer

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield Static(id="heading")
            yield Static(id="corner")
        yield Static(id="status")
        yield from self.body()
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        with VerticalScroll(id="sheet"):
            yield Static(id="text")

    async def on_prune(self, event: Prune) -> None:
        # Textual would stop them only after the widgets have gone, so a late answer would find none to draw in.
        self.workers.cancel_node(self)

    def write(self, id: str, text: Text) -> None:
        self.query_one(f"#{id}", Static).update(text)

    def head(self, *parts: str, corner: str | None = None) -> None:
        view = "Supervisor's view" if self.reviewer.supervising else "Trainee's view"
        self.write("heading", Text(printable(" · ".join(filter(None, parts)))))
        self.write("corner", Text(view if corner is None else corner))

    def tell(self, status: str = "") -> None:
        self.write("status", Text(printable(status)))
        self.query_one("#status").display = bool(status)

    def tell_failure(self, problem: Problem) -> None:
        self.tell(f"Not read (Ctrl+R tries again): {problem}")

    async def each_log(self, listings: Sequence[Listing]) -> AsyncIterator[tuple[Listing, list[Event]]]:
        for number, listing in enumerate(listings, 1):
            self.tell(f"Reading session {number} of {len(listings)}…")
            try:
                yield listing, await asking.stored(self.reviewer.address, listing.id)
            except Refused as refusal:
                if refusal.code != "unknown_session":  # erased since it was listed
                    raise
        self.tell()

    def action_leaf(self, by: int) -> None:
        sheet = self.query_one("#sheet")
        sheet.scroll_relative(y=by * (sheet.size.height - 2), animate=False)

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
