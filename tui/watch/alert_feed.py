"""Every room's alerts with their evidence: risk first, then the newest."""

from collections.abc import Iterable

from rich.text import Text

from detectors import wording
from detectors.events import Flag
from tui.terminal import clock, printable
from tui.watch.keyed_list import KeyedList
from tui.watch.room import Room
from tui.widgets import palette

QUOTE_CHARACTERS = 160
ROOMY_LINES = 20  # with fewer, only the chosen alert is shown in full


class AlertFeed(KeyedList):
    EMPTY = "No alerts."

    def __init__(self) -> None:
        super().__init__()
        self._alerts: dict[str, tuple[Room, Flag]] = {}

    def show(self, alerts: Iterable[tuple[Room, Flag]]) -> None:
        """`alerts` come oldest first."""
        ordered = sorted(reversed(list(alerts)), key=lambda pair: pair[1].kind != "risk" or pair[0].ended)
        self._alerts = {f"{room.session} {flag.id}": (room, flag) for room, flag in ordered}
        self._draw()

    def alert(self, key: str) -> tuple[Room, Flag] | None:
        return self._alerts.get(key)

    def _draw(self) -> None:
        roomy = self.size.height >= ROOMY_LINES or len(self._alerts) == 1
        cards = {key: _card(*pair, roomy or key == self.chosen) for key, pair in self._alerts.items()}
        self.border_subtitle = None if roomy or not cards else "a: reasons and evidence"
        self.fill(cards, ruled=True)

    def on_resize(self) -> None:
        self._draw()

    def on_option_list_option_highlighted(self) -> None:
        self._draw()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._draw()


def _card(room: Room, flag: Flag, whole: bool) -> Text:
    symbol, colour = palette.mark(flag)
    when = clock(room.talk[flag.turn].start) if flag.turn < len(room.talk) else ""
    card = Text.assemble(
        (f"{symbol} {wording.title(flag)}\n", f"bold {colour}"),
        (f"{printable(room.name)} · {when or f'turn {flag.turn}'} · {flag.confidence:.0%}", palette.FAINT),
        f"\n{printable(flag.why)}" if whole else "",
    )
    for said in (said for said in flag.evidence if whole or said.turn == flag.turn):
        role = room.talk[said.turn].role if said.turn < len(room.talk) else "other"
        quote = printable(said.quote)
        # The words that raised the alert are never cut; the rest is a reminder.
        if said.turn != flag.turn and len(quote) > QUOTE_CHARACTERS:
            quote = f"…{quote[-QUOTE_CHARACTERS:]}"
        card.append(f"\n{role[0].upper()} ", f"bold {palette.ROLES[role]}")
        card.append(f"“{quote}”", "italic bold" if said.turn == flag.turn else "italic")
        card.append(wording.aside(flag, said), palette.FAINT)
    if outcome := wording.outcome(flag):
        card.append(f"\n→ {outcome}", colour)
    return card
