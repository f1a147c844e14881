"""A finished session as text for a person to read."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from detectors import wording
from detectors.events import Event, Flag, Notice, Suggestion
from detectors.history import History
from detectors.wording import clock
from tui.terminal import printable

WIDEST = 110


def as_text(name: str, events: Sequence[Event]) -> str:
    history = History.of(events)
    alerts = sum(flag.level == "alert" for flag in history.flags.values())
    lines = [
        f"== {printable(name)} ==",
        *(event.message for event in events if isinstance(event, Notice)),
        *_transcript(history),
        f"Turns: {len(history.turns)}. Alerts: {alerts}. Notes: {len(history.flags) - alerts}."
        + (" Each flag is a machine's guess." if history.flags else ""),
        *([] if history.turns else ["No speech was found."]),
    ]
    return "\n".join(lines) + "\n"


def _transcript(history: History) -> Iterator[str]:
    for turn in history.turns:
        yield _wrapped(f"{turn.turn + 1:>4} {clock(turn.start):>6} {turn.role:<9}  ", turn.text)
        for flag in history.flags.values():
            if flag.turn == turn.turn:
                yield from _flag(flag)
                if suggestion := history.suggestions.get(flag.id):
                    yield from _suggestion(suggestion)


def _flag(flag: Flag) -> Iterator[str]:
    margin = " " * 12 + ("!! " if flag.level == "alert" else " ! ")
    yield _wrapped(margin, f"{wording.title(flag)}: {flag.why}")
    for said in flag.evidence:
        yield _wrapped(" " * 17, f"turn {said.turn + 1}: “{said.quote}”{wording.aside(flag, said)}")
    if outcome := wording.outcome(flag):
        yield _wrapped(" " * 17, f"Then: {outcome}.")


def _suggestion(suggestion: Suggestion) -> Iterator[str]:
    chosen = next((one.text for one in suggestion.candidates if one.type == suggestion.chosen), None)
    said = f"Could say ({suggestion.chosen}): “{chosen}”" if chosen else "Could say nothing yet."
    yield _wrapped(" " * 17, f"{said} {suggestion.why}")


def _wrapped(margin: str, text: str) -> str:
    width = max(min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST), 50)
    indent = " " * len(margin)
    return textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=indent) or margin
