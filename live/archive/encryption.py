"""Makes a key, and turns a plain SQLite archive into an encrypted one. A crash at any point loses nothing."""

import os
import secrets
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from live.archive.database import FORMAT, StoreError, newer
from live.archive.durable import put_in_place, sync_folder
from live.archive.engines import cipher

BLOCK = 2**20  # bytes overwritten at a time
IN_USE = "the archive is in use; stop the service and close any review, then encrypt it"


def make_key(path: Path) -> None:
    with open(path, "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secrets.token_hex(cipher.KEY_BYTES) + "\n")
        file.flush()
        os.fsync(file.fileno())
    sync_folder(path.parent)


def encrypt(path: Path, key: str, before_replacing: Callable[[], object]) -> None:
    """Until the one rename the plain archive stands, and running this again starts afresh."""
    path, library = path.resolve(), cipher.library(encrypted=True)
    partial = Path(f"{path}.partial")
    try:
        with path.open("rb+") as plain, closing(cipher.connect(path, "", through=library)) as db:
            _take_alone(db, path)
            try:
                _export(db, partial, key)
                before_replacing()
                put_in_place(partial, path)
            finally:
                partial.unlink(missing_ok=True)
            if not (left := os.fstat(plain.fileno())).st_nlink:  # a hard link would be somebody's own copy
                for _ in range(0, left.st_size, BLOCK):
                    plain.write(bytes(BLOCK))
                plain.flush()
                os.fsync(plain.fileno())
    except library.Error as error:
        raise StoreError(f"{path}: {IN_USE if 'locked' in str(error) else error}") from None


def _take_alone(db: Any, path: Path) -> None:
    """Leaving WAL mode fails if anything else has the file open. It also folds the log in, and removes it."""
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise newer(path, found)
    db.execute("PRAGMA busy_timeout = 1000")
    db.execute("PRAGMA journal_mode = MEMORY").fetchall()
    db.execute("PRAGMA main.locking_mode = EXCLUSIVE").fetchall()
    db.executescript("BEGIN EXCLUSIVE; COMMIT")


def _export(db: Any, partial: Path, key: str) -> None:
    partial.unlink(missing_ok=True)
    partial.touch(0o600)
    db.execute("ATTACH DATABASE ? AS encrypted KEY ?", (str(partial), cipher.raw(key)))
    db.execute("PRAGMA encrypted.journal_mode = OFF").fetchall()
    db.execute("SELECT sqlcipher_export('encrypted')").fetchall()
    db.execute(f"PRAGMA encrypted.user_version = {db.execute('PRAGMA user_version').fetchone()[0]}")
    db.execute("DETACH DATABASE encrypted")
    with closing(cipher.connect(partial, key)) as copy:
        if copy.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise StoreError(
                f"{partial}: the encrypted copy failed its check, so the archive was left as it is"
            )
