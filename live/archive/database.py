"""The SQLite file: its schema, its migrations and its transactions. docs/storage.md gives the format."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from detectors.problems import Problem

# The statements that make each format from the one before.
MIGRATIONS = (
    (
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, room TEXT NOT NULL, started REAL NOT NULL, ended REAL,"
        " complete INTEGER, deleted REAL, checkpoint BLOB)",
        "CREATE TABLE events (position INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL REFERENCES sessions,"
        " seq INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (session, seq))",
    ),
    (
        "ALTER TABLE sessions ADD particulars TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE sessions ADD opener TEXT NOT NULL DEFAULT 'owner'",
        "ALTER TABLE sessions ADD escalated INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD touched REAL NOT NULL DEFAULT 0",
        "UPDATE sessions SET touched = COALESCE(ended, started)",
        "CREATE INDEX sessions_by_start ON sessions (started)",
        "CREATE TABLE ringing (session TEXT NOT NULL, alert TEXT NOT NULL, since REAL, PRIMARY KEY (session, alert))",
        "CREATE TABLE audio (session TEXT NOT NULL, start INTEGER NOT NULL, source INTEGER NOT NULL,"
        " pcm BLOB NOT NULL, UNIQUE (session, start, source))",
        "CREATE TABLE people (name TEXT PRIMARY KEY COLLATE NOCASE, body TEXT NOT NULL)",
        "CREATE TABLE tokens (digest TEXT PRIMARY KEY, person TEXT NOT NULL COLLATE NOCASE, expires REAL)",
        "CREATE TABLE audit (at REAL NOT NULL, who TEXT NOT NULL, did TEXT NOT NULL, session TEXT NOT NULL)",
    ),
)
FORMAT = len(MIGRATIONS)


class StoreError(Problem):
    pass


class Database:
    """Safe to share between threads, and between processes."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        path.touch(0o600)  # SQLite gives its log files the same mode
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        if (found := self.rows("PRAGMA user_version")[0][0]) > FORMAT:
            raise StoreError(f"{path}: written by a newer Rupturewatch (format {found}); upgrade to open it")
        for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            self.rows(f"PRAGMA {setting}")
        if found < FORMAT:
            self._migrate()

    def close(self) -> None:
        with self._using() as db:
            db.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._using() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._using() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def empty_log(self) -> None:
        """After a deletion, so that the write-ahead log keeps no copy."""
        if self.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise StoreError(f"{self._path}: deleted, but another program is keeping a copy in the log")

    def _migrate(self) -> None:
        with self.writing() as db:
            for statements in MIGRATIONS[db.execute("PRAGMA user_version").fetchone()[0] :]:
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._db
            except sqlite3.Error as error:
                raise StoreError(f"{self._path}: {error}") from None
