"""The dashboard: lays the panes out, rings, and moves the supervisor about the board."""

import re
import time
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from detectors.problems import Problem
from live.home import Address
from tui.watch import bindings
from tui.watch.alert_card import AlertCard
from tui.watch.feed import Feed
from tui.watch.pane import Pane
from tui.watch.plots import Plots
from tui.watch.responding import NAME_CHARACTERS, Responding
from tui.watch.room import Need, Room
from tui.watch.room_list import RoomList
from tui.watch.strips import Banner, Heading, Totals
from tui.watch.timeline import Timeline
from tui.watch.transcript import Transcript
from tui.widgets.foot import KeyBar
from tui.widgets.keys import Keys
from tui.widgets.lines import Group
from tui.widgets.private_app import STYLES

TICK_SECONDS = 0.1
CLOCK_SECONDS = 0.5  # between redraws when nothing is said, for levels and times
RING_SECONDS = 3
LISTED_ROOMS, LISTED_ENDED = 12, 2  # the rest are scrolled to
# Columns and rows.
ROOMS_BESIDE = 140, 30
PLOTS_BENEATH = 100, 38  # the rows that the rooms leave
CROWDED_ROWS = 18  # with fewer left by the rooms, going into one hides the rest


class Unfocused(Screen[None], inherit_bindings=False):
    """No pane takes the focus, so a key always means the same, and Tab is free for the rooms."""

    AUTO_FOCUS = ""
    BLANK = True


class Dashboard(Responding):
    CSS_PATH: ClassVar = [STYLES, Path(__file__).with_name("watch.tcss")]
    BINDINGS: ClassVar[list[BindingType]] = [*bindings.BY_KEY.values()]

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._main, self._plots = Unfocused(), Plots()
        self._rooms, self._transcript, self._card = (
            RoomList(self.board),
            Transcript(self.board),
            AlertCard(self.board),
        )
        self._rooms_hidden = self._plots_toggled = False
        self._calls = 0
        self._heard: Room | None = None  # the room that any sound is from
        self._drawn_at = self._rung_at = -float(RING_SECONDS)

    def get_default_screen(self) -> Screen[None]:
        return self._main

    def compose(self) -> ComposeResult:
        yield Totals(self.board)
        yield Banner(self.board)
        with Group(id="all"):
            yield self._rooms
            with Group(id="room"):
                yield Heading(self.board)
                yield Group(self._transcript, self._card, id="talk")
                yield Timeline(self.board)
                yield self._plots
        yield KeyBar(lambda: bindings.SHOWN, bindings.ALWAYS_SHOWN)
        yield self.foot

    def on_mount(self) -> None:
        feed = Feed(self.address, self.board, lambda: setattr(self, "stale", True), self.let_go)
        self.run_worker(self._until_refused(feed.follow()))
        self.run_worker(self._until_refused(feed.call_roll()))
        self.set_interval(TICK_SECONDS, self._tick)
        self.redraw()

    async def _until_refused(self, following: Awaitable[None]) -> None:
        try:
            await following
        except Problem as problem:
            self.give_up(problem)

    async def run_action(self, *action: Any, **where: Any) -> bool:
        self.board.steered = bool(self.board.room)
        return await super().run_action(*action, **where)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While the prompt is open, the talk can be read but nothing else done."""
        return not self.prompt.display or action in ("page", "more")

    def _tick(self) -> None:
        board, now, calls = self.board, time.monotonic(), len(self.board.calls())
        if calls > self._calls and isinstance(self.screen, Keys):  # it would hide the banner
            self.pop_screen()
        self._calls = calls
        if board.news or (now - self._rung_at > RING_SECONDS and calls):
            self.bell()
            board.news, self._rung_at = False, now
        if self.stale or now - self._drawn_at > CLOCK_SECONDS:
            board.tidy()
            self.redraw()

    def on_resize(self) -> None:
        self.stale = True

    def redraw(self) -> None:
        self.stale, self._drawn_at = False, time.monotonic()
        if self._heard is not self.board.room:  # what is heard must be what is seen
            self._heard = self.board.room
            self.action_hush()
        if self.screen is not self._main:
            self.stale = True
            return
        self._arrange()
        for pane in self._main.walk_children(Pane):
            pane.redraw()
        if self._plots.display:
            self._plots.show(self.board)

    def _rows_left(self) -> int:
        """By the list of rooms, where it lies across the top."""
        if self._rooms_beside() or self._rooms_hidden:
            return self.size.height
        active = sum(room.need is not Need.ENDED for room in self.board.rooms.values())
        listed = min(len(self.board.rooms), active + LISTED_ENDED, LISTED_ROOMS)
        return self.size.height - max(listed, 1) - 2

    def _rooms_beside(self) -> bool:
        return self.size.width >= ROOMS_BESIDE[0] and self.size.height >= ROOMS_BESIDE[1]

    def _arrange(self) -> None:
        """Plots that do not fit beneath the talk take its place when asked for."""
        fit = self.size.width >= PLOTS_BENEATH[0] and self._rows_left() >= PLOTS_BENEATH[1]
        instead = self._plots_toggled and not fit
        beside = self._rooms_beside()
        self._main.update_classes({"-beside": beside, "-tall": fit, "-plots-instead": instead})
        self._plots.display = fit != self._plots_toggled
        self._rooms.display = not (self._rooms_hidden or (instead and not beside))
        self._rooms.styles.height = "100%" if beside else self.size.height - self._rows_left()

    def _go_inside(self) -> None:
        """Makes room for the talk."""
        self._rooms_hidden |= self._rows_left() < CROWDED_ROWS
        self._plots_toggled &= not self._main.has_class("-plots-instead")
        self._transcript.centre()

    def action_rooms(self) -> None:
        self._rooms_hidden = self._rooms.display
        self._plots_toggled &= not self._main.has_class("-plots-instead")

    def action_plots(self) -> None:
        self._plots_toggled = not self._plots_toggled

    def action_leave(self) -> None:
        self.action_hush()
        self.action_follow()
        self._rooms_hidden = self._plots_toggled = False

    def action_enter(self, session: str, inside: bool) -> None:
        self.board.enter(self.board.rooms.get(session, self.board.room))
        if inside:
            self._go_inside()

    def action_next_room(self, step: int) -> None:
        if (room := self.board.room) in (rooms := self.board.ordered()):
            self.board.enter(rooms[(rooms.index(room) + step) % len(rooms)])

    def action_attend(self) -> None:
        if not self.board.attend():
            raise Problem("Nothing is waiting for you.")
        self._go_inside()

    def action_next_alert(self, step: int) -> None:
        room, flag = self._alert()
        ids = [own.id for own in room.tally.flags]
        self.board.pick(room.tally.flags[(ids.index(flag.id) + step) % len(ids) if flag.id in ids else 0])
        self._go_inside()

    def action_open(self) -> None:
        if flag := self.board.alert:
            self.board.pick(flag)
        self._go_inside()

    def action_more(self) -> None:
        self._card.read_on()

    def action_point(self, turn: int) -> None:
        """Moves the cursor, and picks any alert that the turn raised."""
        if (room := self.board.room) and room.talk:
            self.board.cursor = min(max(turn, 0), room.last_turn)
            if raised := [flag for flag in room.tally.flags if flag.turn == self.board.cursor]:
                self.board.pick(min(raised, key=lambda flag: (flag.kind != "risk", flag.level)))

    def action_go_to(self, turn: int) -> None:
        self.action_point(turn)
        self._go_inside()

    def action_step(self, turns: int) -> None:
        board = self.board
        if board.room and board.turn is not None:
            if board.turn + turns > board.room.last_turn:
                board.cursor = None
            else:
                self.action_point(board.turn + turns * (board.cursor is not None))

    def action_page(self, pages: int) -> None:
        self._transcript.leaf(pages)

    def action_follow(self) -> None:
        self.board.cursor, self.board.picked, self.board.search = None, "", ""

    def action_search(self) -> None:
        def search(text: str, done: bool) -> None:
            if text and done:
                self.board.search, self.board.cursor = text, None
                self.call_next(self.run_action, "find(-1)")

        self.prompt.write(f"Search {self._room().name}, back from the end", search, NAME_CHARACTERS)

    def action_find(self, step: int) -> None:
        board = self.board
        if not board.search:
            return self.action_search()
        sought = re.compile(board.pattern).search
        matches = self._transcript.matches = [said.turn for said in self._room().talk if sought(said.text)]
        if not matches:
            raise Problem(f"Nobody has said “{board.search}”.")
        ahead = (turn for turn in matches[::step] if board.cursor is None or (turn - board.cursor) * step > 0)
        self.action_go_to(next(ahead, matches[::step][0]))

    def action_keys(self) -> None:
        self.push_screen(Keys(bindings.KEYS, bindings.SIGNS))

    async def action_quit(self) -> None:
        if not self.drafts:
            return self.exit()
        unsent = "; ".join(f"“{text}”" for text in self.drafts.values())
        self.prompt.make_sure(f"Not stored yet: {unsent}", "Quit, and lose it", self.exit)
