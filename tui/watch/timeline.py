"""The whole session from left to right, by turn: its markers, under the client's leaning where there is room."""

from collections.abc import Iterator
from itertools import groupby

from textual import events
from textual.content import Content

from tui.terminal import clock
from tui.watch.pane import Pane, faint
from tui.watch.room import OPEN, Room
from tui.watch.room_list import LEANING
from tui.widgets import palette
from tui.widgets.plot import LABEL_COLUMNS, Lane, labelled

TICK_COLUMNS = 18
GRAVITY = "✗•◆▲■‼"  # where two share a column, the later of these is shown


class Timeline(Pane):
    def lines(self, width: int, height: int) -> Iterator[Content]:
        room, columns = self.board.room, width - LABEL_COLUMNS
        if not room or not room.talk or columns < 1:
            return
        if height > 2:
            leaning = room.measures.of(room.history)["leaning"]
            lane = Lane("alliance", leaning, -LEANING, LEANING, palette.ROLES["client"], "{:+.1f}")
            yield from labelled(lane, len(room.talk), width, height - 2)
        cells = self._cells(room, columns)
        runs = (("".join(sign for sign, _ in run), style) for style, run in groupby(cells, lambda c: c[1]))
        yield faint(f"{'timeline':{LABEL_COLUMNS}}") + Content.assemble(*runs)
        if height > 1:
            turns = (room.talk[x * len(room.talk) // columns] for x in range(0, columns - 5, TICK_COLUMNS))
            ticks = (f"{clock(said.start) or said.turn + 1:<{TICK_COLUMNS}}" for said in turns)
            yield faint("".join(ticks)).pad_left(LABEL_COLUMNS)

    def _cells(self, room: Room, columns: int) -> list[tuple[str, str]]:
        def column(turn: int) -> int:
            return min(int((turn + 0.5) * columns / len(room.talk)), columns - 1)

        cells, flags = [("─", palette.RULE)] * columns, room.flags
        for flag in (flag for flag in room.alerts if flag.kind == "rupture"):
            last = room.last_turn if flag.status in OPEN else max(flag.signs, default=flag.turn)
            for x in range(column(flag.turn), column(last) + 1):
                cells[x] = "━", palette.mark(flag)[1]
        for turn, remarks in room.margin.items():
            signs = {"missed": "+", "cue": "»"}
            cells[column(turn)] = signs.get(str(remarks[-1].__struct_config__.tag), "✎"), "bold"
        standing = {flag.id for flag in room.alerts}
        marks = [
            (
                ("✗", palette.FAINT) if room.is_dismissed(f) and f.id not in standing else palette.mark(f),
                f.turn,
            )
            for f in flags
        ]
        for (symbol, colour), turn in sorted(marks, key=lambda mark: GRAVITY.find(mark[0][0])):
            cells[column(turn)] = symbol, f"bold {colour}"
        if self.board.cursor is not None:
            symbol, style = cells[x := column(self.board.cursor)]
            cells[x] = symbol, "reverse" if symbol == "─" else f"reverse {style}"
        return cells

    async def on_click(self, click: events.Click) -> None:
        """On or beside a marker, it picks that alert."""
        room, at = self.board.room, click.get_content_offset(self)
        if room and room.talk and at is not None and at.x >= LABEL_COLUMNS:
            per_column = len(room.talk) / (self.content_size.width - LABEL_COLUMNS)
            turn = int((at.x - LABEL_COLUMNS + 0.5) * per_column)
            near = (flag.turn for flag in room.flags if abs(flag.turn - turn) <= per_column)
            await self.app.run_action(f"go_to({min(near, key=lambda own: abs(own - turn), default=turn)})")
