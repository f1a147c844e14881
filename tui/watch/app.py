"""The dashboard: follows every room's events, and draws their fold."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Footer, OptionList, Static

from detectors.alliance import leaning
from detectors.events import Alert, Event, SessionStarted, parse
from detectors.problems import Problem
from live.client import follow
from live.home import Address
from live.protocol import Subscribe
from tui.terminal import printable
from tui.watch.alert_feed import AlertFeed
from tui.watch.room import Room
from tui.watch.room_list import RoomList
from tui.watch.transcript import Transcript
from tui.watch.trend import Trend
from tui.widgets import palette

REDRAW_SECONDS = 0.1
KEPT_ENDED = 12  # sessions
FAR, NEAR = 1.21, 0.73  # Word Mover's Distance; nine real turns in ten lie between


class Dashboard(App[None]):
    CSS_PATH = "watch.tcss"
    TITLE = "Rupturewatch"
    ENABLE_COMMAND_PALETTE = False  # its screenshot would write clinical text to disk
    AUTO_FOCUS = "Transcript"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "Quit", tooltip="Sessions carry on without you"),
        Binding("n", "next_room", "Next room"),
        Binding("a", "alerts", "Alerts", tooltip="Arrows choose one; Enter shows it in the transcript"),
        Binding("tab", "focus_next", "Next pane", priority=True),
        Binding("question_mark", "keys", "Keys"),
    ]

    def __init__(self, address: Address) -> None:
        super().__init__()
        self._address = address
        self._rooms: dict[str, Room] = {}
        self._raised: list[tuple[Room, str]] = []
        self._selected: Room | None = None
        self._connected = False
        self._stale = True
        self._ring = False
        self._problem: Problem | None = None
        self._status, self._room_list = Static(id="status"), RoomList()
        self._transcript, self._feed = Transcript(), AlertFeed()
        self._alliance = Trend("Alliance", -0.8, 0.8, palette.ROLES["client"])
        self._coordination = Trend("Coordination", FAR, NEAR, palette.ROLES["therapist"])

    async def show(self, headless: bool = False) -> int:
        await self.run_async(headless=headless)
        if self._problem:
            raise self._problem
        return self.return_code or 0

    def compose(self) -> ComposeResult:
        self._room_list.border_title, self._feed.border_title = "Rooms", "Alerts"
        yield self._status
        yield self._room_list
        yield Horizontal(self._transcript, self._feed, id="talk")
        yield Horizontal(self._alliance, self._coordination, id="trends")
        yield Footer()

    def on_mount(self) -> None:
        self.run_worker(self._listen())
        self.set_interval(REDRAW_SECONDS, self._redraw)

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, which hold the transcript.
        self._problem = Problem(f"the dashboard failed with {type(self._exception).__name__}")
        self.panic()

    async def _listen(self) -> None:
        try:
            async for fields in follow(self._address, Subscribe(recent=True), self._on_link):
                if event := parse(fields):
                    self._take(event)
        except Problem as problem:
            self._problem = problem
            self.exit()

    def _on_link(self, up: bool) -> None:
        self._connected, self._stale = up, True

    def _take(self, event: Event) -> None:
        if isinstance(event, SessionStarted):
            self._rooms[event.session] = Room(event.session, event.room)
            if not self._selected or self._selected.ended:
                self._selected = self._rooms[event.session]
            for old in [room for room in self._rooms.values() if room.ended][:-KEPT_ENDED]:
                del self._rooms[old.session]
                self._raised = [(room, id) for room, id in self._raised if room is not old]
        if room := self._rooms.get(event.session):
            room.apply(event)
            if isinstance(event, Alert) and event.level == "alert":
                self._raised.append((room, event.id))
                self._ring = True
            self._stale = True

    def _redraw(self) -> None:
        if not self._stale:
            return
        if self._ring:
            self.bell()
        self._stale = self._ring = False
        room = self._selected
        turns = room.history.turns if room else []
        link = (
            "a teaching aid: alerts are guesses to check"
            if self._connected
            else "NOT MONITORED: reconnecting…"
        )
        self._status.update(Text.assemble(("Rupturewatch  ", "bold"), link))
        self._status.set_class(not self._connected, "-lost")
        self._room_list.show(self._rooms.values(), room, self._connected)
        self._transcript.border_title = Text(printable(room.name) if room else "Transcript")
        self._transcript.show(room)
        self._feed.show((own, own.history.flags[id]) for own, id in self._raised if id in own.history.flags)
        self._alliance.show([value for turn in turns if (value := leaning(turn)) is not None])
        self._coordination.show([value for turn in turns if (value := turn.scores.get("wmd")) is not None])

    def _select(self, session: str) -> None:
        self._selected, self._stale = self._rooms.get(session, self._selected), True
        self._redraw()

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        if message.option_list is self._room_list and message.option_id:
            self._select(message.option_id)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        if found := self._feed.alert(message.option_id or ""):
            room, flag = found
            self._select(room.session)
            self.call_after_refresh(self._transcript.go_to, flag.turn)
            self._transcript.focus()

    def action_next_room(self) -> None:
        self._room_list.action_cursor_down()

    def action_alerts(self) -> None:
        self._feed.focus()
        if self._feed.highlighted is None:
            self._feed.action_first()

    def action_keys(self) -> None:
        if self.screen.query("HelpPanel"):
            self.action_hide_help_panel()
        else:
            self.action_show_help_panel()
