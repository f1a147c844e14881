"""The archive: each session's append-only log, and what is kept beside it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from detectors.events import Event, Flag, Particulars, Remark, SessionStarted, numbered, parse
from detectors.events.remarks import HELP, Reassigned
from detectors.history import History
from live.access import OWNER
from live.archive import catalogue
from live.archive.database import StoreError, Transaction
from live.archive.engines.choice import open_database
from live.archive.erasing.erasure import Erasure
from live.archive.erasing.ledger import Erased, Ledger
from live.archive.erasing.retention import STANDING, Standing, expires
from live.archive.erasing.revocation import LedgeredRoll
from live.archive.names import folded
from live.archive.people import Roll
from live.home import Home
from live.protocol import Frame, Listing, Person, Refused

PAGE = 500  # events read at a time
LONGEST_FRAME = 2**19  # samples, by the limit on a message

_R = TypeVar("_R", bound=Remark)
_LISTED = f"SELECT id, room, started, particulars, opener, escalated, {STANDING} FROM sessions WHERE deleted IS NULL"
_CURRENT = (
    "SELECT id FROM sessions WHERE ended IS NULL UNION SELECT id FROM sessions WHERE touched >= ?"
    " UNION SELECT session FROM ringing"
)
_NO_LIMIT = 2**62
_PARTICULARS = msgspec.json.Decoder(Particulars)


class Progress(msgspec.Struct, frozen=True):
    ended: bool
    complete: bool
    checkpoint: bytes | None  # what the pipeline needs to carry on; gone once the session ends


class Store:
    def __init__(self, home: Home) -> None:
        self.settings, self.database, ledger = home.settings, open_database(home), Ledger(home)
        self._rows = self.database.rows
        self.roll: Roll = LedgeredRoll(self.database, ledger)
        self.erasure = Erasure(self.database, ledger)
        with suppress(
            StoreError
        ):  # a full disk must not lock everybody out; each round of expiry tries again
            self.erasure.catch_up()

    def close(self) -> None:
        self.database.close()

    def append(
        self,
        session: str,
        events: Sequence[Event],
        checkpoint: bytes | None = None,
        audio: Iterable[Frame] = (),
        opener: str = OWNER.name,
    ) -> int:
        """All of it commits together, or none. Returns the last `seq`."""
        with self.database.writing() as db:
            if events and isinstance(events[0], SessionStarted):
                opening = "INSERT INTO sessions (id, room, started, opener) VALUES (?, ?, ?, ?)"
                db.rows(opening, session, events[0].room, time.time(), opener)
            last, rows = _last_seq(db, session), []
            for event in numbered(events, session, after=last):
                if isinstance(event, SessionStarted) and event.seq > 1:
                    raise StoreError(f"session {session} has already started")
                catalogue.enter(db, event, session)
                rows.append((session, event.seq, catalogue.as_json(event)))
            db.each("INSERT INTO events (session, seq, body) VALUES (?, ?, ?)", rows)
            keep_audio(db, session, list(audio))
            db.rows(
                "UPDATE sessions SET touched = ?,"
                " checkpoint = CASE WHEN ended IS NULL THEN COALESCE(?, checkpoint) END WHERE id = ?",
                *(time.time(), checkpoint, session),
            )
        if any(isinstance(event, Reassigned) for event in events):  # which may take back consent to audio
            self.erasure.finish()
        return last + len(events)

    def remark(self, session: str, remark: Remark, by: str) -> None:
        if (alert := getattr(remark, "alert", HELP)) != HELP and alert not in self._alerts(session):
            raise Refused("bad_message", "this session has no such alert")
        if isinstance(remark, Reassigned):
            particulars = self.roll.completed(remark.particulars, self.existing(session).particulars)
            remark = msgspec.structs.replace(remark, particulars=particulars)
        self.append(session, [signed(remark, by)])

    def delete(self, session: str) -> None:
        """Leaves a tombstone with no text."""
        found = self._rows("SELECT started FROM sessions WHERE id = ?", session)
        self.erasure.erase([Erased(session, started, time.time()) for (started,) in found])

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
        theirs, names = _theirs(of or OWNER)
        return self._listings(f"{theirs} AND started < ? ORDER BY started DESC LIMIT ?", *names, before, most)

    def unfinished(self) -> list[Listing]:
        return sorted(self._listings("AND ended IS NULL"), key=lambda listing: listing.started)

    def events(self, session: str, after: int = 0, most: int = -1) -> list[str]:
        """Of an expired session, its measures."""
        query = (
            "SELECT seq, body FROM events WHERE session = ? AND seq > ?"
            " UNION ALL SELECT seq, body FROM measures WHERE session = ? AND seq > ? ORDER BY seq LIMIT ?"
        )
        return [body for _, body in self._rows(query, *(session, after) * 2, _NO_LIMIT if most < 0 else most)]

    def log(self, session: str) -> list[Event]:
        return list(parsed(self.events(session)))

    def history(self, session: str) -> History:
        return History.of(self.log(session))

    def feed(self, after: int, open_at: float) -> list[tuple[int, str]]:
        """The next events, with their positions, of the sessions that were current at `open_at` or since."""
        query = (
            "SELECT position, body FROM events CROSS JOIN sessions WHERE id = session AND fed = 1 AND position > ?"
            " AND (ended IS NULL OR touched >= ? OR id IN (SELECT session FROM ringing)) ORDER BY position LIMIT ?"
        )
        return self._rows(query, after, open_at, PAGE)

    def feed_start(self, open_at: float | None) -> int:
        """The position just before those sessions, or else the last one."""
        last = "(SELECT MAX(position) FROM events), 0"
        if open_at is None:
            return int(self._rows(f"SELECT COALESCE({last})")[0][0])
        first = "SELECT position FROM events WHERE session = own.id AND seq = 1"
        query = f"SELECT COALESCE((SELECT MIN(({first})) - 1 FROM ({_CURRENT}) AS own), {last})"
        return int(self._rows(query, open_at)[0][0])

    def ringing_since(self, time: float) -> list[tuple[str, str]]:
        """Session and id of each risk alert from before then that is neither acknowledged nor escalated."""
        return self._rows("SELECT session, alert FROM ringing WHERE since <= ?", time)

    def audio(self, session: str, start: int, end: int) -> list[Frame]:
        query = "SELECT source, start, pcm FROM audio WHERE session = ? AND start > ? AND start < ? ORDER BY start"
        frames = (Frame(*row) for row in self._rows(query, session, start - LONGEST_FRAME, end))
        return [frame for frame in frames if frame.end > start]

    def audit(self, who: str, did: str, session: str = "") -> None:
        self.audit_each(who, did, [session])

    def audit_each(self, who: str, did: str, sessions: Iterable[str]) -> None:
        with self.database.writing() as db:
            db.each("INSERT INTO audit VALUES (?, ?, ?, ?)", [(time.time(), who, did, id) for id in sessions])

    def audited(self, session: str | None = None) -> list[tuple[float, str, str, str]]:
        where, values = ("", []) if session is None else ("WHERE session = ?", [session])
        return self._rows(f"SELECT at, who, did, session FROM audit {where} ORDER BY at, rowid", *values)

    def _alerts(self, session: str) -> set[str]:
        query = "SELECT body FROM {} WHERE session = ? AND body LIKE '%\"alert%'"
        rows = (row for table in ("events", "measures") for row in self._rows(query.format(table), session))
        return {event.id for event in parsed(body for (body,) in rows) if isinstance(event, Flag)}

    def _listings(self, condition: str, *values: object) -> list[Listing]:
        now, found = time.time(), []
        for id, room, started, whose, opener, escalated, *rest in self._rows(
            f"{_LISTED} {condition}", *values
        ):
            standing, particulars = Standing(*rest), _PARTICULARS.decode(whose)
            erased_at = expires(standing, self.settings, now)
            found.append(
                Listing(id, room, started, standing.ended, particulars, opener, bool(escalated), erased_at)
            )
        return found


def parsed(bodies: Iterable[str]) -> Iterator[Event]:
    return (event for body in bodies if (event := parse(msgspec.json.decode(body))))


def signed(remark: _R, by: str) -> _R:
    return msgspec.structs.replace(remark, by=by, at=datetime.now(UTC).isoformat(timespec="seconds"))


def keep_audio(db: Transaction, session: str, frames: Sequence[Frame]) -> None:
    """Only with consent as it stands now, since it may have been taken back while these were on their way."""
    found = db.rows("SELECT particulars FROM sessions WHERE id = ?", session) if frames else []
    if found and "audio" in _PARTICULARS.decode(found[0][0]).consent_to:
        rows = [(session, frame.offset, frame.source, frame.pcm) for frame in frames]
        db.each("INSERT INTO audio VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)


def _last_seq(db: Transaction, session: str) -> int:
    last = "SELECT MAX(seq) FROM events WHERE session = id"
    for expired, seq in db.rows(
        f"SELECT expired, ({last}) FROM sessions WHERE id = ? AND deleted IS NULL", session
    ):
        if expired:
            raise Refused("ended", f"session {session} has expired, so nothing can be added to it")
        return int(seq or 0)
    raise Refused("unknown_session", f"session {session} was erased")


def _theirs(person: Person) -> tuple[str, list[str]]:
    match person.role:
        case "trainee":
            return "AND trainee = ?", [folded(person.name)]
        case "supervisor":
            names = [folded(name) for name in ("", person.name, *person.covers)]
            return f"AND (escalated = 1 OR supervisor IN ({', '.join('?' * len(names))}))", names
        case "room" | "program":
            return "AND opener = ?", [person.name]
    return "", []


def has_archive(home: Home) -> bool:
    return bool(home.settings.database) or home.database.exists()


@contextmanager
def opened(home: Home, create: bool = False) -> Iterator[Store]:
    home.refuse_if_paired()
    if create:
        home.create()
    elif not has_archive(home):
        raise StoreError(f"no sessions are stored in {home.folder}")
    with closing(Store(home)) as store:
        yield store
