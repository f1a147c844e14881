"""The finished sessions, to filter and open. It shows no count of flags, which would read as a mark."""

from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Input

from detectors.problems import Problem
from live.protocol import Listing
from tui.review.across import Rates, Trends
from tui.review.cards import plain
from tui.review.page import AGAIN, Page
from tui.review.presentation import Presentation
from tui.review.reviewer import Reviewer
from tui.review.session import Session
from tui.terminal import date_and_time

COLUMNS = ("Started", "Room", "Trainee", "Client", "Supervisor", "Session")
WIDEST_CELL = 24
NONE_OF_YOURS = (
    "You have no finished session yet. One appears here when it ends, if it names you as its trainee."
)
NONE_AT_ALL = "No session has finished yet. Import one with `rupturewatch analyze FILE --save --consent`."
NO_MATCH = "No session matches. Esc clears the filter."


class SessionList(Page):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True, tooltip="Go through the session's moments"),
        Binding("m", "mark_first", "Mark first", tooltip="Mark what you noticed before you see any flag"),
        Binding("slash", "filter", "Filter", tooltip="Keep the sessions that have all of these words"),
        Binding("g", "trends", "Trends", tooltip="This trainee's trends, over the sessions listed"),
        Binding("c", "rates", "Confirmed", tooltip="How often each kind of alert was confirmed"),
        Binding("P", "present", "Present", tooltip="Present the listed sessions' starred moments to a group"),
        Binding("escape", "back", show=False, tooltip="Clear the filter"),
        Binding("q", "app.quit", "Quit", tooltip="Leave the review"),
        AGAIN,
    ]

    def __init__(self, reviewer: Reviewer, mark_first: bool) -> None:
        super().__init__(reviewer)
        self._mark_first = mark_first
        self._all: list[Listing] = []
        self._listed: list[Listing] = []
        self._filter = Input(placeholder="/ to filter: a name, a room, a client's code, a date", compact=True)
        self._table = DataTable[object](cursor_type="row", cursor_foreground_priority="css")

    def body(self) -> ComposeResult:
        yield self._filter
        yield self._table

    def on_mount(self) -> None:
        self._table.add_columns(*COLUMNS)
        self.tell("Reading the list of sessions…")

    def on_screen_resume(self) -> None:
        self.change_view()
        self.action_read()

    def change_view(self) -> None:
        self.head("Finished sessions", self.reviewer.person.name)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        allowed = {"mark_first": self.reviewer.is_trainee, "rates": self.reviewer.supervising}
        needs_one = action in ("open", "mark_first", "trends", "rates", "present")
        return allowed.get(action, True) and bool(self._listed or not needs_one)

    @work(exclusive=True)
    async def action_read(self) -> None:
        try:
            self._all = await self.reviewer.finished()
        except Problem as problem:
            return self.tell_failure(problem)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        was, words = self._listed and self._chosen.id, self._filter.value.casefold().split()
        self._listed = [
            one for one in self._all if all(word in " ".join(_cells(one)).casefold() for word in words)
        ]
        self._table.clear()
        for listing in self._listed:
            cells = [plain(cell) for cell in _cells(listing)]
            for cell in cells:
                cell.truncate(WIDEST_CELL, overflow="ellipsis")
            self._table.add_row(*cells)
        self._table.move_cursor(row=next((n for n, one in enumerate(self._listed) if one.id == was), 0))
        nothing = NO_MATCH if self._all else NONE_AT_ALL if self.reviewer.may_supervise else NONE_OF_YOURS
        self.tell("" if self._listed else nothing)
        self.refresh_bindings()

    @property
    def _chosen(self) -> Listing:
        return self._listed[self._table.cursor_row]

    def on_data_table_row_selected(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if self._filter.has_focus:
            self._table.focus()
        elif self._listed:
            self.app.push_screen(Session(self.reviewer, self._chosen, self._mark_first))

    def action_mark_first(self) -> None:
        self.app.push_screen(Session(self.reviewer, self._chosen, mark_first=True))

    def action_filter(self) -> None:
        self._filter.focus()

    def action_back(self) -> None:
        self._filter.clear()
        self._table.focus()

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
        listing.id,
    )
