"""The lines around the panes: the totals, what is ringing, and whose room this is."""

from collections.abc import Iterator

from textual.content import Content

from detectors.events import Flag
from detectors.wording import clock
from tui.terminal import printable
from tui.watch.board import Call
from tui.watch.pane import Pane
from tui.watch.room import Room
from tui.watch.room_list import state
from tui.watch.turn_text import receipt
from tui.widgets import palette
from tui.widgets.text import abridged, button, dotted, faint, fitted, spread, wrapped

CAVEAT = "a teaching aid: alerts are guesses to check"
NAME_COLUMNS = 24  # of a room, where more must follow it on the line


class Totals(Pane):
    def lines(self, width: int, height: int) -> Iterator[Content]:
        board = self.board
        live = [room for room in board.rooms.values() if not room.ended]
        deaf, unchecked = sum(bool(room.unmonitored) for room in live), board.unchecked()
        parts = [Content(f"{len(live) - deaf} live")]
        if deaf:
            parts.append(Content.styled(f"{deaf} NOT MONITORED", f"bold {palette.DANGER}"))
        if unchecked:
            first = f"{len(unchecked)} to check, first in {_short_name(unchecked[0][0])}"
            first += "" if board.calls() else " (a)"
            parts.append(Content.styled(first, palette.CAUTION).stylize("@click=app.attend"))
        left = Content.styled("Rupturewatch  ", "bold").stylize("@click=app.rooms") + dotted(*parts)
        endings = (f"{printable(board.you)} · {CAVEAT}".lstrip(" ·"), CAVEAT, "a teaching aid", "")
        yield spread(
            left, faint(next(e for e in endings if not e or len(e) + left.cell_length < width)), width
        )


class Growing(Pane):
    """As tall as its lines, and hidden with none."""

    def redraw(self) -> None:
        super().redraw()
        # While hidden it has no width to draw in.
        count = len(list(self.lines(self.app.size.width, 0)) if self._overdue else self._drawn)
        self.display, self.styles.height = count > 0, count


class Banner(Growing):
    def lines(self, width: int, height: int) -> Iterator[Content]:
        if self.board.connected is False:
            yield Content("NOT MONITORED: no connection. Trying again; is `rupturewatch serve` running?")
        if call := self.board.call:
            others = len(self.board.calls()) - 1
            keys = button("a", "see", "attend") + "  " + button("k", "acknowledge", "acknowledge")
            keys = " " + f"+{others} more  " * (others > 0) + keys
            words = Content(call_in_words(call))
            quote_ends = words.cell_length - (len(call[1].why) if call[1] else 0)
            if quote_ends + keys.cell_length >= width:  # what was said is worth a second line
                first, *rest = wrapped([words], width)
                yield first
                words = Content(" ").join(rest)
            yield spread(words, keys, width)


def _short_name(room: Room) -> str:
    return abridged(Content(room.name), NAME_COLUMNS).plain


def call_in_words(call: Call) -> str:
    room, flag = call
    if not flag:
        return f"{_short_name(room)} asks: please come in"
    to_all = ", sent to every supervisor" * (flag.id in room.history.escalated)
    unsure = " (speaker uncertain)" * flag.speaker_uncertain
    return f"‼ RISK in {_short_name(room)}{to_all}{unsure}: {_words(flag)}"


def _words(flag: Flag) -> str:
    quotes = (f"“{said.quote}”" for said in flag.evidence if said.turn == flag.turn)
    return printable(" ".join((*quotes, flag.why)))


class Heading(Growing):
    def lines(self, width: int, height: int) -> Iterator[Content]:
        if not (room := self.board.room):
            return
        whose, desk = room.history.particulars, room.history.desk
        people = {"trainee": whose.trainee, "client": whose.client}
        if whose.supervisor != self.board.you:
            people["supervisor"] = whose.supervisor
        named = dotted(*(faint(f"{role} ") + printable(name) for role, name in people.items() if name))
        title = Content.styled(f"{room.name} ", "bold") + faint(f"{clock(room.seconds)}  ".lstrip())
        title += (named or faint("unassigned")).stylize("@click=app.reassign")
        now = state(room, whole=True)
        if title.cell_length + now.cell_length < width:
            yield spread(title, now, width)
        else:
            yield fitted(title, width)
            yield from now.wrap(width)
        for notice in room.history.notices.values():
            yield from Content.styled(f"! {printable(notice)}", palette.CAUTION).wrap(width)
        if desk.cues and not room.ended:
            cue = desk.cues[-1]
            yield spread(faint(f"» cue: “{printable(cue.text)}”"), receipt(cue, desk), width)
        if self.board.listening:
            yield Content.styled(f"♪ {self.board.listening}  ", "bold") + button("Esc", "stop", "hush")
