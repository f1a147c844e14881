"""One line for each room."""

from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from tui.terminal import clock, printable
from tui.watch.keyed_list import KeyedList
from tui.watch.room import Room
from tui.widgets import palette

NAME_COLUMNS = 16


class RoomList(KeyedList):
    EMPTY = "No rooms yet."

    def show(self, rooms: Iterable[Room], selected: Room | None, connected: bool) -> None:
        ordered = sorted(rooms, key=lambda room: room.ended)
        self.fill(
            {room.session: _row(room, connected) for room in ordered},
            select=selected.session if selected else None,
        )


def _row(room: Room, connected: bool) -> Text:
    row = Text.assemble((printable(room.name), "bold"), no_wrap=True, overflow="ellipsis")
    row.truncate(NAME_COLUMNS, overflow="ellipsis", pad=True)
    row.append(f" {clock(room.talk[-1].end or room.talk[-1].start) if room.talk else '':>6} ", palette.FAINT)
    for (symbol, colour), count in Counter(map(palette.mark, room.alerts)).items():
        row.append(f" {symbol}{count}", f"bold {colour}")
    why_not = room.unmonitored if connected else "no connection to the service"
    if room.ended:
        return row.append("  ended", palette.FAINT)
    if why_not:
        return row.append(f"  NOT MONITORED: {printable(why_not)}", f"bold {palette.DANGER}")
    row.append("  ● live", palette.ROLES["client"])
    return row.append("" if room.history.roles else ", speakers uncertain: risk alerts only", palette.FAINT)
