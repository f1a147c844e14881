"""One turn of the whole transcript, with what is written under it."""

from collections.abc import Iterator

from textual.content import Content

from detectors.moments import name_of
from tui.review import cards
from tui.review.reviewer import Record
from tui.widgets.text import faint, hanging, plain

MARGIN = 8  # columns, for the time


def turn_lines(record: Record, turn: int, width: int, bare: bool) -> list[Content]:
    """A `bare` transcript gives no flag away."""
    history = record.history
    lines = hanging(
        faint(f"{cards.when(history, turn):>{MARGIN - 1}} "), cards.speech(history.turns[turn]), width
    )
    for aside in _asides(record, turn, bare):
        lines += hanging(Content.blank(MARGIN), aside, width)
    return lines


def _asides(record: Record, turn: int, bare: bool) -> Iterator[Content]:
    desk = record.history.desk
    if record.reviewer.supervising:
        yield from cards.first_heard(record.history, turn)
    for one in () if bare else record.moments:
        if one.turn == turn and one.source != "marked":
            yield cards.titled(one) + faint(f" · {one.standing}")
    if (mark := desk.noticed.get(turn)) and mark.label:
        yield plain(f"{cards.MINE} {name_of(mark.label)}", "bold")
    if turn in desk.starred:
        yield plain(f"{cards.STAR} Starred", "bold")
    notes = () if bare else (note for note in desk.notes if note.turn == turn)
    yield from cards.remarks(notes, (own for own in desk.reflections if own.turn == turn))
