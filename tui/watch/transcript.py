"""The transcript, which follows the talk until the supervisor moves the cursor."""

from textual import events
from textual.content import Content

from detectors.events import Flag
from detectors.wording import clock
from tui.watch.board import Board
from tui.watch.pane import Pane
from tui.watch.turn_text import first_picked_out, margin, spoken
from tui.widgets import palette
from tui.widgets.blocks import Blocks
from tui.widgets.text import button, dotted, faint, hanging

ROOMY = 56, 18  # columns for times to have their own, and rows for a blank line between turns


class Transcript(Pane, Blocks):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._filled: object = None
        self._alert: Flag | None = None
        self._cursor: int | None = None  # where it was last seen
        self._centred: int | None = None
        self.matches: list[int] = []

    def lines(self, width: int, height: int) -> list[Content]:
        board, room = self.board, self.board.room
        self.caption("Transcript", self._subtitle())
        self._alert = board.alert
        if (look := (board.moment, self._alert, board.search, height >= ROOMY[1])) != self._filled:
            self._filled = look
            self.fill(len(room.talk) if room else 0, self._turn)
        if not room or not room.talk:
            self.shown = []
            return Content.styled(self._placeholder(), palette.FAINT).wrap(width)
        turn = min(board.cursor or 0, room.last_turn)
        if board.cursor != self._centred:
            self._centred = None
        if board.cursor is None:
            self.top = self.count, 0
        elif self._centred is not None:
            self.top = self.back((turn, first_picked_out(self.block(turn))), height // 3)
        elif board.cursor != self._cursor:
            self.bring_in(turn, height)
        self.settle(height)
        self._cursor = board.cursor
        return [self._line(*place) for place in self.shown]

    def centre(self) -> None:
        """Keeps the cursor's turn in view with what led up to it, until the reader moves."""
        self._centred = self.board.cursor

    def slide(self, lines: int) -> None:
        """The cursor comes along. Sliding on from the end follows the talk again."""
        board = self.board
        self.redraw()  # the room may have changed since the last frame
        if not self.shown:
            return
        self._centred, board.steered = None, True
        if lines > 0 and self.at_end:
            board.cursor = None
        else:
            self.top = self.moved(self.top, lines)
            self.settle(self.drawn_size.height)
            self._cursor = board.cursor = min(max(board.turn or 0, self.shown[0][0]), self.shown[-1][0])
        self.redraw()

    async def on_click(self, click: events.Click) -> None:
        if (at := click.get_content_offset(self)) is not None and at.y < len(self.shown):
            self._cursor = self.shown[at.y][0]  # it is in view, so nothing need move
            await self.app.run_action(f"point({self._cursor})")

    def _turn(self, turn: int, width: int) -> list[Content]:
        room = self.board.room
        assert room
        said, when = room.talk[turn], clock(room.talk[turn].start)
        words = spoken(room, said, self._alert, self.board.search and self.board.pattern)
        lead = faint(f"{when:>5} " if when and width >= ROOMY[0] else "")
        lines = hanging(lead, words if lead or not when else faint(f"{when} ") + words, width - 2)
        flags = [flag for flag in room.tally.flags if flag.turn == turn]
        for remark in margin(room, turn, flags):
            lines += hanging(Content.blank(lead.cell_length), remark, width - 2)
        return lines + [Content()] * (self.drawn_size.height >= ROOMY[1] and turn < room.last_turn)

    def _line(self, turn: int, number: int) -> Content:
        line, alert = self.block(turn)[number], self._alert
        if not line:
            return line
        quoted = alert and turn in (alert.turn, *alert.signs, *(quote.turn for quote in alert.evidence))
        edge = Content.styled("▌", palette.mark(alert)[1]) if alert and quoted else Content(" ")
        if turn != self.board.cursor:
            return Content.assemble(" ", edge, line)
        whole = Content.assemble(" " if number else "▶", edge, line)
        return whole.truncate(self.drawn_size.width, pad=True).stylize_before("on $surface")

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
