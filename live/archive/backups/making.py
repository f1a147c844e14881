"""Copies the archive a session at a time, holding no lock: rooms go on writing, and sessions can still be erased."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from detectors.events import Particulars
from live.access import OWNER
from live.archive import copies
from live.archive.backups.file import Audited, Heading, Ledgered, Member, Part, Session, Sound, write_parts
from live.archive.database import ROWS_AT_ONCE
from live.archive.store import Store
from live.protocol import Frame


def back_up(store: Store, path: Path, key: str, on_session: Callable[[], object]) -> None:
    write_parts(path, key, _parts(store, path, on_session))


def _parts(store: Store, path: Path, on_session: Callable[[], object]) -> Iterator[Part]:
    rows = store.database.rows
    ids = [id for (id,) in rows("SELECT id FROM sessions ORDER BY started")]
    store.audit(OWNER.name, copies.backed_up(path))  # first: even half a backup holds words
    yield Heading(time.time(), len(ids))
    for id in ids:
        yield (session := _session(store, id))
        yield from _sound(store, id)
        if not session.deleted:
            on_session()
    for person in store.roll.everybody():
        yield Member(person, rows("SELECT digest, expires FROM tokens WHERE person = ?", person.name))
    last = 0
    audit = "SELECT rowid, at, who, did, session FROM audit WHERE rowid > ? ORDER BY rowid LIMIT ?"
    while page := rows(audit, last, ROWS_AT_ONCE):
        last = page[-1][0]
        yield Audited([row[1:] for row in page])
    yield Ledgered(store.erasure.ledger.entries())  # last, to cover what was erased in the meantime


def _session(store: Store, id: str) -> Session:
    # One statement gives the checkpoint and the last event before it. The log is append-only, so it can follow.
    ((room, started, ended, opener, checkpoint, expired, deleted, complete, particulars, last),) = (
        store.database.rows(
            "SELECT room, started, ended, opener, checkpoint, expired, deleted, complete, particulars,"
            " (SELECT MAX(seq) FROM events WHERE session = id) FROM sessions WHERE id = ?",
            id,
        )
    )
    clients = [
        code for (code,) in store.database.rows("SELECT fingerprint FROM clients WHERE session = ?", id)
    ]
    whose = msgspec.json.decode(particulars, type=Particulars)
    log = store.events(id, most=last or -1)
    return Session(
        id, room, started, ended, opener, checkpoint, expired, deleted, bool(complete), whose, clients, log
    )


def _sound(store: Store, id: str) -> Iterator[Sound]:
    query = (
        "SELECT source, start, pcm FROM audio WHERE session = ? AND (start, source) > (?, ?)"
        " ORDER BY start, source LIMIT ?"
    )
    after = (-1, 0)
    while frames := [Frame(*row) for row in store.database.rows(query, id, *after, ROWS_AT_ONCE)]:
        after = (frames[-1].offset, frames[-1].source)
        yield Sound(frames)
