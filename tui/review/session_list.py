"""The finished sessions, to filter and open. It shows no count of flags, which would read as a mark."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import ClassVar

from rich.cells import cell_len
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from detectors.problems import Problem
from live.protocol import Listing
from tui.review.across import Rates, Trends
from tui.review.expiry import count_warning
from tui.review.page import AGAIN, ENDS, Page
from tui.review.presentation import Presentation
from tui.review.reviewer import Reviewer
from tui.review.session import Session
from tui.terminal import date_and_time
from tui.widgets import palette
from tui.widgets.blocks import Picker
from tui.widgets.lines import Lines
from tui.widgets.prompt import Words
from tui.widgets.text import abridged, fitted, plain

COLUMNS = ("Started", "Room", "Trainee", "Client", "Supervisor", "Expires", "Session")
NAMED = range(1, 5)  # the columns that hold names
NARROWEST_CELL, WIDEST_CELL = 6, 24
GAP = "  "
NONE_OF_YOURS = (
    "You have no finished session yet. When one that names you as its trainee has ended, press Ctrl+R."
)
NONE_AT_ALL = (
    "No session has finished yet. Import one with `rupturewatch analyze FILE --save --consent`, "
    "then press Ctrl+R."
)
NO_MATCH = "No session matches. Esc clears the filter."


class Columns(Lines):
    """The table's heading, and how wide each column is. One that no session fills is left out."""

    widths: tuple[int, ...] = ()  # given the room

    def fit(self, rows: Iterable[Sequence[str]]) -> None:
        longest = [max(map(cell_len, set(column))) for column in zip(*rows, strict=True)]
        self.widths = tuple(
            own and min(max(own, len(name)), WIDEST_CELL) for name, own in zip(COLUMNS, longest, strict=False)
        )
        self.redraw()

    def row(self, cells: Iterable[Content], width: int) -> Content:
        columns = zip(cells, _squeezed(self.widths, width), strict=False)
        return Content(GAP).join(fitted(abridged(cell, own), own) for cell, own in columns if own)

    def lines(self, width: int, height: int) -> list[Content]:
        return [self.row(map(Content, COLUMNS), width)]


@lru_cache(8)
def _squeezed(widths: tuple[int, ...], room: int) -> list[int]:
    """The session's id goes first, and then the longest names give way. A date is never cut."""

    def too_wide() -> bool:
        return sum(own + len(GAP) for own in left if own) - len(GAP) > room

    left = list(widths)
    if left and too_wide():
        left.pop()
    while left and too_wide() and left[widest := max(NAMED, key=left.__getitem__)] > NARROWEST_CELL:
        left[widest] -= 1
    return left


class SessionList(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter",
            "open",
            "Open",
            priority=True,
            key_display="Enter",
            tooltip="Go through the session's moments",
        ),
        Binding("m", "mark_first", "Mark first", tooltip="Mark what you noticed before you see any flag"),
        Binding("slash", "filter", "Filter", tooltip="Keep the sessions that have all of these words"),
        Binding("g", "trends", "Trends", tooltip="This trainee's trends, over the sessions listed"),
        Binding("c", "rates", "Verdicts", tooltip="How often each kind of alert was confirmed"),
        Binding("P", "present", "Present", tooltip="Present the listed sessions' starred moments to a group"),
        Binding("escape", "back", show=False, key_display="Esc", tooltip="Clear the filter"),
        Binding("q", "app.quit", "Quit", tooltip="Leave the review"),
        Binding("up", "step(-1)", show=False, priority=True),
        Binding("down", "step(1)", show=False, priority=True),
        *ENDS,
        AGAIN,
    ]

    def __init__(self, reviewer: Reviewer, mark_first: bool) -> None:
        super().__init__(reviewer)
        self._mark_first = mark_first
        self._all: list[tuple[Listing, tuple[str, ...]]] = []  # with its cells
        self._listed: list[Listing] = []
        self._filter = Words("/ to filter: a name, a room, a client's code, a date")
        self._columns, self._table = Columns("columns"), Picker(on_pick=self._clicked)
        self._clicked_last: Listing | None = None

    def body(self) -> ComposeResult:
        yield from (self._filter, self._columns, self._table)

    def on_mount(self) -> None:
        self.tell("Reading the list of sessions…")

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.change_view()
        self.action_read()

    def change_view(self) -> None:
        self.head("Finished sessions", self.reviewer.person.name)

    def allows(self, action: str, parameters: tuple[object, ...]) -> bool:
        allowed = {"mark_first": self.reviewer.is_trainee, "rates": self.reviewer.supervising}
        needs_one = action in ("open", "mark_first", "trends", "rates", "present")
        ends_typing = action == "open" and self.focused is self._filter
        return allowed.get(action, True) and bool(self._listed or ends_typing or not needs_one)

    @work(exclusive=True)
    async def action_read(self) -> None:
        try:
            self._all = [(one, _cells(one)) for one in await self.reviewer.finished()]
        except Problem as problem:
            return self.tell_failure(problem)
        self._columns.fit(cells for _, cells in self._all)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        was, words = self._listed and self._chosen.id, self._filter.text.casefold().split()
        # As a phrase first, or "room 1" would match every date.
        rows = self._having([" ".join(words)]) or self._having(words)
        self._listed = [listing for listing, _ in rows]

        def row(number: int, width: int) -> list[Content]:
            styles = (palette.CAUTION * (name == "Expires") for name in COLUMNS)
            return [fitted(self._columns.row(map(plain, rows[number][1], styles), width), width)]

        self._table.show(len(rows), row)
        self._table.go_to(next((n for n, one in enumerate(self._listed) if one.id == was), 0))
        nothing = NO_MATCH if self._all else NONE_AT_ALL if self.reviewer.may_supervise else NONE_OF_YOURS
        self.tell(count_warning(self._listed) if self._listed else nothing)
        self.redraw()

    def _having(self, words: list[str]) -> list[tuple[Listing, tuple[str, ...]]]:
        return [row for row in self._all if all(word in " ".join(row[1]).casefold() for word in words)]

    @property
    def _chosen(self) -> Listing:
        return self._listed[self._table.cursor]

    def action_step(self, by: int) -> None:
        self._table.step(by)

    def action_leaf(self, by: int) -> None:
        self._table.leaf(by)

    def action_end(self, last: bool) -> None:
        self._table.go_to(self._table.count * last)

    def _clicked(self) -> None:
        """The first click chooses a session, for the other keys, and the second opens it."""
        self.set_focus(None)
        if self._chosen is self._clicked_last:
            self.action_open()
        self._clicked_last = self._chosen
        self.redraw()

    def action_open(self) -> None:
        if self.focused is self._filter:
            self.set_focus(None)
        else:
            self.app.push_screen(Session(self.reviewer, self._chosen, self._mark_first))

    def action_mark_first(self) -> None:
        self.app.push_screen(Session(self.reviewer, self._chosen, mark_first=True))

    def action_filter(self) -> None:
        self.set_focus(self._filter)

    def action_back(self) -> None:
        self._filter.clear()
        self.set_focus(None)

    def action_trends(self) -> None:
        """One trainee at a time: there is no screen on which to compare two."""
        trainee = self._chosen.particulars.trainee
        own = [one for one in reversed(self._listed) if one.particulars.trainee == trainee]
        self.app.push_screen(Trends(self.reviewer, own))

    def action_rates(self) -> None:
        self.app.push_screen(Rates(self.reviewer, self._listed))

    def action_present(self) -> None:
        self.app.push_screen(Presentation(self.reviewer, self._listed[::-1]))


def _cells(listing: Listing) -> tuple[str, ...]:
    whose = listing.particulars
    return (
        date_and_time(listing.started),
        listing.room,
        whose.trainee,
        whose.client,
        whose.supervisor,
        "" if listing.expires is None else date_and_time(listing.expires)[:10],
        listing.id,
    )
