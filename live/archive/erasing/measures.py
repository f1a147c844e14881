"""What is left of an expired session: enough for `history` and a trainee's trends, and nothing that anybody said.

It names what stays, so a new event or field goes unless it is added here. `text_fields` would not be enough: a
speaker's label or a room may be a name, a score may paraphrase its turn, and a signal may be the turn's embedding.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from detectors import labels, wording
from detectors.events import (
    Alert,
    Event,
    Flag,
    Notice,
    Particulars,
    Ratings,
    ScoredTurn,
    SessionEnded,
    SessionStarted,
    Summary,
    Turn,
)
from detectors.events.remarks import Verdict
from detectors.history import History
from detectors.moments import needed_signals
from live.access import HELD_KINDS
from live.protocol import Listing

ROOM = "(expired)"
WORD = "▒"  # stands for each word, since the share of the talk is counted from them
WHY = "The words have expired."
EXPIRED = Notice(
    code="expired", message="This session has expired. Its words are erased, and only measures remain."
)

_CLASSES = {
    *(*labels.TYPES, *labels.REPAIRS, *labels.MARKERS, *labels.INTERPOLATED_GRADES),
    *(*wording.LABELS, *wording.STATUS, "mixed"),
    *("question", "reflection", "therapist_input", "open", "closed", "simple", "complex"),  # AnnoMI's
    *("change", "neutral", "sustain"),
}


def is_expired(session: Listing) -> bool:
    return session.room == ROOM


def whose_measures(whose: Particulars) -> Particulars:
    """With no consent to research, so that nothing is studied or learned from what is no longer there."""
    return Particulars(whose.trainee, whose.client, whose.supervisor)


def measures(log: Sequence[Event]) -> Iterator[Event]:
    """A log of its own. The client's code is in its listing alone."""
    history = History.of(log)
    if started := history.started:
        staff = Particulars(history.particulars.trainee, supervisor=history.particulars.supervisor)
        yield SessionStarted(ROOM, started.started_at, started.consent, started.models, staff)
    yield EXPIRED
    yield from map(_turn, history.turns)
    yield from (Ratings(turn, _figures(ratings)) for turn, ratings in history.ratings.items())
    yield from _flags(history, history.flags.values())
    if summary := history.summary:
        yield Summary(_figures(summary.ratings), _figures(summary.coordination), _figures(summary.gaps))
    yield SessionEnded(ROOM, all(event.complete for event in log if isinstance(event, SessionEnded)))


def _turn(turn: ScoredTurn) -> Turn:
    text = " ".join(WORD for _ in turn.text.split())
    scores, signals = _figures(turn.scores), _figures(needed_signals(turn))
    return Turn(
        turn.turn, turn.role, turn.role, turn.start, turn.end, text, scores, signals, timing=turn.timing
    )


def _flags(history: History, flags: Iterable[Flag]) -> Iterator[Event]:
    """That a client gave a sign of risk says too much even with no words, and no trend needs it."""
    for flag in flags:
        verdict = history.desk.verdict(flag.id)
        if flag.kind in HELD_KINDS or (verdict and verdict.label in HELD_KINDS):
            continue
        kept = _figures({name: getattr(flag, name) for name in ("subtype", "marker", "status", "trigger")})
        repairs = tuple(move for move in flag.repairs if move in _CLASSES)
        yield Alert(
            *(flag.id, flag.kind, flag.level, flag.turn, flag.confidence, WHY, ()),
            signs=flag.signs,
            repairs=repairs,
            **kept,
        )
        if verdict:
            yield Verdict(flag.id, verdict.verdict, verdict.label, by=verdict.by, at=verdict.at)


def _figures(fields: dict[str, Any]) -> dict[str, Any]:
    """Numbers, and the names of our own classes."""
    return {
        name: _figures(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if isinstance(value, dict | int | float | None) or (isinstance(value, str) and value in _CLASSES)
    }
