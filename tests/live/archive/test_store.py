import json
import sqlite3
from pathlib import Path

import fakes
import pytest
import sounds

from detectors.events import Notice, SessionEnded, SessionStarted, parse
from live.archive.database import StoreError
from live.archive.store import Store
from live.server.writer import Writer

STARTED = SessionStarted("Room aubergine", "2026-01-01T00:00:00+00:00", True, {})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sessions.db"


def test_events_and_checkpoint_commit_together_or_not_at_all(path):
    store = Store(path)
    store.append("s", [STARTED], b"first")
    with pytest.raises(StoreError):
        store.append("s", [Notice("a", "b"), STARTED], b"second")
    assert (len(store.events("s")), store.progress("s").checkpoint) == (1, b"first")


def test_the_checkpoint_goes_when_the_session_ends(path):
    store = Store(path)
    store.append("s", [STARTED], b"voices")
    store.append("s", [SessionEnded("r", True)], b"voices")
    assert store.progress("s").checkpoint is None


def test_deleting_leaves_the_words_in_no_file_and_spares_other_sessions(path):
    store = Store(path)
    store.append("kept", [SessionStarted("Room 2", "", True, {})])
    store.append("s", [STARTED], b"aubergine" * 2000)
    store.append("s", [Notice("x", "aubergine " * 500)] * 20 + [SessionEnded("r", True)])
    store.delete("s")
    assert not any(b"aubergine" in file.read_bytes() for file in path.parent.iterdir())
    assert [record.id for record in store.listings()] == ["kept"]


def test_a_newer_store_is_refused_untouched(path):
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer Rupturewatch"):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(path):
    path.write_text("not a database, whatever its name says")
    with pytest.raises(StoreError, match=r"sessions\.db: file is not a database"):
        Store(path)


def test_format_1_opens_whole_and_its_open_session_carries_on(path):
    with sqlite3.connect(path) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    store = Store(path)
    whole = [parse(json.loads(body)) for body in store.events("ended")]
    writer = Writer.resume(store, fakes.kit(), "open")
    for frame in sounds.frames(sounds.SCENE):
        writer.feed([frame])
    writer.finish()
    resumed = [parse(json.loads(body)) for body in store.events("open")]
    assert [type(event) for event in resumed if type(event) in map(type, whole)] == list(map(type, whole))
    assert None not in whole and isinstance(whole[-1], SessionEnded)
