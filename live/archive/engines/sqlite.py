"""The archive as one SQLite file, encrypted if there is a key.

`secure_delete` zeroes a row where it lies. But a DELETE also moves the rows around it to other pages, and leaves
stale copies of them that nothing zeroes later. So the tables that hold words are only appended to, an erased row is
emptied in place, and empty rows are deleted only where no full one is near.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from live.archive.database import (
    FORMAT,
    ROWS_AT_ONCE,
    TURN_SECONDS,
    WAIT_SECONDS,
    Bulk,
    Database,
    StoreError,
    Transaction,
    newer,
)
from live.archive.engines import cipher, schema
from live.archive.names import fingerprint, folded

MARGIN_ROWS = 1000  # a DELETE moves rows up to two pages away, and a page holds under 300 empty ones
LOG_TRIES = 5  # of a second each, in which nobody can write
LOG_BYTES = 2**24  # what the write-ahead log shrinks to after a large transaction

_SETTINGS = (
    "synchronous = FULL",
    "secure_delete = ON",
    "foreign_keys = OFF",
    f"journal_size_limit = {LOG_BYTES}",
)
_EMPTIED: dict[Bulk, str] = {
    "events": "session = '', seq = -rowid, body = '', fed = 0",
    "audio": "session = '', start = -rowid, pcm = x''",
}


class Sqlite(Database):
    def __init__(self, path: Path, key: str = "") -> None:
        self._path, self._key, library = path, key, cipher.library(bool(key))
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)  # SQLite gives its log files the same mode
        super().__init__(library.Error, "BEGIN IMMEDIATE")

    def erase(self, db: Transaction, table: Bulk, where: str, *values: object) -> None:
        db.rows(f"UPDATE {table} SET {_EMPTIED[table]} WHERE {where}", *values)

    def leave_no_copy(self) -> None:
        with (
            self.writing() as db
        ):  # its rows grow, so they have moved; but it is small enough to write afresh
            db.rows("CREATE TEMP TABLE kept AS SELECT * FROM sessions")
            db.rows("DELETE FROM sessions")
            db.rows("INSERT INTO sessions SELECT * FROM kept")
            db.rows("DROP TABLE kept")
        for table in _EMPTIED:
            self._reclaim(table)
        if not any(self._empty_log() for _ in range(LOG_TRIES)):
            raise StoreError(
                f"{self._path}: erased, but another program that is reading it keeps a copy in the log; "
                "close that program, and run `rupturewatch sessions`"
            )

    def skip_positions(self, db: Transaction, past: int) -> None:
        ((last,),) = db.rows("SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = 'events'")
        db.rows("DELETE FROM sqlite_sequence WHERE name = 'events'")
        db.rows("INSERT INTO sqlite_sequence VALUES ('events', ?)", max(last, past))

    def _prepare(self) -> None:
        with self._connected("PRAGMA user_version") as (db, ((found,),)):
            if found > FORMAT:
                raise newer(self._path, found)
            for file in (self._path, Path(f"{self._path}-wal"), Path(f"{self._path}-shm")):
                with suppress(FileNotFoundError):
                    file.chmod(0o600)  # it may have been copied here
            db.rows("PRAGMA journal_mode = WAL")
        Path(f"{self._path.resolve()}.partial").unlink(missing_ok=True)  # from an `encrypt` that crashed
        if found < FORMAT:
            with self.writing() as db:
                for statement in schema.steps(schema.SQLITE, db.rows("PRAGMA user_version")[0][0]):
                    db.rows(statement)
                db.rows(f"PRAGMA user_version = {FORMAT}")

    def _reclaim(self, table: Bulk) -> None:
        """Frees the pages in the middle of each long run of empty rows, for new sessions to use."""
        query = (
            f"SELECT rowid, (SELECT session = '' FROM {table} WHERE rowid > own.rowid ORDER BY rowid LIMIT 1)"
            f" FROM {table} AS own WHERE session = '' ORDER BY rowid"
        )
        run: list[int] = []
        for row, goes_on in self.rows(query):
            run.append(row)
            if not goes_on:
                middle, run = run[MARGIN_ROWS:-MARGIN_ROWS], []
                for at in range(0, len(middle), ROWS_AT_ONCE):
                    some = middle[at : at + ROWS_AT_ONCE]
                    self.rows(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", some[0], some[-1])
                    time.sleep(TURN_SECONDS)

    def _empty_log(self) -> bool:
        with self._writer, self._connected("PRAGMA busy_timeout = 1000") as (db, _):
            try:
                busy = db.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
            finally:
                db.rows(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
        time.sleep(0.2 * busy)  # another process's checkpoint refuses this one at once
        return not busy

    def _connect(self) -> Any:
        connection = cipher.connect(self._path, self._key)
        try:
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except self._failure:
            connection.close()
            raise
        for function in (folded, fingerprint):  # for the migrations
            connection.create_function(function.__name__, 1, function)
        return connection

    def _explained(self, error: Any) -> StoreError:
        cause = str(error)
        if cause == "file is not a database":
            if not self._key:
                cause += ", or it is encrypted and the key_file setting is missing"
            elif cipher.is_plain(self._path):
                cause = "key_file is set, but this is not encrypted yet; run `rupturewatch encrypt`"
            else:
                cause = "the key in key_file does not open it; it was encrypted with another, or is damaged"
        return StoreError(f"{self._path}: {cause}")
