"""Adds what a backup has and the archive lacks. Nothing is replaced, so it is safe to run live, and to run again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from detectors.events import Particulars
from live.access import OWNER
from live.archive import catalogue, copies
from live.archive.backups.file import Audited, Heading, Ledgered, Member, Session, Sound, read_parts
from live.archive.database import TURN_SECONDS, Transaction
from live.archive.erasing.erasure import last_words, leave_remains, measured
from live.archive.erasing.ledger import Entry, Erased, Forgotten, Removed, Revoked
from live.archive.names import fingerprint
from live.archive.store import Store, keep_audio, parsed


@dataclass
class Restored:
    made: float
    sessions: int = 0  # brought back, or made up to the backup's length
    measures: int = 0  # expired sessions, whose measures were brought back
    present: int = 0
    erased: int = 0  # since the backup, so not brought back
    differing: list[str] = field(default_factory=list)  # the archive's log has gone another way, and stands
    people: int = 0


@dataclass(frozen=True)
class Checked:
    path: Path
    key: str = field(repr=False)
    heading: Heading
    ledger: list[Entry]


def check(path: Path, key: str, on_session: Callable[[], object]) -> Checked:
    """Raises unless all of the backup is sound."""
    heading, ledger = Heading(0, 0), []
    for part in read_parts(path, key):
        match part:
            case Heading():
                heading = part
            case Session():
                on_session()
            case Ledgered():
                ledger = part.entries
    return Checked(path, key, heading, ledger)


def restore(store: Store, backup: Checked, on_session: Callable[[], object]) -> Restored:
    known = set(store.erasure.ledger.entries())
    store.erasure.erase([entry for entry in backup.ledger if entry not in known])
    merge, hearing = _Merge(store, Restored(backup.heading.made)), None
    store.audit(OWNER.name, copies.restored(backup.path))
    with store.database.writing() as db:
        # A watcher's cursor may come from a database that was lost. None has stored an event a millisecond since 1970.
        store.database.skip_positions(db, int(time.time() * 1000))
    for part in read_parts(backup.path, backup.key):
        match part:
            case Session():
                hearing = part.id if merge.session(part) else None
                on_session()
            case Sound() if hearing:
                with store.database.writing() as db:
                    keep_audio(db, hearing, part.frames)
            case Member():
                merge.member(part)
            case Audited():
                merge.audit(part)
        time.sleep(TURN_SECONDS)
    store.erasure.erase([])  # anything that was erased while this ran
    return merge.tally


class _Merge:
    def __init__(self, store: Store, tally: Restored) -> None:
        self._store, self.tally = store, tally
        entries = sorted(store.erasure.ledger.entries(), key=lambda entry: getattr(entry, "at", 0))
        self._erased = last_words(entries)
        self._forgotten = {one.client: one.at for one in entries if isinstance(one, Forgotten)}
        self._removed = {one.person: one.at for one in entries if isinstance(one, Removed)}
        self._revoked = {one.token for one in entries if isinstance(one, Revoked)}
        ((self._last_audited,),) = store.database.rows("SELECT MAX(rowid) FROM audit")

    def session(self, kept: Session) -> bool:
        """Whether the archive now has this session whole, so that its audio belongs there too."""
        fate, tally = self._fate(kept), self.tally
        with self._store.database.writing() as db:
            found = db.rows("SELECT started, COALESCE(deleted, expired) FROM sessions WHERE id = ?", kept.id)
            if not found:
                _open(db, kept)
            elif found[0][0] != kept.started:
                tally.differing += [kept.id] * (not kept.deleted)
                return False
            elif found[0][1] or fate:
                tally.erased += not (kept.deleted or kept.expired)
                return False
            if fate:
                self._remains(db, kept, fate)
                return False
            own = db.rows("SELECT body FROM events WHERE session = ? ORDER BY seq", kept.id)
            if any(body != theirs for (body,), theirs in zip(own, kept.log, strict=False)):
                tally.differing.append(kept.id)
                return False
            if len(own) >= len(kept.log):
                tally.present += 1
            else:
                _extend(db, kept, len(own))
                tally.sessions += 1
        return True

    def member(self, kept: Member) -> None:
        """Whoever is on the roll stays as they are now, with no token from before."""
        name = kept.person.name
        if self._removed.get(fingerprint(name), 0) > self.tally.made:
            return
        with self._store.database.writing() as db:
            if not db.rows("SELECT 1 FROM people WHERE name = ?", name):
                db.rows("INSERT INTO people VALUES (?, ?)", name, catalogue.as_json(kept.person))
                tokens = [
                    (digest, name, until) for digest, until in kept.tokens if digest not in self._revoked
                ]
                db.each("INSERT INTO tokens VALUES (?, ?, ?) ON CONFLICT DO NOTHING", tokens)
                self.tally.people += 1

    def audit(self, kept: Audited) -> None:
        hidden = {did: copies.without_codes(did, self._forgotten) for did in {row[2] for row in kept.rows}}
        had = "SELECT 1 FROM audit WHERE session = ? AND at = ? AND who = ? AND rowid <= ?"
        with self._store.database.writing() as db:
            new = [
                (at, who, hidden[did], session)
                for at, who, did, session in kept.rows
                if not db.rows(had, session, at, who, self._last_audited)
            ]
            db.each("INSERT INTO audit VALUES (?, ?, ?, ?)", new)

    def _fate(self, kept: Session) -> Erased | None:
        forgotten = max((self._forgotten.get(client, 0) for client in kept.clients), default=0)
        entry = self._erased.get((kept.id, kept.started))
        if kept.deleted or forgotten >= kept.started:
            return Erased(kept.id, kept.started, kept.deleted or forgotten)
        return entry or (Erased(kept.id, kept.started, kept.expired, measures=True) if kept.expired else None)

    def _remains(self, db: Transaction, kept: Session, fate: Erased) -> None:
        if fate.measures:
            leave_remains(
                db, fate, kept.particulars, kept.log if kept.expired else measured(kept.id, kept.log)
            )
            self.tally.measures += 1
        else:
            leave_remains(db, fate, Particulars(), [])
            self.tally.erased += not kept.deleted


def _open(db: Transaction, kept: Session) -> None:
    db.rows(
        "INSERT INTO sessions (id, room, started, ended, complete, opener) VALUES (?, '', ?, ?, ?, ?)",
        *(kept.id, kept.started, kept.ended, +kept.complete, kept.opener),
    )
    db.each("INSERT INTO clients VALUES (?, ?)", [(kept.id, client) for client in kept.clients])


def _extend(db: Transaction, kept: Session, after: int) -> None:
    for event in parsed(kept.log[after:]):
        catalogue.enter(db, event, kept.id)
    # The past is not news, so watchers of every room get only what still needs them.
    fed = not kept.ended or bool(db.rows("SELECT 1 FROM ringing WHERE session = ?", kept.id))
    rows = [(kept.id, seq, body, +fed) for seq, body in enumerate(kept.log[after:], after + 1)]
    db.each("INSERT INTO events (session, seq, body, fed) VALUES (?, ?, ?, ?)", rows)
    db.rows(
        "UPDATE sessions SET room = ?, ended = ?, touched = ?, checkpoint = ? WHERE id = ?",
        *(kept.room, kept.ended, kept.ended or time.time(), kept.checkpoint, kept.id),
    )
