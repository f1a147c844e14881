"""One turn as the transcript shows it, with what the machine and people have said of it."""

import re
from collections.abc import Iterator
from datetime import datetime

from textual.content import Content

from detectors import wording
from detectors.desk import Desk
from detectors.events import Flag, Speech
from detectors.events.remarks import Corrected, Cue, Missed, Note, Verdict
from detectors.timing import is_slow
from tui.terminal import printable
from tui.watch.room import Room
from tui.widgets import palette
from tui.widgets.text import dotted, faint

VERDICTS = {"confirmed": "✓", "dismissed": "✗", "relabelled": "✎"}


def spoken(room: Room, said: Speech, alert: Flag | None, sought: str) -> Content:
    """With the alert's evidence, and whatever matches the pattern `sought`, picked out."""
    text = Content(printable(said.text))
    if alert:
        colour = palette.mark(alert)[1]
        for quote in (quote for quote in alert.evidence if quote.turn == said.turn):
            style = f"bold underline {colour}" if said.turn == alert.turn else "bold"
            text = text.highlight_regex(re.escape(printable(quote.quote)), style=style)
        if alert.attributed and said.turn == alert.turn:
            text = text.highlight_regex(re.escape(printable(alert.attributed)), style="reverse")
    if sought:
        text = text.highlight_regex(sought, style="reverse")
    name = printable(said.speaker) if said.role == "other" else said.role.capitalize()
    role = Content.styled(f"{name}{'' if room.history.roles else '?'} ", f"bold {palette.ROLES[said.role]}")
    timing = getattr(said, "timing", None)
    if timing and (timing.interrupts or is_slow(timing)):
        role += faint("(cuts in) " if timing.interrupts else f"(after {timing.pause:.0f} s) ")
    return role + text


def first_picked_out(lines: list[Content]) -> int:
    """Where to look in a long turn: the line with a match, or else with evidence."""
    styles = [" ".join(str(span.style) for span in line.spans) for line in lines]
    return next((n for mark in ("reverse", "underline") for n, own in enumerate(styles) if mark in own), 0)


def margin(room: Room, turn: int, flags: list[Flag]) -> Iterator[Content]:
    desk = room.history.desk
    for flag in flags:
        symbol, colour = palette.mark(flag)
        title = Content.styled(
            f"{symbol} {wording.title(flag)}", palette.FAINT if room.is_dismissed(flag) else colour
        )
        verdict = desk.verdict(flag.id)
        yield dotted(title, faint(verdict_in_words(verdict)) if verdict else "")
    for remark in room.margin.get(turn, ()):
        by = printable(remark.by)
        match remark:
            case Note():
                yield _aside(f"✎ {by}, {'shared' if remark.shared else 'private'}", remark.text)
            case Cue():
                yield dotted(_aside(f"» cue from {by}", remark.text), receipt(remark, desk))
            case Corrected():
                yield _aside(f"✎ corrected by {by}; first heard as", remark.was)
            case Missed() if desk.missed[turn] is remark:
                words = f"+ missed: {remark.label.replace('_', ' ')}"
                yield dotted(Content.styled(words, palette.mark_of(remark.label)[1]), faint(by))


def verdict_in_words(verdict: Verdict) -> str:
    label = f" as {verdict.label.replace('_', ' ')}" if verdict.label else ""
    by = f" by {printable(verdict.by)}" if verdict.by else ""
    return f"{VERDICTS[verdict.verdict]} {verdict.verdict}{label}{by}"


def receipt(cue: Cue, desk: Desk) -> Content:
    if read := desk.cues_read.get(cue.seq):
        return Content.styled(f"read at {time_of_day(read.at)}", palette.ROLES["client"])
    return Content.styled("not read yet", palette.CAUTION)


def time_of_day(at: str) -> str:
    return f"{datetime.fromisoformat(at).astimezone():%H:%M}"


def _aside(lead: str, text: str) -> Content:
    return faint(f"{lead}: ") + Content.styled(printable(text), "italic")
