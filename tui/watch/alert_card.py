"""The selected alert: why, the evidence, what became of it, and what might be said next."""

from collections.abc import Hashable, Iterator

from textual.content import Content

from detectors import wording
from detectors.events import Candidate, Flag
from detectors.wording import clock
from live.access import HELD_KINDS
from tui.terminal import printable
from tui.watch.board import Board
from tui.watch.pane import Pane
from tui.watch.room import Room
from tui.watch.turn_text import time_of_day, verdict_in_words
from tui.widgets import palette
from tui.widgets.text import button, dotted, faint, hanging, spread, wrapped

QUOTE_CHARACTERS = 120
PROPOSERS = {"meaning": "meaning-making (least reliable)"}


class AlertCard(Pane):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._about: tuple[Room, str] | None = None
        self._skipped = self._hidden = 0  # lines

    def subject(self) -> Hashable:
        room = self.board.room
        return self.board.moment, self.board.picked, self._skipped, room and tuple(room.pending.values())

    def lines(self, width: int, height: int) -> list[Content]:
        room, flag = self.board.room, self.board.alert
        if not room or not flag:
            self.caption("Alert")
            return faint("No alerts. If you notice something yourself, m marks it." if room else "").wrap(
                width
            )
        if self._about != (room, flag.id) or flag.id in room.pending:  # a verdict is at the top
            self._about, self._skipped = (room, flag.id), 0
        body = [*_account(room, flag, width), *_suggestions(room, flag, width)]
        rows = max(height - 1, 1)
        self._hidden = max(len(body) - rows, 0)
        self._skipped = min(self._skipped, self._hidden)
        more = (
            button("Space", "more" if self._skipped < self._hidden else "top", "more") if self._hidden else ""
        )
        steps = button("←", "", "next_alert(-1)") + button("→", "", "next_alert(1)").rstrip()
        ids = [own.id for own in room.tally.flags]
        place = f" {ids.index(flag.id) + 1} of {len(ids)}" if flag.id in ids else ""
        self.caption(f"Alert{place}", dotted(more, steps if ids[1:] else ""))
        shown = body[self._skipped : self._skipped + rows]
        return [*shown, *[Content()] * (rows - len(shown)), _buttons(room, flag, width)]

    def read_on(self) -> None:
        at_end = self._skipped == self._hidden
        self._skipped = 0 if at_end else self._skipped + max(self.content_size.height - 2, 1)

    def on_mouse_scroll_down(self) -> None:
        self._skipped += 2
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self._skipped = max(self._skipped - 2, 0)
        self.redraw()


def offered(room: Room, flag: Flag) -> list[Candidate]:
    """As they are numbered: the judge's pick first."""
    suggestion = room.history.suggestions.get(flag.id)
    return sorted(suggestion.candidates, key=lambda own: own.type != suggestion.chosen) if suggestion else []


def is_held(room: Room, flag: Flag) -> bool:
    """From the trainee, until a supervisor releases it."""
    verdict = room.history.desk.verdict(flag.id)
    grave = flag.kind in HELD_KINDS or (verdict is not None and verdict.label in HELD_KINDS)
    return grave and flag.id not in room.history.desk.released and not room.is_dismissed(flag)


def _account(room: Room, flag: Flag, width: int) -> Iterator[Content]:
    symbol, colour = palette.mark(flag)
    when = clock(room.talk[flag.turn].start) if flag.turn < len(room.talk) else ""
    title = Content.styled(f"{symbol} {wording.title(flag)}", f"bold {colour}").stylize("@click=app.open")
    yield spread(title, faint(f"{when} {flag.confidence:.0%}".lstrip()), width)
    yield from wrapped(_standing(room, flag), width)
    yield from Content(printable(flag.why)).wrap(width)
    for said in flag.evidence:
        role = room.talk[said.turn].role if said.turn < len(room.talk) else "other"
        quote = printable(said.quote)
        # The words that raised the alert are never cut; the rest is a reminder.
        if said.turn != flag.turn and len(quote) > QUOTE_CHARACTERS:
            quote = f"…{quote[-QUOTE_CHARACTERS:].split(maxsplit=1)[-1]}"
        words = Content.styled(f"“{quote}”", "italic bold" if said.turn == flag.turn else "italic")
        lead = Content.styled(f"{role[0].upper()} ", f"bold {palette.ROLES[role]}")
        yield from hanging(lead, words + faint(wording.aside(flag, said)), width)
    if outcome := wording.outcome(flag):
        yield from hanging(Content.styled("→ ", colour), Content.styled(outcome, colour), width)


def _standing(room: Room, flag: Flag) -> Iterator[Content]:
    history, desk = room.history, room.history.desk
    if flag.speaker_uncertain:
        yield Content.styled("speaker uncertain", palette.CAUTION)
    if done := desk.acknowledged.get(flag.id):
        yield faint(printable(f"acknowledged by {done.by} at {time_of_day(done.at)}: ")) + printable(
            done.action
        )
    for verdict in desk.verdicts.get(flag.id, {}).values():
        yield Content.styled(verdict_in_words(verdict), "bold")
    if pending := room.pending.get(flag.id):
        yield faint(f"{verdict_in_words(pending)} · saving…")
    if flag.id in history.retracted:
        yield faint("no longer found after re-scoring")
    elif flag.rescored:
        yield faint("found on re-scoring")
    if is_held(room, flag):
        yield faint("held from the trainee · ") + button("v", "release", "release")
    elif flag.id in desk.released:
        yield faint("released to the trainee")


def _suggestions(room: Room, flag: Flag, width: int) -> Iterator[Content]:
    if not (suggestion := room.history.suggestions.get(flag.id)):
        return
    yield Content()
    heading = "The trainee might say" if suggestion.chosen else "★ Say nothing yet"
    yield Content.styled(heading, "bold")
    yield from faint(printable(suggestion.why)).wrap(width)
    for number, candidate in enumerate(offered(room, flag), 1):
        helpful = room.history.desk.rated.get(flag.id, {}).get(candidate.type)
        name = "★ " * (candidate.type == suggestion.chosen) + PROPOSERS.get(candidate.type, candidate.type)
        send = f"@click=app.suggest({number})"
        title = Content.assemble((f"{number} ", "bold"), (printable(name), palette.ROLES["therapist"]))
        thumbs = Content(" ").join(
            Content.styled(sign, "bold reverse" if helpful is good else palette.FAINT).stylize(
                f"@click=app.rate({good}, {number})"
            )
            for sign, good in (("+", True), ("-", False))
        )
        yield spread(title.stylize(send), thumbs, width)
        rated = "" if helpful is None else " (helpful)" if helpful else " (not helpful)"
        yield from hanging(
            Content("  "), Content(printable(candidate.text)).stylize(send) + faint(rated), width
        )


def _buttons(room: Room, flag: Flag, width: int) -> Content:
    buttons = [
        button("c", "confirm", "judge('confirmed')"),
        button("d", "dismiss", "judge('dismissed')"),
        button("l", "relabel", "relabel"),
    ]
    if flag in room.tally.ringing:
        buttons.insert(0, button("k", "acknowledge", "acknowledge").stylize(palette.DANGER))
    while buttons[1:] and sum(own.cell_length + 2 for own in buttons) - 2 > width:
        buttons.pop()
    return Content("  ").join(own.stylize_before("on $panel") for own in buttons)
