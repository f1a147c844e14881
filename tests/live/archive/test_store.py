import sqlite3
from pathlib import Path

import fakes
import pytest
import sounds

from detectors.events import Notice, SessionEnded, SessionStarted
from live.archive.database import FORMAT, StoreError
from live.archive.store import Store
from live.home import Home
from live.server.writer import Writer

STARTED = SessionStarted("Room aubergine", "2026-01-01T00:00:00+00:00", True, {})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sessions.db"


def test_events_and_checkpoint_commit_together_or_not_at_all(path):
    store = Store(Home(path.parent))
    store.append("s", [STARTED], b"first")
    with pytest.raises(StoreError):
        store.append("s", [Notice("a", "b"), STARTED], b"second")
    assert (len(store.events("s")), store.progress("s").checkpoint) == (1, b"first")


def test_the_checkpoint_goes_when_the_session_ends(path):
    store = Store(Home(path.parent))
    store.append("s", [STARTED], b"voices")
    store.append("s", [SessionEnded("r", True)], b"voices")
    assert store.progress("s").checkpoint is None


def test_deleting_leaves_the_words_in_no_file_and_spares_other_sessions(path):
    store = Store(Home(path.parent))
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
        Store(Home(path.parent))
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(path):
    path.write_text("not a database, whatever its name says")
    with pytest.raises(StoreError, match=r"sessions\.db: file is not a database"):
        Store(Home(path.parent))


def stored_as(path, format):
    with sqlite3.connect(path) as db:
        db.executescript(Path(__file__).with_name(f"format-{format}.sql").read_text(encoding="utf-8"))
    return Store(Home(path.parent))


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_each_format_opens_whole_and_its_open_session_carries_on(path, format):
    store = stored_as(path, format)
    whole = store.log("ended")
    writer = Writer.resume(store, fakes.kit(), "open")
    writer.feed(list(sounds.frames(sounds.SCENE)))
    writer.finish()
    assert len(whole) == len(store.events("ended")) and store.existing("ended").ended
    resumed, ended = store.history("open"), store.history("ended")
    assert [turn.text for turn in resumed.turns] == [turn.text for turn in ended.turns]
    assert list(resumed.flags) == list(ended.flags) and resumed.ended


def test_format_2_keeps_its_people_remarks_audio_and_audit(path):
    store = stored_as(path, 2)
    assert store.roll.bearer("a token").supervisor == "Dr Lee"
    assert store.existing("ended").particulars.client == "K7"
    assert store.history("ended").desk.notes[0].text == "A note."
    assert store.audio("ended", 0, 1)[0].pcm == b"\x01\x00"
    assert store.audited()[0][1:] == ("Dr Lee", "viewed", "ended")
