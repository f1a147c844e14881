import asyncio
import sqlite3
import stat
from contextlib import closing

import pytest
import reviewed
from clinic import hold_session, text_request, wire
from keeping import SOUND, configured, found_in, store_brief
from msgspec.structs import replace

from detectors.events import Notice, Particulars, SessionEnded
from detectors.events.remarks import Note, Reassigned
from live.archive.backups.making import back_up
from live.archive.encryption import make_key
from live.archive.erasing.ledger import Erased
from live.archive.store import opened
from live.home import Home
from live.protocol import Frame, Line, Person, Subscribe
from tui.cli import main


@pytest.fixture
def backup(tmp_path):
    return str(tmp_path / "my backup?#%41.rwb")


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    def move(name="elsewhere", **settings):
        monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / name))
        return configured(Home.of_user(), **settings)

    return move


def contents(home):
    with opened(home) as store:
        sessions = [
            (
                replace(one, expires=None),
                store.events(one.id),
                store.audio(one.id, 0, 10**9),
                store.progress(one.id),
            )
            for one in store.listings()
        ]
        tables = [
            sorted(store.database.rows(f"SELECT * FROM {one}")) for one in ("tokens", "clients", "unreviewed")
        ]
        audit = [row for row in store.audited() if "backup" not in row[2] and "backed" not in row[2]]
        return sessions, store.roll.everybody(), tables, audit, store.progress("deleted")


@pytest.fixture
def full(site, store):
    reviewed.store_reviewed(site)
    for id in ("sound", "deleted", "expired"):
        store_brief(store, id, "aubergine", "K7")
    store_brief(store, "open", ended=False)
    store.append("open", [], audio=[Frame(n % 2, 1600 + n // 2, b"\1\0") for n in range(1200)])
    store.delete("deleted")
    store.erasure.erase([Erased("expired", store.existing("expired").started, 1, measures=True)])
    store.roll.save(Person("Ana", "supervisor", covers=("Lee",)))
    store.roll.new_token("Ana", 4e9)
    store.audit_each("Ana", "viewed", ["s1"] * 600)
    return site


def test_everything_comes_back_in_another_engine_and_a_second_restore_adds_nothing(
    full, backup, elsewhere, request
):
    before = contents(full)
    assert main(["backup", backup]) == 0
    database = None if full.settings.database else request.getfixturevalue("postgres").new_schema()
    new = elsewhere(key_file=full.settings.key_file or None, database=database)
    for _ in range(2):
        assert main(["restore", backup]) == 0 and contents(new) == before


def test_a_backup_is_its_owners_alone_and_encrypted_if_the_archive_is(full, backup, tmp_path):
    main(["backup", backup])
    (file,) = tmp_path.glob("my*")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert (b"aubergine" in file.read_bytes()) != bool(full.settings.key_file)


def test_what_was_added_taken_back_or_erased_since_stands(site, store, backup, capsys):
    for id in ("noted", "muted", "deleted", "expired"):
        store_brief(store, id, "aubergine" if id in ("deleted", "expired") else "words")
    for name in ("Ana", "Bo", "Cy"):
        store.roll.save(Person(name, "supervisor"))
    tokens = [store.roll.new_token(name) for name in ("Ana", "Bo")]
    main(["backup", backup])
    store_brief(store, "new")
    store.remark("noted", Note(None, "later", False), "Lee")
    store.remark("muted", Reassigned(Particulars()), "Lee")
    store.delete("deleted")
    store.erasure.erase([Erased("expired", store.existing("expired").started, 1, measures=True)])
    store.roll.revoke("Ana")
    store.roll.remove("Bo")
    store.roll.save(Person("Cy", "trainee"))
    before = contents(site)
    assert main(["restore", backup]) == 0 and contents(site) == before
    assert "2 sessions had been erased since" in capsys.readouterr().err
    if not site.settings.database:  # and when the database itself is lost
        store.close()
        site.database.unlink()
        main(["restore", backup])
        with opened(site) as store:
            assert [one.room for one in store.listings()] == ["Room", "Room", "(expired)"]
            assert [one.name for one in store.roll.everybody()] == ["Ana", "Cy"]
            assert not any(map(store.roll.bearer, tokens))
    assert not found_in(site, "aubergine")


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_on_a_new_machine_backups_add_up_in_either_order(home, tmp_path, elsewhere, order):
    with opened(home, create=True) as store:
        store_brief(store, "forgotten", "aubergine", "K7")
        store_brief(store, "longer", ended=False)
        main(["backup", str(tmp_path / "old")])
        store.append("longer", [Notice("a", "b"), SessionEnded("Room", True)], audio=[Frame(0, 1600, SOUND)])
        main(["forget", "k7", "--yes"])
        store_brief(store, "returned", client="K7")
        main(["backup", str(tmp_path / "new")])
    new = elsewhere()
    for name in order:
        main(["restore", str(tmp_path / name)])
    assert contents(new) == contents(home) and not found_in(new, "aubergine")


def test_a_forgotten_clients_session_that_only_a_backup_has_stays_out(home, backup):
    with opened(home, create=True) as store:
        store_brief(store, "early", "aubergine", "K7")
    main(["backup", backup])
    home.database.unlink()
    with opened(home, create=True) as store:
        store_brief(store, "late", "aubergine", "K7")
    main(["forget", "K7", "--yes"])
    assert main(["restore", backup]) == 0 and not found_in(home, "aubergine")


def test_a_session_that_is_erased_during_a_backup_does_not_come_back(home, tmp_path, elsewhere):
    with opened(home, create=True) as store:
        store_brief(store, "s", "aubergine")
        back_up(store, tmp_path / "backup", "", lambda: store.delete("s"))
    new = elsewhere()
    assert main(["restore", str(tmp_path / "backup")]) == 0 and not found_in(new, "aubergine")


def test_another_session_with_the_same_id_is_left_alone_and_named(home, backup, elsewhere, capsys):
    with opened(home, create=True) as store:
        store_brief(store, "s", "theirs")
        store_brief(store, "t", client="K7")
    main(["forget", "K7", "--yes"])
    main(["backup", backup])
    with opened(new := elsewhere(), create=True) as store:
        store_brief(store, "s", "ours")
        store_brief(store, "t", "ours", "K7")
    before = contents(new)[0]
    main(["restore", backup])
    assert contents(new)[0] == before and "session s differs" in capsys.readouterr().err


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda path: path.write_bytes(path.read_bytes().replace(b"aubergine", b"aubergane")), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "is damaged"),
        (lambda path: path.write_bytes(b""), "not a backup"),
        (lambda path: path.write_bytes(Home.of_user().database.read_bytes()), "not a file that"),
        (newer, "newer Rupturewatch"),
        (lambda path: path.unlink(), "No such file"),
    ],
)
def test_a_damaged_or_newer_backup_is_refused_and_nothing_is_touched(
    home, tmp_path, elsewhere, capsys, spoil, why
):
    with opened(home, create=True) as store:
        store_brief(store, "first")
        store_brief(store, "second", "aubergine " * 900)
    main(["backup", str(path := tmp_path / "backup")])
    spoil(path)
    new, before = elsewhere(), [file.read_bytes() for file in tmp_path.glob("backup*")]
    assert main(["restore", str(path)]) == 1 and why in capsys.readouterr().err
    assert not new.database.exists() and [file.read_bytes() for file in tmp_path.glob("backup*")] == before


def test_an_encrypted_backup_needs_its_own_key_and_all_its_bytes(home, key_file, tmp_path, elsewhere, capfd):
    with opened(configured(home, key_file=key_file), create=True) as store:
        store_brief(store, "s")
    main(["backup", str(path := tmp_path / "backup")])
    make_key(tmp_path / "other.key")
    spoiled = bytearray(path.read_bytes())
    spoiled[-2000] ^= 1
    path.write_bytes(spoiled)
    capfd.readouterr()
    for key, why in ((None, "key_file"), (tmp_path / "other.key", "another key"), (key_file, "is damaged")):
        elsewhere(key_file=key)
        assert main(["restore", str(path)]) == 1
        (line,) = capfd.readouterr().err.splitlines()
        assert why in line


def test_a_backup_never_overwrites_a_file(store, backup, capsys):
    assert [main(["backup", backup]) for _ in range(2)] == [
        0,
        1,
    ] and "exists already" in capsys.readouterr().err


async def test_both_work_while_a_room_talks_and_a_watcher_hears_only_the_room(
    home, service, backup, launch, tmp_path
):
    other = Home(tmp_path / "other")
    reviewed.store_session(other, "past", reviewed.SAID[:6])
    await asyncio.to_thread(launch("backup", backup, RUPTUREWATCH_HOME=str(other.folder)).communicate)
    async with wire(service, Subscribe()) as watcher:
        await watcher.next("subscribed")
        async with wire(service, text_request()) as room:
            commands, said = [launch("restore", backup), launch("backup", tmp_path / "live")], 0
            while not said or any(command.poll() is None for command in commands):
                await room.send(Line(said, "tc"[said % 2], "And then?"))
                said += 1
                await room.next("ack", lambda ack, said=said: ack["offsets"] == [said])
                await asyncio.sleep(0.05)
        assert [command.returncode for command in commands] == [0, 0]
        heard = [await watcher.next("utterance") for _ in range(said)]
        await hold_session(service, "Hello?", session="next")
        assert (await watcher.next("utterance"))["session"] == "next"
    assert [(one["session"], one["turn"]) for one in heard] == [("s", turn) for turn in range(said)]
    with opened(home) as store:
        assert len(store.history("past").turns) == 6


def test_a_cursor_from_a_lost_database_misses_nothing_that_comes_after_the_restore(
    full, backup, elsewhere, request
):
    main(["backup", backup])
    with opened(full) as store:
        store.append("open", [Notice("lost", "")] * 2000)
        cursor = store.feed_start(None)
    database = request.getfixturevalue("postgres").new_schema() if full.settings.database else None
    new = elsewhere(key_file=full.settings.key_file or None, database=database)
    main(["restore", backup])
    with opened(new) as store:
        store.append("open", [Notice("later", "")])
        assert "later" in store.feed(cursor, 0)[-1][1]
