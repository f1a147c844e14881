"""Erasing is writing it in the ledger, and then making the database agree. So a crash only delays it."""

import json
import time
from collections.abc import Iterable, Sequence

import msgspec

from detectors.events import Particulars, numbered, parse
from live.archive import catalogue
from live.archive.database import Database, Transaction
from live.archive.erasing.ledger import Entry, Erased, Ledger, Revoked
from live.archive.erasing.measures import ROOM, measures, whose_measures


class Erasure:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database, self.ledger = database, ledger

    def erase(self, entries: Sequence[Entry]) -> None:
        self.ledger.add(entries)
        self._follow_ledger()
        self.finish()

    def catch_up(self) -> None:
        """With an erasure that was cut short, or that an older copy of the database knows nothing of."""
        if self._database.rows("SELECT ledger_bytes FROM upkeep")[0][0] != self.ledger.size():
            self._follow_ledger()
        self.finish()

    def finish(self) -> None:
        """The slow part, in short steps: the audio, and the copies that the engine has made."""
        if begun := self._database.rows("SELECT session, at FROM erasing"):
            for session, _ in begun:
                self._database.erase_audio(session)
            self._database.leave_no_copy()
            with self._database.writing() as db:
                db.each("DELETE FROM erasing WHERE session = ? AND at = ?", begun)

    def _follow_ledger(self) -> None:
        size, entries = self.ledger.size(), self.ledger.entries()
        erased = last_words(entries)
        stored = self._database.rows("SELECT id, started, expired FROM sessions WHERE deleted IS NULL")
        for id, started, expired in stored:
            if (entry := erased.get((id, started))) and not (entry.measures and expired):
                with self._database.writing() as db:
                    self._erase(db, entry)
        with self._database.writing() as db:
            revoked = {(entry.token,) for entry in entries if isinstance(entry, Revoked)}
            db.each(
                "DELETE FROM tokens WHERE digest = ?", [*revoked & {*db.rows("SELECT digest FROM tokens")}]
            )
            db.rows("UPDATE upkeep SET ledger_bytes = ?", size)

    def _erase(self, db: Transaction, entry: Erased) -> None:
        id = entry.session
        ((particulars, expired, deleted),) = db.rows(
            "SELECT particulars, expired, deleted FROM sessions WHERE id = ?", id
        )
        if deleted or (entry.measures and expired):  # another process came first
            return
        log = db.rows("SELECT body FROM events WHERE session = ? ORDER BY seq", id) if entry.measures else []
        self._database.erase(db, "events", "session = ?", id)
        for table in ("measures", "ringing", "unreviewed"):
            db.rows(f"DELETE FROM {table} WHERE session = ?", id)
        db.rows("INSERT INTO erasing VALUES (?, ?)", id, time.time())
        whose = msgspec.json.decode(particulars, type=Particulars)
        leave_remains(db, entry, whose, measured(id, (body for (body,) in log)) if log else [])


def last_words(entries: Iterable[Entry]) -> dict[tuple[str, float], Erased]:
    """By id and start. Where a session has been erased twice, the one that left less."""
    erased = sorted((one for one in entries if isinstance(one, Erased)), key=lambda one: not one.measures)
    return {(one.session, one.started): one for one in erased}


def measured(id: str, log: Iterable[str]) -> list[str]:
    events = [event for body in log if (event := parse(json.loads(body)))]
    return [catalogue.as_json(event) for event in numbered(measures(events), id)]


def leave_remains(db: Transaction, entry: Erased, whose: Particulars, kept: Sequence[str]) -> None:
    """Its measures, or else a tombstone: the id and the times."""
    id, state = entry.session, "expired" if entry.measures else "deleted"
    db.each("INSERT INTO measures VALUES (?, ?, ?)", [(id, seq, body) for seq, body in enumerate(kept, 1)])
    db.rows(
        f"UPDATE sessions SET {state} = ?, room = ?, ended = COALESCE(ended, ?), checkpoint = NULL, warned = NULL,"
        " escalated = 0 WHERE id = ?",
        *(entry.at, ROOM if entry.measures else "", entry.at, id),
    )
    catalogue.file_under(db, whose_measures(whose) if entry.measures else Particulars(), id)
