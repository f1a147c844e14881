"""Where sessions have gone beyond the archive's reach. The audit log is the record, and these are its words."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from live.access import OWNER
from live.archive.names import fingerprint
from live.archive.store import Store

BACKED_UP, RESTORED = "backed up", "restored from a backup"
FETCHED = ("viewed", "played audio")  # with a personal token, which may have written a report or an export

_TO_FILE = re.compile(rf"(?s)(exported .*? to |{BACKED_UP} to |{RESTORED} at )(.*)")
_WORD = re.compile(r"[^\W_]+")


class Copy(NamedTuple):
    at: float
    what: str
    file: str  # empty if it was fetched to another computer


def exported(what: str, path: Path) -> str:
    return f"exported {what} to {path.absolute()}"


def backed_up(path: Path) -> str:
    return f"{BACKED_UP} to {path.absolute()}"


def restored(path: Path) -> str:
    return f"{RESTORED} at {path.absolute()}"


def copies_of(store: Store, sessions: Collection[str]) -> list[Copy]:
    """The oldest first. Of the same thing done again, the last time."""
    found = sorted(copy for session in sessions for copy in _copies(store, session))
    return sorted({(copy.what, copy.file): copy for copy in found}.values())


def without_codes(did: str, fingerprints: Collection[str]) -> str:
    """With a * wherever a file's name holds one of those clients' codes."""
    if not (fingerprints and (found := _TO_FILE.fullmatch(did))):
        return did
    words = list(_WORD.finditer(file := found[2]))
    spans = ((first.start(), last.end()) for n, first in enumerate(words) for last in words[n:])
    for start, end in spans:
        if fingerprint(file[start:end]) in fingerprints:
            return without_codes(f"{found[1]}{file[:start]}*{file[end:]}", fingerprints)
    return did


def _copies(store: Store, session: str) -> Iterator[Copy]:
    for at, who, did, _ in store.audited(session):
        if found := _TO_FILE.fullmatch(did):
            yield Copy(at, found[1].removesuffix(" to "), found[2])
        elif did in FETCHED and who != OWNER.name:
            yield Copy(at, f"fetched by {who}", "")
    # A backup holds what was stored when it was made. One that was restored may have been made at any time.
    backups = (
        "SELECT at, did FROM audit, sessions WHERE session = '' AND id = ? AND at >= started"
        " AND (did LIKE ? OR (did LIKE ? AND at <= COALESCE(deleted, at)))"
    )
    for at, did in store.database.rows(backups, session, f"{RESTORED} at %", f"{BACKED_UP} to %"):
        if found := _TO_FILE.fullmatch(did):
            yield Copy(at, "a backup", found[2])
