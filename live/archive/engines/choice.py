"""Which engine a site's settings ask for."""

from live.archive.database import Database, StoreError
from live.archive.engines.cipher import key_of
from live.archive.engines.sqlite import Sqlite
from live.home import Home


def open_database(home: Home) -> Database:
    if not home.settings.database:
        return Sqlite(home.database, key_of(home))
    try:
        from live.archive.engines.postgres import Postgres
    except ImportError:
        raise StoreError("the database setting needs psycopg: pip install 'rupturewatch[postgres]'") from None
    return Postgres(home.settings.database)
