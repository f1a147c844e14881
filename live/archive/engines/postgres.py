"""The archive in a PostgreSQL database. No message here quotes the URL, any part of which may be a password."""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from live.archive.database import FORMAT, WAIT_SECONDS, Bulk, Database, StoreError, Transaction, newer
from live.archive.engines import schema

NAME = "the PostgreSQL database"
WRITERS_LOCK = int.from_bytes(b"ruptures")  # any number that no other program would choose

# Unless the URL says otherwise. A server that has silently gone is then noticed, and not waited for.
_PATIENCE = {"connect_timeout": 10, "tcp_user_timeout": WAIT_SECONDS * 1000, "keepalives_idle": 10}
_REFUSALS = {
    "password": "the user or the password was refused",
    "pg_hba.conf": "its pg_hba.conf does not let this machine in",
    "does not exist": "there is no such database or user",
    "SSL": "TLS could not be agreed",
    "certificate": "its certificate was not accepted",
    "too many": "it has too many connections",
}


class _Connection:
    """psycopg's, taking `?` placeholders."""

    def __init__(self, own: psycopg.Connection[Any]) -> None:
        self.own, self.rollback, self.close = own, own.rollback, own.close

    def execute(self, query: str, values: Sequence[object]) -> psycopg.Cursor[Any]:
        return self.own.execute(_marked(query), values) if values else self.own.execute(query.encode())

    def executemany(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        self.own.cursor().executemany(_marked(query), rows)


def _marked(query: str) -> bytes:
    return query.replace("%", "%%").replace("?", "%s").encode()


class Postgres(Database):
    def __init__(self, url: str) -> None:
        try:
            self._options: dict[str, Any] = _PATIENCE | conninfo_to_dict(url) | {"client_encoding": "UTF8"}
        except (psycopg.Error, UnicodeError):
            raise StoreError(
                "the database setting must look like postgresql://USER:PASSWORD@HOST/NAME, "
                "with any %, @ or / in the password written as %25, %40 or %2F"
            ) from None
        # The lock is let go only once the commit can be seen.
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
        super().__init__(psycopg.Error, begin)

    def erase(self, db: Transaction, table: Bulk, where: str, *values: object) -> None:
        db.rows(f"DELETE FROM {table} WHERE {where}", *values)

    def leave_no_copy(self) -> None:
        """The server's own files are beyond a client's reach."""

    def skip_positions(self, db: Transaction, past: int) -> None:
        db.rows("SELECT setval('events_position_seq', GREATEST(nextval('events_position_seq'), ?))", past)

    def _prepare(self) -> None:
        if (found := _format(self)) > FORMAT:
            raise newer(NAME, found)
        if found < FORMAT:
            with self.writing() as db:
                if db.rows("SHOW server_encoding") != [("UTF8",)]:
                    raise StoreError(f"{NAME}: it must be made with `createdb --encoding UTF8`")
                for statement in schema.steps(schema.POSTGRES, _format(db)):
                    db.rows(statement)
                db.rows("UPDATE rupturewatch SET format = ?", FORMAT)

    def _connect(self) -> _Connection:
        try:
            own = psycopg.connect(autocommit=True, **self._options)
        except (psycopg.Error, UnicodeError) as error:
            causes = (cause for sign, cause in _REFUSALS.items() if sign in str(error))
            cause = next(causes, "the server cannot be reached")
            raise StoreError(f"{NAME}: {cause}; check the database setting") from None
        own.execute(f"SET synchronous_commit = on; SET lock_timeout = '{WAIT_SECONDS}s'")
        return _Connection(own)

    def _is_lost(self, connection: _Connection) -> bool:
        return connection.own.closed

    def _explained(self, error: psycopg.Error) -> StoreError:
        # Bad data is quoted in its own message, and a whole row in the details of others.
        cause = type(error).__name__ if isinstance(error, psycopg.DataError) else error.diag.message_primary
        return StoreError(f"{NAME}: {cause or 'the connection was lost'}")


def _format(db: Database | Transaction) -> int:
    # A plain query, since `to_regclass` may not yet see a table made while this transaction waited for the lock.
    made = db.rows(
        "SELECT 1 FROM pg_tables WHERE tablename = 'rupturewatch' AND schemaname = current_schema()"
    )
    return int(db.rows("SELECT format FROM rupturewatch")[0][0]) if made else 0
