"""What the archive needs of a database. Its SQL has `?` placeholders, and suits every one of `engines`."""

import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

from detectors.problems import Problem

FORMAT = 3
WAIT_SECONDS = 30  # for another process's transaction
READERS = 8  # at once; well under PostgreSQL's default limit of 100 connections
ROWS_AT_ONCE = 500  # of a long job: about 2 MB of audio, so that a live room never waits long to write
TURN_SECONDS = 0.005  # between such steps, for a waiting writer to get in

Bulk = Literal["events", "audio"]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL takes no NUL, and UTF-8 no lone surrogate


class StoreError(Problem):
    pass


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _bound(values: Iterable[object]) -> list[object]:
    return [storable(value) if isinstance(value, str) else value for value in values]


def newer(name: object, found: int) -> StoreError:
    return StoreError(f"{name}: written by a newer Rupturewatch (format {found}); upgrade to open it")


@dataclass(frozen=True)
class Transaction:
    _connection: Any

    def rows(self, query: str, *values: object) -> list[Any]:
        cursor = self._connection.execute(query, _bound(values))
        return list(cursor.fetchall()) if cursor.description else []

    def each(self, query: str, rows: Sequence[Iterable[object]]) -> None:
        if rows:
            self._connection.executemany(query, [_bound(values) for values in rows])


class Database(ABC):
    """Safe to share between threads, and between processes. One writes at a time, and no reader waits for it."""

    def __init__(self, failure: type[Exception], begin: str) -> None:
        self._failure, self._begin = failure, begin
        self._writer, self._readers = threading.Lock(), threading.Semaphore(READERS)
        self._idle: list[Any] = []
        self._closed = False
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        with self._writer:
            self._closed = True
            self._drop_idle()

    def rows(self, query: str, *values: object) -> list[Any]:
        if not query.startswith("SELECT"):
            with self.writing() as db:
                return db.rows(query, *values)
        with self._readers, self._connected(query, *values) as (_, rows):
            return rows

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """As writers take turns, events commit in the order of their positions, and a cursor skips none."""
        with self._writer, self._connected(self._begin) as (db, _):
            yield db
            db.rows("COMMIT")

    def erase_audio(self, session: str) -> None:
        left = "SELECT start FROM audio WHERE session = ? ORDER BY start LIMIT ?"
        while frames := self.rows(left, session, ROWS_AT_ONCE):
            with self.writing() as db:
                self.erase(db, "audio", "session = ? AND start <= ?", session, frames[-1][0])
            time.sleep(TURN_SECONDS)

    @abstractmethod
    def erase(self, db: Transaction, table: Bulk, where: str, *values: object) -> None:
        """Use this for those tables, never DELETE."""

    @abstractmethod
    def leave_no_copy(self) -> None:
        """Of what has been erased, as far as this engine can."""

    @abstractmethod
    def skip_positions(self, db: Transaction, past: int) -> None:
        """Every later event gets a higher position than that."""

    @abstractmethod
    def _prepare(self) -> None:
        """Brings an older format up to date, and refuses a newer one untouched."""

    @abstractmethod
    def _connect(self) -> Any:
        """A connection that commits each statement by itself, with `execute`, `executemany` and `rollback`."""

    @abstractmethod
    def _explained(self, error: Any) -> StoreError:
        """With no password, and nothing that was stored."""

    def _is_lost(self, connection: Any) -> bool:
        return False

    @contextmanager
    def _connected(self, first: str, *values: object) -> Iterator[tuple[Transaction, list[Any]]]:
        """`first` must be harmless to repeat: it finds out whether a server has restarted since the last use."""
        if self._closed:
            raise StoreError("the archive has been closed")
        connection = None
        try:
            try:
                connection = self._take()
                rows = Transaction(connection).rows(first, *values)
            except self._failure:
                if connection is None or not self._is_lost(connection):
                    raise
                self._drop_idle()
                connection = self._connect()
                rows = Transaction(connection).rows(first, *values)
            yield Transaction(connection), rows
        except self._failure as error:
            raise self._explained(error) from None
        finally:
            if connection is not None:
                self._give_back(connection)

    def _take(self) -> Any:
        with suppress(IndexError):
            return self._idle.pop()
        return self._connect()

    def _give_back(self, connection: Any) -> None:
        try:
            connection.rollback()
        except self._failure:
            connection.close()
        else:
            self._idle.append(connection)
        if self._closed:
            self._drop_idle()

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()
