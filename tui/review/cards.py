"""Moments and lines of talk as text for the screen. Whatever anybody said or typed stays text."""

import re
from collections.abc import Iterable, Iterator

from textual.content import Content

from detectors import wording
from detectors.events import Flag, ScoredTurn
from detectors.events.remarks import Note, Reflection
from detectors.history import QUOTE_CHARACTERS, History
from detectors.moments import MACHINE_GUESS, Moment, name_of
from detectors.wording import clock
from tui.review.reviewer import is_hidden
from tui.terminal import printable
from tui.widgets import palette
from tui.widgets.text import faint, plain

GOOD, STAR, MINE, WRITTEN, HIDDEN = "✓", "★", "⚑", "✎", "⊘"
BRIEF_CHARACTERS = 130  # three lines of a card at 80 columns
SIGNS = {
    GOOD: "a good moment: an accurate reflection, or a repair that worked",
    STAR: "starred, to bring to supervision",
    MINE: "the trainee marked it",
    WRITTEN: "it has a note, a reflection or a disagreement",
    HIDDEN: "the trainee cannot see it: dismissed, or not yet released (supervisor's view only)",
    "#7": "the number of a turn, where the session has no times",
    "saving…": "what you added is on its way to the service; you are told if it fails",
    MACHINE_GUESS: "no supervisor has looked at it, and the machine is often wrong",
}


def section(heading: str, lines: Iterable[Content]) -> list[Content]:
    """Nothing, if it has no lines."""
    body = list(lines)
    return [Content(), plain(heading, "bold underline"), *body] if body else []


def when(history: History, turn: int) -> str:
    said = history.turns[turn : turn + 1]
    return (said and clock(said[0].start)) or f"#{turn + 1}"


def speech(turn: ScoredTurn, text: str | None = None) -> Content:
    speaker = plain(f"{turn.role.capitalize()} ", f"bold {palette.ROLES[turn.role]}")
    return speaker + plain(turn.text if text is None else text)


def titled(moment: Moment) -> Content:
    if moment.source == "good":
        symbol, colour = GOOD, palette.ROLES["client"]
    elif moment.flag and moment.standing == MACHINE_GUESS:
        symbol, colour = palette.mark(moment.flag)
    else:
        symbol, colour = palette.mark_of(moment.label or "")
    return plain(f"{symbol} {moment.title}", f"bold {colour}")


def signs(history: History, moment: Moment) -> str:
    written = moment.notes or moment.reflections or moment.id in history.desk.disagreements
    hidden = moment.flag and is_hidden(history, moment.flag)
    shown = {STAR: moment.starred, MINE: moment.noticed, WRITTEN: written, HIDDEN: hidden}
    return " ".join(sign for sign, present in shown.items() if present)


def first_heard(history: History, turn: int) -> Iterator[Content]:
    for correction in history.desk.corrections.get(turn, ()):
        yield faint(f"  before {correction.by} corrected it: {correction.was}")


def remarks(notes: Iterable[Note], reflections: Iterable[Reflection]) -> Iterator[Content]:
    for note in notes:
        yield plain(f"{note.by}, {'shared' if note.shared else 'private'} note: ", "bold") + plain(note.text)
    for reflection in reflections:
        yield plain(f"{reflection.by}, reflection: ", "bold") + plain(reflection.text)


def card(history: History, moment: Moment, supervising: bool, brief: bool = False) -> list[Content]:
    """`brief` is for a small screen, where the lead-up would push the moment itself out of sight."""

    def lines(turns: Iterable[ScoredTurn], most: int = 0) -> Iterator[Content]:
        for turn in turns:
            yield _evidence(turn, moment.flag, most)
            yield from first_heard(history, turn.turn) if supervising else ()

    facts = when(history, moment.turn), moment.standing, signs(history, moment)
    own = moment.said and moment.said[0].role == "therapist"
    unclosed = [plain(said.quote) for said in moment.flag.evidence] if moment.flag else []
    followed = sorted((*moment.said[1:], *moment.response), key=lambda turn: turn.turn)
    outcome = [plain(f"→ {moment.outcome}", "bold")] if moment.outcome else []
    return [
        titled(moment),
        faint(" · ".join(filter(None, facts))),
        *([plain(moment.plainly)] if moment.plainly else []),
        *(_for_supervisor(history, moment.flag) if supervising and moment.flag else ()),
        *section("What led up to it", lines(moment.lead_up, BRIEF_CHARACTERS if brief else QUOTE_CHARACTERS)),
        *section("What the trainee did" if own else "The moment", [*lines(moment.said[:1])] or unclosed),
        *section("What followed" if own else "What the trainee did", lines(followed)),
        *section("How it ended", [*lines(moment.ending), *outcome]),
        *section("Notes", [*remarks(moment.notes, moment.reflections), *_trainees(history, moment)]),
    ]


def _evidence(turn: ScoredTurn, flag: Flag | None, most: int) -> Content:
    """A turn of more than `most` characters is cut to its evidence, or else to its end."""
    quoted = [said for said in flag.evidence if said.turn == turn.turn] if flag else []
    text, cut = turn.text, 0 < most < len(turn.text)
    if cut:
        text = quoted[0].quote if quoted else text
        text = "…" + (text[-most:].split(maxsplit=1)[-1] if len(text) > most else text)
    line = speech(turn, text)
    if flag and quoted:
        for said in quoted if not most else ():
            line = _picked_out(line, said.quote, "bold")
        if flag.attributed and turn.turn == flag.turn:
            line = _picked_out(line, flag.attributed, "bold underline")
        line += faint(wording.aside(flag, quoted[0]))
    return line


def _picked_out(line: Content, words: str, style: str) -> Content:
    return line.highlight_regex(re.escape(printable(words)), style=style) if words else line


def _trainees(history: History, moment: Moment) -> Iterator[Content]:
    if (mark := moment.noticed) and mark.label and moment.source != "marked":
        yield plain(f"{mark.by} noticed: ", "bold") + plain(name_of(mark.label).lower())
    if disagreed := history.desk.disagreements.get(moment.id):
        yield plain(f"{disagreed.by} disagrees: ", "bold") + plain(disagreed.text or "no reason given")


def _for_supervisor(history: History, flag: Flag) -> Iterator[Content]:
    desk = history.desk
    last = desk.verdict(flag.id)
    if last and last.verdict == "dismissed":
        yield plain("The trainee does not see it.", palette.CAUTION)
    elif is_hidden(history, flag):
        yield plain("Held back from the trainee. Press v to release it.", palette.CAUTION)
    elif flag.id in desk.released:
        yield faint("Released to the trainee.")
    yield from (
        faint(f"Earlier {one.verdict} by {one.by}.")
        for one in [*desk.verdicts.get(flag.id, {}).values()][:-1]
    )
    if last and last.label:
        yield faint(f"The machine said: {flag.why}")
    if flag.id in history.retracted:
        yield faint("Scored again, this line raised no flag; the verdict keeps it here.")
    if done := desk.acknowledged.get(flag.id):
        yield faint(f"Acknowledged by {done.by}: {done.action}")
    elif flag.kind == "risk":
        yield plain("Nobody has acknowledged it: do so in `rupturewatch watch`.", palette.DANGER)
