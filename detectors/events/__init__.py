"""Every event in a session's log. docs/events.md describes them for readers."""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

import msgspec

from detectors.events.remarks import Remark
from detectors.events.talk import (
    Alert,
    AlertRetracted,
    AlertUpdated,
    Candidate,
    Escalated,
    Flag,
    Monitoring,
    Notice,
    Particulars,
    Quote,
    Ratings,
    RolesAssigned,
    ScoredTurn,
    SessionEnded,
    SessionStarted,
    Speech,
    Suggestion,
    Summary,
    SummaryRevised,
    Summed,
    Timing,
    Turn,
    TurnRevised,
    Utterance,
)

__all__ = [
    "Alert",
    "AlertRetracted",
    "AlertUpdated",
    "Candidate",
    "Escalated",
    "Event",
    "Flag",
    "Monitoring",
    "Notice",
    "Particulars",
    "Quote",
    "Ratings",
    "Remark",
    "RolesAssigned",
    "ScoredTurn",
    "SessionEnded",
    "SessionStarted",
    "Speech",
    "Suggestion",
    "Summary",
    "SummaryRevised",
    "Summed",
    "Timing",
    "Turn",
    "TurnRevised",
    "Utterance",
    "numbered",
    "parse",
    "updated",
]

Event = (
    SessionStarted
    | SessionEnded
    | Utterance
    | Turn
    | TurnRevised
    | Alert
    | AlertUpdated
    | AlertRetracted
    | Escalated
    | Suggestion
    | RolesAssigned
    | Monitoring
    | Notice
    | Ratings
    | Summary
    | SummaryRevised
    | Remark
)

_BY_TYPE = {kind.__struct_config__.tag: kind for kind in get_args(Event)}


def parse(fields: dict[str, Any]) -> Event | None:
    """None for a type that this version does not know."""
    kind = _BY_TYPE.get(fields.get("type"))
    return None if kind is None else msgspec.convert(fields, kind)


def updated(flag: Flag, **changes: Any) -> AlertUpdated:
    return AlertUpdated(**msgspec.structs.asdict(flag) | changes)


def numbered(events: Iterable[Event], session: str, after: int = 0) -> Iterator[Event]:
    for seq, event in enumerate(events, after + 1):
        yield msgspec.structs.replace(event, session=session, seq=seq)
