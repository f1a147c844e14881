"""The transcript. Only the turns in view are ever laid out, so a long session is as quick as a short one."""

from collections.abc import Iterator
from itertools import islice

from textual import events
from textual.content import Content

from detectors.events import Flag
from detectors.wording import clock
from tui.watch.board import Board
from tui.watch.pane import Pane, button, dotted, faint, hanging
from tui.watch.turn_text import first_picked_out, margin, spoken
from tui.widgets import palette

Place = tuple[int, int]  # a turn, and a line of it
WHEEL_LINES = 3
ROOMY = 56, 18  # columns for times to have their own, and rows for a blank line between turns


class Transcript(Pane):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._top: Place = (0, 0)
        self._shown: list[Place] = []
        self._look: object = None
        self._laid_out: dict[int, list[Content]] = {}
        self._alert: Flag | None = None
        self._cursor: int | None = None  # where it was last seen
        self._centred: int | None = None
        self.matches: list[int] = []

    def lines(self, width: int, height: int) -> list[Content]:
        board, room = self.board, self.board.room
        self.caption("Transcript", self._subtitle())
        if not room or not room.talk:
            self._shown = []
            return faint(self._placeholder()).wrap(width)
        self._alert = board.alert
        if (look := (board.moment, self._alert, board.search, width, height)) != self._look:
            self._look, self._laid_out = look, {}
        last_page = self._back((room.last_turn + 1, 0), height)
        turn = min(board.cursor or 0, room.last_turn)
        if board.cursor != self._centred:
            self._centred = None
        if self._centred is not None:
            self._top = self._back((turn, first_picked_out(self._turn(turn))), height // 3)
        elif board.cursor not in (None, self._cursor):
            self._top = min(max(self._top, self._back((turn + 1, 0), height)), (turn, 0))
        self._top = last_page if board.cursor is None else min(self._top, last_page)
        self._cursor, self._shown = board.cursor, list(islice(self._onward(self._top), height))
        return [self._line(*place) for place in self._shown]

    def centre(self) -> None:
        """Keeps the cursor's turn in view with what led up to it, until the reader moves."""
        self._centred = self.board.cursor

    def slide(self, lines: int) -> None:
        """The cursor comes along. Sliding on from the end follows the talk again."""
        room, height = self.board.room, self.content_size.height
        if not (room and height and self._shown):
            return
        self._centred = None
        if lines > 0 and not list(islice(self._onward(self._shown[-1]), 1, 2)):
            self.board.cursor = None
            return
        self._top = (
            self._back(self._top, -lines)
            if lines < 0
            else list(islice(self._onward(self._top), lines + 1))[-1]
        )
        shown = list(islice(self._onward(self._top), height))
        self._cursor = self.board.cursor = min(max(self.board.turn or 0, shown[0][0]), shown[-1][0])

    async def on_mouse_scroll_up(self) -> None:
        await self.app.run_action(f"slide({-WHEEL_LINES})")

    async def on_mouse_scroll_down(self) -> None:
        await self.app.run_action(f"slide({WHEEL_LINES})")

    async def on_click(self, click: events.Click) -> None:
        if (at := click.get_content_offset(self)) is not None and at.y < len(self._shown):
            self._cursor = self._shown[at.y][0]  # it is in view, so nothing need move
            await self.app.run_action(f"point({self._cursor})")

    def _onward(self, place: Place) -> Iterator[Place]:
        first, skipped = place
        for turn in range(first, len(self.board.room.talk) if self.board.room else 0):
            yield from (
                (turn, line) for line in range(skipped if turn == first else 0, len(self._turn(turn)))
            )

    def _back(self, place: Place, lines: int) -> Place:
        turn, line = place[0], place[1] - lines
        while line < 0 < turn:
            turn -= 1
            line += len(self._turn(turn))
        return turn, max(line, 0)

    def _turn(self, turn: int) -> list[Content]:
        room, (width, height) = self.board.room, self.content_size
        assert room
        if turn not in self._laid_out:
            said, when = room.talk[turn], clock(room.talk[turn].start)
            words = spoken(room, said, self._alert, self.board.search and self.board.pattern)
            lead = faint(f"{when:>5} " if when and width >= ROOMY[0] else "")
            lines = hanging(lead, words if lead or not when else faint(f"{when} ") + words, width - 2)
            flags = [flag for flag in room.tally.flags if flag.turn == turn]
            for remark in margin(room, turn, flags):
                lines += hanging(Content.blank(lead.cell_length), remark, width - 2)
            self._laid_out[turn] = lines + [Content()] * (height >= ROOMY[1] and turn < room.last_turn)
        return self._laid_out[turn]

    def _line(self, turn: int, number: int) -> Content:
        line, alert = self._turn(turn)[number], self._alert
        if not line:
            return line
        quoted = alert and turn in (alert.turn, *alert.signs, *(quote.turn for quote in alert.evidence))
        edge = Content.styled("▌", palette.mark(alert)[1]) if alert and quoted else Content(" ")
        if turn != self.board.cursor:
            return Content.assemble(" ", edge, line)
        whole = Content.assemble(" " if number else "▶", edge, line)
        return whole.truncate(self.content_size.width, pad=True).stylize_before("on $surface")

    def _subtitle(self) -> Content:
        board, room = self.board, self.board.room
        if not room or board.cursor is None:
            return Content("following" if room and not room.ended else "")
        where = f"turn {board.cursor + 1} of {len(room.talk)}"
        if board.search and board.cursor in self.matches:
            place = f"{self.matches.index(board.cursor) + 1} of {len(self.matches)}"
            return dotted(f"match {place}", button("f", "back", "find(-1)"), button("F", "on", "find(1)"))
        return dotted(where, button("End", "follow", "follow"))

    def _placeholder(self) -> str:
        if room := self.board.room:
            return "Nobody spoke." if room.ended else "Nothing has been said yet."
        if self.board.connected is None:
            return "Connecting to the service…"
        return (
            "No room is live. One appears here as soon as it starts:\n\nrupturewatch stream --mic --room NAME"
        )
