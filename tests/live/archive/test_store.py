import math
import random
import resource
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import get_args

import fakes
import msgspec
import pytest
import sounds
from keeping import SOUND, found_in, store_brief

from detectors.events import Alert, Escalated, Notice, Particulars, SessionEnded, SessionStarted
from detectors.events.remarks import Acknowledged, Note, Reassigned, Verdict
from live import access
from live.archive.database import FORMAT, StoreError
from live.archive.erasing.expiry import overdue_but_held
from live.archive.erasing.forgetting import sessions_of
from live.archive.store import Store, opened
from live.protocol import Frame, Person, Post, Refused
from live.server.writer import Writer

STARTED = SessionStarted("Room aubergine", "2026-01-01T00:00:00+00:00", True, {})
RISK = Alert("risk-1", "risk", "alert", 0, 0.9, "why", ())


def test_events_and_checkpoint_commit_together_or_not_at_all(store):
    store.append("s", [STARTED], b"first")
    for refused in ([Notice("a", "b"), STARTED], [STARTED]):
        with pytest.raises(StoreError):
            store.append("s", refused, b"second")
    assert (len(store.events("s")), store.progress("s").checkpoint) == (1, b"first")


def test_the_checkpoint_goes_when_the_session_ends(store):
    store.append("s", [STARTED], b"voices")
    store.append("s", [SessionEnded("r", True)], b"voices")
    assert store.progress("s").checkpoint is None and store.progress("s").complete
    assert store.unfinished() == []


def test_a_risk_alert_rings_until_it_is_escalated_and_stays_current_until_acknowledged(store):
    store.append("s", [STARTED, RISK, SessionEnded("r", True)])
    assert store.ringing_since(math.inf) == [("s", "risk-1")]
    store.append("s", [Escalated("risk-1")])
    assert not store.ringing_since(math.inf) and store.existing("s").escalated
    assert store.feed_start(math.inf) == 0 and len(store.feed(0, math.inf)) == 4
    with pytest.raises(Refused, match="no such alert"):
        store.remark("s", Acknowledged("risk-2", ""), "Lee")
    store.remark("s", Acknowledged("risk-1", ""), "Lee")
    assert store.feed_start(math.inf) == store.feed_start(None) == 5 and not store.feed(0, math.inf)


def test_taking_back_consent_erases_the_audio_and_keeps_out_what_was_on_its_way(site, store):
    store_brief(store, "s", ended=False)
    assert store.audio("s", 0, 1) == [Frame(0, 0, SOUND)]
    store.remark("s", Reassigned(Particulars()), "Lee")
    store.append("s", [], audio=[Frame(0, 9000, SOUND)])
    assert not store.audio("s", 0, 10**6) and not found_in(site, SOUND[:16])


def test_people_are_found_in_any_letter_case(store):
    store.roll.save(Person("Ana", "trainee"))
    token = store.roll.new_token("ANA")
    store.roll.save(Person("ana", "supervisor"))
    assert store.roll.everybody() == [store.roll.bearer(token)] == [Person("ana", "supervisor")]
    store.roll.remove("aNa")
    assert not store.roll.everybody() and not store.roll.bearer(token)


@pytest.mark.parametrize("odd", ["\0", "\ud83d", "%s ? ' \\u0000 😀"])
def test_any_text_can_be_stored_and_looked_up(store, odd):
    store.append(
        "s", [SessionStarted(odd, "", True, {}, Particulars(odd, odd)), Notice("a", odd)], opener=odd
    )
    store.audit(odd, odd, "s")
    assert store.log("s")[1].message == odd.replace("\ud83d", "\ufffd")
    assert sessions_of(store, odd) == {"s": True} and len(store.audited("s")) == 1
    assert not store.progress(odd) and not store.roll.named(odd)


def test_a_persons_listing_holds_all_that_they_may_read_and_little_else(store):
    for n, (trainee, supervisor) in enumerate(
        [("Ünal", "Lee"), ("Bo", "Ünal"), ("Bo", "Kim"), ("", ""), ("Bo", "Lee")]
    ):
        started = SessionStarted("r", "", True, {}, Particulars(trainee, supervisor=supervisor))
        store.append(f"s{n}", [started, SessionEnded("r", True)], opener="Ünal" if n == 4 else "owner")
    store.append("s0", [Escalated("risk-1")])
    for role in get_args(Post):
        person = Person("Ünal", role, covers=("Kim",))
        allowed = [one for one in store.newest(math.inf, 9) if access.may(person, "read", one)]
        assert store.newest(math.inf, 9, person) == allowed, role


def test_a_cursor_skips_no_event_while_several_processes_write(site, store):
    def write(id):
        with opened(site) as own:
            own.append(id, [STARTED])
            for _ in range(25):
                own.append(id, [Notice("a", "b")] * 2)

    seen = []
    with ThreadPoolExecutor(4) as threads:
        writers = [threads.submit(write, id) for id in "abcd"]
        while True:
            done = all(writer.done() for writer in writers)
            seen += store.feed(seen[-1][0] if seen else 0, 0)
            if done:
                break
    assert len(seen) == 4 * 51 and seen == store.feed(0, 0)


def test_a_reader_does_not_wait_for_a_writer(store):
    store.append("s", [STARTED])
    with store.database.writing() as db, ThreadPoolExecutor(1) as thread:
        db.rows("UPDATE sessions SET room = 'not yet'")
        assert thread.submit(store.existing, "s").result(20).room == STARTED.room


@pytest.mark.parametrize("site", ["sqlite", "sqlcipher"], indirect=True)
def test_a_disk_that_takes_no_more_is_an_error_and_the_store_then_carries_on(store):
    store.append("s", [STARTED])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, limits[1]))
    try:
        for size in (2**21, 2**23):  # one fails as it commits, and one before
            with pytest.raises(StoreError, match=r"sessions\.db"):
                store.append("s", [Notice("a", "b" * size)])
            assert len(store.events("s")) == 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert store.append("s", [Notice("a", "b" * 2**21)]) == 2


def test_every_file_is_its_owners_alone_even_if_it_was_copied_in(home):
    stored_as(home, 2).close()
    home.database.chmod(0o644)
    with opened(home) as store:
        store.delete("ended")
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in home.folder.iterdir()}
    assert len(modes) == 4 and set(modes.values()) == {0o600}


def test_deleting_spares_other_sessions_and_nothing_can_be_added_afterwards(site, store):
    store_brief(store, "kept")
    store_brief(store, "s", "aubergine " * 2000)
    store.delete("s")
    assert [record.id for record in store.listings()] == ["kept"] and store.audio("kept", 0, 1)
    assert not store.events("s") and not store.audio("s", 0, 1) and not found_in(site, "aubergine")
    with pytest.raises(Refused, match="erased"):
        store.remark("s", Note(None, "late", False), "Lee")


def test_no_scrap_is_left_of_sessions_that_shared_pages_and_their_space_is_used_again(home):
    """With plain DELETE and `secure_delete`, some of these sessions' words stay in the file."""
    draw, ids = random.Random(1), [f"s{n:02}" for n in range(32)]
    with opened(home, create=True) as store:
        for group in (ids[at : at + 4] for at in range(0, len(ids), 4)):
            for id in group:
                store.append(id, [SessionStarted(f"{id}said", "", True, {}, Particulars(client=f"{id}said"))])
            for id in draw.choices(group, k=60):
                said = [f"{id}said " * draw.choice([3, 20, 100, 110, 600]) for _ in range(12)]
                store.append(id, [Notice("a", words) for words in said], said[0].encode())
        for id in draw.sample(ids, len(ids)):
            assert found_in(home, f"{id}said")
            store.delete(id)
            assert not found_in(home, f"{id}said"), id
        assert store.database.rows("SELECT COUNT(*) FROM events") == [(2000,)]
        assert store.database.rows("SELECT * FROM pragma_integrity_check") == [("ok",)]


def test_no_scrap_is_left_of_a_checkpoint_that_has_moved_between_pages(home):
    draw, ids = random.Random(1), [f"s{n:02}" for n in range(40)]
    with opened(home, create=True) as store:
        for id in ids:
            store.append(id, [STARTED])
        for id in draw.choices(ids, k=300):
            store.append(id, [], f"{id}said ".encode() * draw.randrange(5, 150))
        for id in ids:
            store.delete(id)
            assert not found_in(home, f"{id}said"), id


def test_a_deletion_that_another_reader_holds_up_says_so_and_is_finished_later(home, monkeypatch):
    monkeypatch.setattr("live.archive.engines.sqlite.LOG_TRIES", 1)
    with opened(home, create=True) as store, closing(sqlite3.connect(home.database)) as other:
        store_brief(store, "s", "aubergine")
        other.executescript("BEGIN; SELECT * FROM events")
        with pytest.raises(StoreError, match="another program"):
            store.delete("s")
        other.rollback()
        assert found_in(home, "aubergine")
        store.erasure.catch_up()
        assert not found_in(home, "aubergine")


@pytest.mark.parametrize("site", ["sqlite", "sqlcipher"], indirect=True)
def test_a_newer_store_is_refused_untouched(site):
    with opened(site, create=True) as store:
        store.database.rows("PRAGMA user_version = 99")
    before = site.database.read_bytes()
    with pytest.raises(StoreError, match="newer Rupturewatch"):
        Store(site)
    assert site.database.read_bytes() == before


def test_a_file_that_is_no_database_is_named(home):
    home.create()
    home.database.write_text("not a database, whatever its name says")
    with pytest.raises(StoreError, match=r"sessions\.db: file is not a database"):
        Store(home)


def stored_as(home, format, *then):
    home.create()
    with closing(sqlite3.connect(home.database)) as db, db:
        db.executescript(Path(__file__).with_name(f"format-{format}.sql").read_text(encoding="utf-8"))
        for statement, *values in then:
            db.execute(statement, values)
    return Store(home)


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_each_format_opens_whole_and_its_open_session_carries_on(home, format):
    store = stored_as(home, format)
    whole = store.log("ended")
    writer = Writer.resume(store, fakes.kit(), "open")
    writer.feed(list(sounds.frames(sounds.SCENE)))
    writer.finish()
    assert len(whole) == len(store.events("ended")) and store.existing("ended").ended
    resumed, ended = store.history("open"), store.history("ended")
    assert [turn.text for turn in resumed.turns] == [turn.text for turn in ended.turns]
    assert list(resumed.flags) == list(ended.flags) and resumed.ended


@pytest.mark.parametrize("format", range(2, FORMAT + 1))
def test_people_remarks_audio_and_audit_are_kept(home, format):
    store = stored_as(home, format)
    assert store.roll.bearer("a token").supervisor == "Dr Lee"
    assert store.existing("ended").particulars.client == "K7"
    assert store.history("ended").desk.notes[0].text == "A note."
    assert store.audio("ended", 0, 1)[0].pcm == b"\x01\x00"
    assert store.audited()[0][1:] == ("Dr Lee", "viewed", "ended")
    assert {"ended", "open"} <= sessions_of(store, "k7").keys()
    assert "ended" in [one.id for one in store.newest(math.inf, 9, Person("Ana", "trainee"))]


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("later", [[], [Verdict("risk-1", "dismissed")], [Acknowledged("risk-1", "")]])
def test_a_risk_alert_from_before_the_upgrade_holds_its_session_unless_reviewed(home, format, later):
    adding = "INSERT INTO events (session, seq, body) VALUES ('ended', ?, ?)"
    added = [(adding, 100 + n, msgspec.json.encode(one).decode()) for n, one in enumerate([RISK, *later])]
    assert overdue_but_held(stored_as(home, format, *added), math.inf) == (set() if later else {"ended"})


def test_format_3_keeps_its_measures_and_tombstones(home):
    store = stored_as(home, 3)
    assert store.history("expired").turns[0].text == "▒ ▒ ▒ ▒"
    assert sessions_of(store, "K8") == {"expired": True, "deleted": False}
