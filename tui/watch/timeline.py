"""The whole session from left to right, by turn: its markers, under the client's leaning where there is room."""

from collections.abc import Iterator
from itertools import groupby

from textual import events
from textual.content import Content

from detectors.events.remarks import Cue, Missed
from detectors.wording import clock
from tui.watch.pane import Pane
from tui.watch.room import OPEN, Room
from tui.watch.room_list import LEANING
from tui.widgets import palette
from tui.widgets.plot import LABEL_COLUMNS, Lane, labelled
from tui.widgets.text import faint

TICK_COLUMNS = 18
REMARKS: dict[type, str] = {Missed: "+", Cue: "»"}
GRAVITY = "✗•»✎+◆▲■‼"  # where two share a column, the later of these is shown


class Timeline(Pane):
    _made: tuple[object, list[Content]] = None, []

    def lines(self, width: int, height: int) -> list[Content]:
        board, room = self.board, self.board.room
        self.caption("The session")
        if not room or not room.talk or width <= LABEL_COLUMNS:
            return []
        if (look := (board.moment, width, height)) != self._made[0]:
            self._made = look, list(_drawn(room, width, height))
        lines = [*self._made[1]]
        if board.cursor is not None:
            x, y = LABEL_COLUMNS + _column(room, board.cursor, width - LABEL_COLUMNS), max(height - 2, 0)
            lines[y] = lines[y].stylize("reverse" + " $foreground" * (lines[y].plain[x] == "─"), x, x + 1)
        return lines

    async def on_click(self, click: events.Click) -> None:
        """On or beside a marker, it picks that alert."""
        room, at = self.board.room, click.get_content_offset(self)
        if room and room.talk and at is not None and at.x >= LABEL_COLUMNS:
            per_column = len(room.talk) / (self.content_size.width - LABEL_COLUMNS)
            turn = int((at.x - LABEL_COLUMNS + 0.5) * per_column)
            near = (flag.turn for flag in room.tally.flags if abs(flag.turn - turn) <= per_column)
            await self.app.run_action(f"go_to({min(near, key=lambda own: abs(own - turn), default=turn)})")


def _drawn(room: Room, width: int, height: int) -> Iterator[Content]:
    columns = width - LABEL_COLUMNS
    if height > 2:
        leaning = room.measures.of(room.history)["leaning"]
        lane = Lane("alliance", leaning, -LEANING, LEANING, palette.ROLES["client"], "{:+.1f}")
        yield from labelled(lane, len(room.talk), width, height - 2)
    runs = groupby(_cells(room, columns), lambda cell: cell[1])
    marked = Content.assemble(*(("".join(sign for sign, _ in run), style) for style, run in runs))
    yield faint(f"{'timeline':{LABEL_COLUMNS}}") + marked
    if height > 1:
        turns = (room.talk[x * len(room.talk) // columns] for x in range(0, columns - 5, TICK_COLUMNS))
        ticks = (f"{clock(said.start) or said.turn + 1:<{TICK_COLUMNS}}" for said in turns)
        yield faint("".join(ticks)).pad_left(LABEL_COLUMNS)


def _column(room: Room, turn: int, columns: int) -> int:
    return min(int((turn + 0.5) * columns / len(room.talk)), columns - 1)


def _cells(room: Room, columns: int) -> list[tuple[str, str]]:
    """A sign and its style for each column."""
    cells, standing = [("─", palette.RULE)] * columns, {flag.id for flag in room.tally.standing}
    for flag in (flag for flag in room.tally.standing if flag.kind == "rupture"):
        last = room.last_turn if flag.status in OPEN else max(flag.signs, default=flag.turn)
        for x in range(_column(room, flag.turn, columns), _column(room, last, columns) + 1):
            cells[x] = "━", palette.CAUTION
    marks = [(turn, REMARKS.get(type(remarks[-1]), "✎"), "") for turn, remarks in room.margin.items()]
    for flag in room.tally.flags:
        gone = flag.id not in standing and room.is_dismissed(flag)
        marks.append((flag.turn, *(("✗", palette.FAINT) if gone else palette.mark(flag))))
    for turn, sign, colour in sorted(marks, key=lambda mark: GRAVITY.find(mark[1])):
        cells[_column(room, turn, columns)] = sign, f"bold {colour}".rstrip()
    return cells
