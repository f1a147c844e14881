"""A session's own events, one a line, as `export`, `events` and `analyze` write them."""

import msgspec

from detectors.events import Event, ScoredTurn, SessionEnded, SessionStarted, numbered, parse
from detectors.events.remarks import CueRead
from detectors.history import History

from .cues import Notices
from .records import Line, Transcript, TranscriptError
from .roles import overridden


def is_event(record: object) -> bool:
    return isinstance(record, dict) and record.keys() >= {"type", "session", "seq"}


def read_events(records: list[tuple[str, object]], notices: Notices) -> list[list[Event]]:
    """Each session's log, ended, and numbered without gaps. Sessions may be interleaved."""
    logs: list[list[Event]] = []
    latest: dict[str, tuple[list[Event], History]] = {}
    for where, record in records:
        if (event := _parsed(record, where)) is None:
            notices.add("Left out an event that this version does not know", where)
            continue
        if isinstance(event, SessionStarted):
            logs.append([])
            latest[event.session] = logs[-1], History()
        if event.session not in latest:
            raise TranscriptError(f"{where}: the start of this session is missing; export it again")
        log, history = latest[event.session]
        if isinstance(event, ScoredTurn) and not 0 <= event.turn <= len(history.turns):
            raise TranscriptError(f"{where}: a turn before this one is missing; export the session again")
        log.append(event)
        history.apply(event)
    if not logs:
        raise TranscriptError("these events hold no session; export it again")
    return [_completed(log, notices) for log in logs]


def as_transcripts(
    logs: list[list[Event]], notices: Notices, therapist: str | None, client: str | None
) -> list[Transcript]:
    """The turns as they last stood: with corrected words, and the final roles."""
    transcripts: list[Transcript] = []
    for log in logs:
        history = History.of(log)
        roles = overridden({turn.speaker: turn.role for turn in history.turns}, therapist, client)
        lines = tuple(Line(t.speaker, roles[t.speaker], t.text, t.start, t.end) for t in history.turns)
        told = () if transcripts else notices.sentences()
        transcripts.append(Transcript(log[0].session, lines, told, history.particulars.client))
    return transcripts


def _parsed(record: object, where: str) -> Event | None:
    if isinstance(record, dict) and is_event(record) and isinstance(record["type"], str):
        try:
            return parse(record)
        except msgspec.ValidationError:  # its message may quote the session
            pass
    raise TranscriptError(f"{where} is not a whole event; export the session again")


def _completed(log: list[Event], notices: Notices) -> list[Event]:
    started = log[0]
    assert isinstance(started, SessionStarted)
    places = {event.seq: place for place, event in enumerate(log, 1)}
    log = [msgspec.structs.replace(e, cue=places.get(e.cue, 0)) if isinstance(e, CueRead) else e for e in log]
    if not any(isinstance(event, SessionEnded) for event in log):
        notices.add("The file stops before the session's end", started.session)
        log.append(SessionEnded(room=started.room, complete=False))
    return list(numbered(log, started.session))
