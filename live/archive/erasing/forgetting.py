"""Erases everything about one client."""

import time

from live.access import OWNER
from live.archive.copies import without_codes
from live.archive.erasing.ledger import Erased, Forgotten
from live.archive.names import fingerprint
from live.archive.store import Store


def sessions_of(store: Store, client: str) -> dict[str, bool]:
    """Each session that was ever filed under this code, the oldest first, and whether anything is left of it."""
    return {id: not deleted for id, _, deleted in _filed(store, client)}


def forget(store: Store, client: str) -> None:
    code, now, sessions = fingerprint(client), time.time(), _filed(store, client)
    left = [Erased(id, started, now) for id, started, deleted in sessions if not deleted]
    store.audit_each(OWNER.name, "forgot the client", [entry.session for entry in left] or [""])
    written = store.database.rows(
        "SELECT DISTINCT did FROM audit WHERE did LIKE '% to %' OR did LIKE '% at %'"
    )
    renamed = [(hidden, did) for (did,) in written if (hidden := without_codes(did, [code])) != did]
    with store.database.writing() as db:
        db.each("UPDATE audit SET did = ? WHERE did = ?", renamed)
        # Even if no session is left to erase, the write-ahead log holds those files' old names.
        db.rows("INSERT INTO erasing VALUES ('.', ?)", now)
    store.erasure.erase([Forgotten(code, now), *left])


def _filed(store: Store, client: str) -> list[tuple[str, float, float | None]]:
    query = (
        "SELECT id, started, deleted FROM clients JOIN sessions ON id = session"
        " WHERE fingerprint = ? ORDER BY started"
    )
    return store.database.rows(query, fingerprint(client))
