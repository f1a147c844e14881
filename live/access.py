"""Who may do what, and what each of them sees. Every request and every event passes through here."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from detectors.events import AlertRetracted, Event, Flag, Remark, ScoredTurn
from detectors.events.logged import Audience
from detectors.events.remarks import HELP, Acknowledged, Cue, Missed, Note, Remarked
from detectors.history import History
from detectors.moments import needed_signals
from live.protocol import Listing, Person, Post

Action = Literal[
    "stream",
    "stream_text",
    "check",
    "watch",
    "read",
    "list",
    "people",
    "assign",
    "listen",
    "play",
    "practise",
    "monitor",
]

OWNER = Person("owner", "administrator")  # whoever can read the data folder
HELD_KINDS = ("risk", "collusion")  # until the supervisor releases them

_ACTIONS: dict[Post, set[Action]] = {
    "supervisor": {
        "stream",
        "stream_text",
        "check",
        "watch",
        "read",
        "list",
        "people",
        "assign",
        "listen",
        "play",
        "practise",
    },
    "trainee": {"read", "list", "play", "practise"},
    "room": {"stream", "stream_text", "read", "people"},
    "consumer": {"watch", "read", "monitor"},
    "program": {"stream_text", "check", "watch", "read", "list", "practise"},
}
_AUDIENCES: dict[Audience, set[Post]] = {
    "everyone": {"supervisor", "trainee", "room", "consumer", "program"},
    "alerts": {"supervisor", "trainee", "consumer", "program"},
    "talk": {"supervisor", "trainee", "program"},
    "supervisors": {"supervisor", "program"},
    "room": {"supervisor", "room"},
}


def may(person: Person, action: Action | Remark, session: Listing | None = None) -> bool:
    """With no session, whether they may ever do this."""
    if person.role == "administrator":
        return True
    allowed = (
        person.role in action.author if isinstance(action, Remarked) else action in _ACTIONS[person.role]
    )
    if not (allowed and session):
        return allowed
    if action in ("stream", "stream_text") or person.role in ("room", "program"):
        return session.opener == person.name
    if person.role == "trainee":
        return session.particulars.trainee == person.name and session.ended is not None
    # A session with no supervisor must not go unwatched, nor a risk sign unanswered.
    theirs = session.particulars.supervisor in ("", person.name, *person.covers)
    return person.role == "consumer" or theirs or session.escalated


def listed(person: Person, session: Listing) -> Listing:
    """A session that they may read, as they may see it. Only a risk flag escalates, and that may be held."""
    return msgspec.structs.replace(session, escalated=False) if person.role == "trainee" else session


def shown(person: Person, event: Event) -> dict[str, Any] | None:
    """An event of a session that they may read, as they may see it."""
    if person.role != "administrator":
        answers_the_room = isinstance(event, Acknowledged) and event.alert == HELP
        if person.role not in _AUDIENCES["room" if answers_the_room else event.audience]:
            return None
        if isinstance(event, Note) and not event.shared and person.role != "supervisor":
            return None
    fields: dict[str, Any] = msgspec.to_builtins(event)
    if (person.role == "consumer" and not person.quotes) or (
        person.role == "room" and not isinstance(event, Cue)
    ):
        return fields | {name: type(fields[name])() for name in event.text_fields if name in fields}
    return fields


def for_trainee(events: Iterable[Event], as_of: History | None = None) -> Iterator[Event]:
    """A finished session with no private notes, no ratings, and no flags that are dismissed or held.

    `as_of` is the fold of the whole session, if `events` are only a part of it.
    """
    events = list(events)
    history, trainee = as_of or History.of(events), Person("", "trainee")
    for event in events:
        about = event.id if isinstance(event, Flag | AlertRetracted) else getattr(event, "alert", "")
        if isinstance(event, ScoredTurn):
            yield msgspec.structs.replace(
                event, signals=needed_signals(event)
            )  # the rest hold risk and ratings
        elif isinstance(event, Missed) and event.label in HELD_KINDS:
            continue  # the supervisor shares a note about it when they choose
        elif shown(trainee, event) and not (about and _is_hidden(history, about)):
            yield event


def _is_hidden(history: History, alert: str) -> bool:
    flag, verdict = history.flags.get(alert), history.desk.verdict(alert)
    if not flag or (verdict and verdict.verdict == "dismissed"):
        return True
    held = flag.kind in HELD_KINDS or (verdict is not None and verdict.label in HELD_KINDS)
    return held and alert not in history.desk.released
