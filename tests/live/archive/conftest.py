from contextlib import closing

import pytest
from keeping import Calendar, configured
from postgres import PostgresServer

from live.archive.encryption import make_key
from live.archive.store import Store


@pytest.fixture(scope="session")
def postgres():
    with closing(PostgresServer()) as server:
        yield server


@pytest.fixture
def key_file(tmp_path):
    make_key(tmp_path / "archive.key")
    return tmp_path / "archive.key"


@pytest.fixture(params=["sqlite", "sqlcipher", "postgres"])
def site(request, home):
    """The data folder, set up for each engine in turn."""
    if request.param == "postgres":
        return configured(home, database=request.getfixturevalue("postgres").new_schema())
    if request.param == "sqlcipher":
        return configured(home, key_file=request.getfixturevalue("key_file"))
    return configured(home)


@pytest.fixture
def store(site):
    with closing(Store(site)) as store:
        yield store


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch)
