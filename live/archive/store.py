"""The archive: each session's append-only log, and what is kept beside it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from detectors.events import (
    Alert,
    Escalated,
    Event,
    Particulars,
    Remark,
    SessionEnded,
    SessionStarted,
    numbered,
    parse,
)
from detectors.events.remarks import HELP, Acknowledged, Reassigned
from detectors.history import History
from live.access import OWNER
from live.archive.database import Database, StoreError
from live.archive.people import Roll
from live.home import Home
from live.protocol import Frame, Listing, Person, Refused

PAGE = 500  # events read at a time
LONGEST_FRAME = 2**19  # samples, by the limit on a message

_R = TypeVar("_R", bound=Remark)
_LISTED = (
    "SELECT id, room, started, ended, particulars, opener, escalated FROM sessions WHERE deleted IS NULL"
)
_CURRENT = "(ended IS NULL OR touched >= ?1 OR id IN (SELECT session FROM ringing))"
_PARTICULARS = msgspec.json.Decoder(Particulars)


class Progress(msgspec.Struct, frozen=True):
    ended: bool
    complete: bool
    checkpoint: bytes | None  # what the pipeline needs to carry on; gone once the session ends


class Store:
    def __init__(self, home: Home) -> None:
        self._database = Database(home.database)
        self._rows = self._database.rows
        self.roll = Roll(self._database)

    def close(self) -> None:
        self._database.close()

    def append(
        self,
        session: str,
        events: Sequence[Event],
        checkpoint: bytes | None = None,
        audio: Iterable[Frame] = (),
        opener: str = OWNER.name,
    ) -> int:
        """All of it commits together, or none. Returns the last `seq`."""
        with self._database.writing() as db:
            last = db.execute("SELECT MAX(seq) FROM events WHERE session = ?", (session,)).fetchone()[0] or 0
            if not last and not (events and isinstance(events[0], SessionStarted)):
                raise Refused("unknown_session", f"session {session} was erased")
            for event in numbered(events, session, after=last):
                _index(db, event, opener)
                body = msgspec.json.encode(event).decode()
                db.execute(
                    "INSERT INTO events (session, seq, body) VALUES (?, ?, ?)", (session, event.seq, body)
                )
            db.executemany(
                "INSERT OR IGNORE INTO audio VALUES (?, ?, ?, ?)",
                [(session, frame.offset, frame.source, frame.pcm) for frame in audio],
            )
            db.execute(
                "UPDATE sessions SET touched = ?, checkpoint = IIF(ended, NULL, COALESCE(?, checkpoint)) WHERE id = ?",
                (time.time(), checkpoint, session),
            )
        return int(last) + len(events)

    def remark(self, session: str, remark: Remark, by: str) -> None:
        raised = "SELECT 1 FROM events WHERE session = ? AND json_extract(body, '$.id') = ? LIMIT 1"
        if (alert := getattr(remark, "alert", HELP)) != HELP and not self._rows(raised, session, alert):
            raise Refused("bad_message", "this session has no such alert")
        if isinstance(remark, Reassigned):
            remark = msgspec.structs.replace(remark, particulars=self.roll.completed(remark.particulars))
        self.append(session, [signed(remark, by)])
        if isinstance(remark, Reassigned):  # which may have erased audio
            self._database.empty_log()

    def progress(self, session: str) -> Progress | None:
        """None only if the id has never been used."""
        rows = self._rows("SELECT ended, complete, checkpoint FROM sessions WHERE id = ?", session)
        return next((Progress(bool(ended), bool(complete), saved) for ended, complete, saved in rows), None)

    def existing(self, session: str) -> Listing:
        for listing in self._listings("AND id = ?", session):
            return listing
        why = (
            "was erased"
            if self.progress(session)
            else "does not exist; `rupturewatch sessions` lists those that do"
        )
        raise Refused("unknown_session", f"session {session} {why}")

    def listings(self) -> list[Listing]:
        """The oldest first."""
        return self._listings("ORDER BY started")

    def newest(self, before: float, most: int, of: Person | None = None) -> list[Listing]:
        """`of` leaves out most that are not theirs. It only saves time: `access.may` decides."""
        theirs, names = "", []
        if of and of.role == "trainee":
            theirs, names = "AND json_extract(particulars, '$.trainee') = ?", [of.name]
        return self._listings(f"{theirs} AND started < ? ORDER BY started DESC LIMIT ?", *names, before, most)

    def unfinished(self) -> list[Listing]:
        return self._listings("AND ended IS NULL")

    def events(self, session: str, after: int = 0, most: int = -1) -> list[str]:
        query = "SELECT body FROM events WHERE session = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [body for (body,) in self._rows(query, session, after, most)]

    def log(self, session: str) -> list[Event]:
        return list(parsed(self.events(session)))

    def history(self, session: str) -> History:
        return History.of(self.log(session))

    def feed(self, after: int, open_at: float) -> list[tuple[int, str]]:
        """The next events, with their positions, of the sessions that were current at `open_at` or since."""
        query = (
            "SELECT position, body FROM events CROSS JOIN sessions ON id = session"
            f" WHERE position > ?2 AND {_CURRENT} ORDER BY position LIMIT ?3"
        )
        return self._rows(query, open_at, after, PAGE)

    def feed_start(self, open_at: float | None) -> int:
        """The position just before those sessions, or else the last one."""
        query = (
            "SELECT COALESCE((SELECT MIN(position) - 1 FROM sessions CROSS JOIN events ON id = session AND seq = 1"
            f" WHERE ?1 IS NOT NULL AND {_CURRENT}), (SELECT MAX(position) FROM events), 0)"
        )
        return int(self._rows(query, open_at)[0][0])

    def ringing_since(self, time: float) -> list[tuple[str, str]]:
        """Session and id of each risk alert from before then that is neither acknowledged nor escalated."""
        return self._rows("SELECT session, alert FROM ringing WHERE since <= ?", time)

    def audio(self, session: str, start: int, end: int) -> list[Frame]:
        query = "SELECT source, start, pcm FROM audio WHERE session = ? AND start > ? AND start < ? ORDER BY start"
        frames = (Frame(*row) for row in self._rows(query, session, start - LONGEST_FRAME, end))
        return [frame for frame in frames if frame.end > start]

    def delete(self, session: str) -> None:
        """Leaves a tombstone with no text."""
        with self._database.writing() as db:
            for table in ("events", "audio", "ringing"):
                db.execute(f"DELETE FROM {table} WHERE session = ?", (session,))
            db.execute(
                "UPDATE sessions SET room = '', particulars = '{}', deleted = ? WHERE id = ?",
                (time.time(), session),
            )
        self._database.empty_log()

    def audit(self, who: str, did: str, session: str = "") -> None:
        self._rows("INSERT INTO audit VALUES (?, ?, ?, ?)", time.time(), who, did, session)

    def audited(self) -> list[tuple[float, str, str, str]]:
        return self._rows("SELECT at, who, did, session FROM audit ORDER BY rowid")

    def _listings(self, condition: str, *values: object) -> list[Listing]:
        return [
            Listing(id, room, started, ended, _PARTICULARS.decode(particulars), opener, bool(escalated))
            for id, room, started, ended, particulars, opener, escalated in self._rows(
                f"{_LISTED} {condition}", *values
            )
        ]


def parsed(bodies: Iterable[str]) -> Iterator[Event]:
    return (event for body in bodies if (event := parse(json.loads(body))))


def signed(remark: _R, by: str) -> _R:
    return msgspec.structs.replace(remark, by=by, at=datetime.now(UTC).isoformat(timespec="seconds"))


def _index(db: sqlite3.Connection, event: Event, opener: str) -> None:
    """Keeps the tables beside the log in step with it."""
    now, id = time.time(), event.session
    if isinstance(event, SessionStarted):
        db.execute(
            "INSERT INTO sessions (id, room, started, opener) VALUES (?, ?, ?, ?)",
            (id, event.room, now, opener),
        )
    match event:
        case SessionStarted() | Reassigned():
            particulars = msgspec.json.encode(event.particulars).decode()
            db.execute("UPDATE sessions SET particulars = ? WHERE id = ?", (particulars, id))
            if "audio" not in event.particulars.consent_to:
                db.execute("DELETE FROM audio WHERE session = ?", (id,))
        case SessionEnded():
            db.execute("UPDATE sessions SET ended = ?, complete = ? WHERE id = ?", (now, event.complete, id))
        case Alert(kind="risk"):
            db.execute("INSERT OR IGNORE INTO ringing VALUES (?, ?, ?)", (id, event.id, now))
        case Escalated():
            db.execute("UPDATE ringing SET since = NULL WHERE session = ? AND alert = ?", (id, event.alert))
            db.execute("UPDATE sessions SET escalated = 1 WHERE id = ?", (id,))
        case Acknowledged():
            db.execute("DELETE FROM ringing WHERE session = ? AND alert = ?", (id, event.alert))


@contextmanager
def opened(home: Home, create: bool = False) -> Iterator[Store]:
    if create:
        home.create()
    elif not home.database.exists():
        raise StoreError(f"no sessions are stored in {home.folder}")
    with closing(Store(home)) as store:
        yield store
