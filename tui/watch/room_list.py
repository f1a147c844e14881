"""The rooms at a glance: a line for each across the top, or a few lines for each down the side."""

from collections import Counter
from weakref import WeakKeyDictionary

from textual import events
from textual.content import Content

from detectors.wording import clock
from tui.terminal import printable
from tui.watch.board import Board
from tui.watch.pane import Pane
from tui.watch.room import Need, Room
from tui.widgets import palette
from tui.widgets.plot import sparkline
from tui.widgets.text import abridged, dotted, faint, fitted, spread

TREND_TURNS = 8  # of the client's
LEANING = 0.8  # the scale's ends; a clear marker or a full disclosure reaches one
LAG_SECONDS = 5  # beyond this, an alert may come after its moment
BARS = ((-55, "▂"), (-42, "▄"), (-30, "▆"))  # decibels: a quiet room, soft speech, plain speech
ONE_LINE_COLUMNS = 60


class RoomList(Pane):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._rows: list[Room] = []  # what each line belongs to
        self._made: WeakKeyDictionary[Room, tuple[object, list[Content]]] = WeakKeyDictionary()

    def lines(self, width: int, height: int) -> list[Content]:
        rooms, selected = self.board.ordered(), self.board.room
        each = 1 if width >= ONE_LINE_COLUMNS else min(max(height // max(len(rooms), 1), 2), 4)
        fit = max(height // each, 1)
        first = max(rooms.index(selected) + 1 - fit, 0) if selected in rooms else 0
        self.caption("Rooms", f"{len(rooms) - fit} more: Tab" if len(rooms) > fit else "")
        self._rows, lines = [], []
        longest = max((_name(room).cell_length + 1 for room in rooms), default=0)
        for room in rooms[first : first + fit]:
            look = (
                room.seq,
                room.status,
                room.unmonitored,
                room.snoozed,
                clock(room.seconds),
                width,
                each,
                longest,
            )
            if room not in self._made or self._made[room][0] != look:
                made = [_line(room, width - 1, longest)] if each == 1 else _lines(room, width - 1, each > 2)
                self._made[room] = look, made
            own = self._made[room][1]
            lines += [
                (Content.styled("▌", "$primary") + line).stylize_before("on $panel")
                if room is selected
                else line.pad_left(1)
                for line in own
            ]
            lines += [Content()] * (each - len(own))
            self._rows += [room] * each
        return lines or [faint(" None yet.")]

    async def on_click(self, click: events.Click) -> None:
        if (at := click.get_content_offset(self)) is not None and at.y < len(self._rows):
            await self.app.run_action(f"enter({self._rows[at.y].session!r}, {click.chain > 1})")

    async def on_mouse_scroll_down(self) -> None:
        await self.app.run_action("next_room(1)")

    async def on_mouse_scroll_up(self) -> None:
        await self.app.run_action("next_room(-1)")


def _line(room: Room, width: int, longest_name: int) -> Content:
    columns = (_name(room), min(longest_name, width // 6)), (_who(room), width // 5 + 3)
    name, who = (fitted(abridged(text, most), most) for text, most in columns)
    lead = Content(" ").join([name, who, faint(f"{clock(room.seconds):>6}"), _trend(room), ""])
    return lead + spread(state(room), _marks(room), width - lead.cell_length)


def _lines(room: Room, width: int, with_people: bool) -> list[Content]:
    marks, time = _marks(room), faint(clock(room.seconds))
    name = abridged(_name(room), width - marks.cell_length - time.cell_length - 2)
    return [
        spread(name + " " + marks, time, width),
        *[spread(" " + abridged(_who(room), width - TREND_TURNS - 2), _trend(room), width)] * with_people,
        spread(" " + state(room), Content() if with_people else _trend(room), width),
    ]


def state(room: Room, whole: bool = False) -> Content:
    """The gravest first, as the end may be cut off."""
    parts = []
    if room.need is Need.RISK:
        parts.append(Content.styled("RISK", f"bold reverse {palette.DANGER}"))
    if room.wants_help:
        parts.append(Content.styled("COME IN", f"bold reverse {palette.CAUTION}"))
    if room.ended:
        return dotted(*parts, faint("ended"))
    if why := room.unmonitored:
        parts.append(Content.styled(f"NOT MONITORED: {why}", f"bold {palette.DANGER}"))
    else:
        parts += _reception(room, whole)
    if room.snoozed:
        parts.append(faint("snoozed"))
    if count := room.tally.unmended:
        parts.append(Content.styled(f"{count} open", palette.CAUTION))
    if not room.history.roles:
        parts.append(Content.styled("speaker uncertain" + ": risk alerts only" * whole, palette.CAUTION))
    return dotted(*parts)


def _reception(room: Room, whole: bool) -> list[Content]:
    level, lag = (room.status.level, room.status.lag) if room.status else (None, 0.0)
    bars = "" if level is None else "".join(bar if level >= least else "_" for least, bar in BARS) + " "
    behind = Content.styled(
        f"lag {lag:.0f} s", f"bold {palette.CAUTION}" if lag >= LAG_SECONDS else palette.FAINT
    )
    shows_lag = lag >= 1 or (whole and level is not None)
    return [Content.styled(f"{bars}live", palette.ROLES["client"]), *[behind] * shows_lag]


def _name(room: Room) -> Content:
    return Content.styled(room.name, palette.FAINT if room.need >= Need.SNOOZED else "bold")


def _who(room: Room) -> Content:
    whose = room.history.particulars
    return faint(printable(" · ".join(filter(None, (whose.trainee, whose.client)))) or "unassigned")


def _trend(room: Room) -> Content:
    values = [point.value for point in room.measures.of(room.history)["leaning"][-TREND_TURNS:]]
    colour = palette.CAUTION if values and values[-1] < 0 else palette.FAINT
    return Content.styled(f"{sparkline(values, -LEANING, LEANING):>{TREND_TURNS}}", colour)


def _marks(room: Room) -> Content:
    counts = Counter(map(palette.mark, room.tally.standing)).items()
    return Content(" ").join(
        Content.styled(f"{symbol}{n}", f"bold {colour}") for (symbol, colour), n in counts
    )
