"""A backup is a run of parts and their SHA-256, in an SQLite file: so SQLCipher encrypts it as it does the archive.

The parts are logs and not tables, so a backup suits any engine, and outlives a change of schema.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import Struct

from detectors.events import Particulars
from live.archive.database import FORMAT, StoreError, newer
from live.archive.durable import put_in_place
from live.archive.engines import cipher
from live.archive.erasing.ledger import Entry
from live.protocol import Frame, Person

APPLICATION = int.from_bytes(b"RWbk")  # SQLite's `application_id`


class Heading(Struct, tag="heading"):
    made: float
    sessions: int


class Session(Struct, tag="session"):
    """Whole, or as its measures, or as a tombstone."""

    id: str
    room: str
    started: float
    ended: float | None
    opener: str
    checkpoint: bytes | None
    expired: float | None
    deleted: float | None
    complete: bool
    particulars: Particulars
    clients: list[str]  # the fingerprint of each code that it was ever filed under
    log: list[str]


class Sound(Struct, tag="sound"):
    """Of the session before it."""

    frames: list[Frame]


class Member(Struct, tag="member"):
    person: Person
    tokens: list[tuple[str, float | None]]  # digest and expiry


class Audited(Struct, tag="audited"):
    rows: list[tuple[float, str, str, str]]


class Ledgered(Struct, tag="ledgered"):
    entries: list[Entry]


Part = Heading | Session | Sound | Member | Audited | Ledgered

_PART = msgspec.msgpack.Decoder(Part)
_EMPTY = (
    "PRAGMA journal_mode = OFF",
    "BEGIN",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE parts (body BLOB NOT NULL)",
    "CREATE TABLE seal (sha256 BLOB NOT NULL)",
)


def write_parts(path: Path, key: str, parts: Iterable[Part]) -> None:
    """The file appears only once it is whole."""
    partial, seal = Path(f"{path}.partial"), hashlib.sha256()
    partial.unlink(missing_ok=True)
    partial.touch(0o600, exist_ok=False)
    try:
        with closing(cipher.connect(partial, key)) as db:
            for statement in _EMPTY:
                db.execute(statement)
            for body in map(msgspec.msgpack.encode, parts):
                seal.update(body)
                db.execute("INSERT INTO parts VALUES (?)", (body,))
            db.execute("INSERT INTO seal VALUES (?)", (seal.digest(),))
            db.execute("COMMIT")
        put_in_place(partial, path)
    except cipher.library(bool(key)).Error as error:
        raise StoreError(f"{path}: {error}") from None
    finally:
        partial.unlink(missing_ok=True)


def read_parts(path: Path, key: str) -> Iterator[Part]:
    """Damage may show only after the last part, so read it all before acting on any."""
    if plain := cipher.is_plain(path):
        key = ""
    elif not key:
        raise StoreError(
            f"{path}: not a backup, or an encrypted one, which needs its key in the key_file setting"
        )
    seal, opened = hashlib.sha256(), plain
    try:
        with closing(cipher.connect(path, key, "ro&immutable=1")) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
                raise StoreError(f"{path}: not a file that `rupturewatch backup` wrote")
            opened = True
            if (format := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise newer(path, format)
            for (body,) in db.execute("SELECT body FROM parts ORDER BY rowid"):
                seal.update(body)
                yield _PART.decode(body)
            if db.execute("SELECT sha256 FROM seal").fetchall() == [(seal.digest(),)]:
                return
    # SQLCipher reports a page that fails its check as MemoryError.
    except (cipher.library(bool(key)).Error, msgspec.DecodeError, ValueError, TypeError, MemoryError):
        pass
    cause = "this backup is damaged" if opened else "not a backup, or damaged, or encrypted with another key"
    raise StoreError(f"{path}: {cause}")
