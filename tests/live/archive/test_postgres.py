from concurrent.futures import ThreadPoolExecutor

import fakes
import psycopg
import pytest
from clinic import enrol, hold_session, wire
from keeping import configured, store_brief
from postgres import PASSWORD

from detectors.events import Notice, Particulars
from detectors.history import History
from live.archive.database import StoreError
from live.archive.store import Store, opened
from live.client import Unreachable, asking
from live.protocol import Subscribe
from live.server.service import running
from tui.cli import main


@pytest.fixture
def site(home, postgres):
    return configured(home, database=postgres.new_schema())


async def test_a_service_keeps_its_sessions_there_and_outlasts_a_restart_of_the_server(site, postgres):
    async with running(site, 0, fakes.kit) as service:
        lee, ana = enrol(site, service, "Lee", "supervisor"), enrol(site, service, "Ana", "trainee")
        async with wire(lee, Subscribe()) as watcher:
            await watcher.next("subscribed")
            await hold_session(service, "How was it?", "You never listen.", particulars=Particulars("ana"))
            assert (await watcher.next("alert"))["kind"] == "rupture"
        postgres.stop()
        postgres.start()
        await hold_session(service, "Hello?", session="later")
        assert [one.id for one in (await asking.sessions(ana)).sessions] == ["s"]
        assert History.of(await asking.stored(ana, "s")).turns[1].text == "You never listen."
    assert not site.database.exists()


async def test_while_the_server_is_down_clients_are_told_to_wait_and_the_log_says_so_once(
    site, postgres, caplog
):
    async with running(site, 0, fakes.kit) as service:
        postgres.stop()
        try:
            for _ in range(3):
                with pytest.raises(Unreachable, match="cannot be reached"):  # which the dashboard sits out
                    await asking.sessions(service)
        finally:
            postgres.start()
        assert (await asking.sessions(service)).sessions == []
    assert caplog.text.count("a connection failed") == 1


def test_a_server_that_is_down_is_an_error_until_it_is_back(store, postgres):
    store_brief(store, "s", ended=False)
    try:
        with pytest.raises(StoreError, match="connection"), store.database.writing() as db:
            db.rows("UPDATE sessions SET room = 'half done'")
            postgres.stop()
        with pytest.raises(StoreError, match="cannot be reached"):
            store.listings()
    finally:
        postgres.start()
    assert store.append("s", [Notice("a", "b")]) == 3 and store.existing("s").room == "Room"


def test_several_processes_may_open_an_empty_database_at_once(site):
    with ThreadPoolExecutor(4) as threads:
        for store in threads.map(Store, [site] * 4):
            store.close()


def test_a_newer_format_is_refused_untouched(site):
    Store(site).close()
    with psycopg.connect(site.settings.database, autocommit=True) as db:
        db.execute("UPDATE rupturewatch SET format = 99")
        before = db.execute("SELECT pg_current_xact_id()::text::bigint").fetchone()[0]
        with pytest.raises(StoreError, match="newer Rupturewatch"):
            Store(site)
        assert db.execute("SELECT pg_current_xact_id()::text::bigint").fetchone()[0] == before + 1


@pytest.mark.parametrize(
    ("url", "why"),
    [
        (lambda server: server.url(password=f"{PASSWORD}2"), "the password was refused"),
        (lambda server: server.url(password=f"{PASSWORD}%zz"), "must look like"),
        (lambda server: server.url(PASSWORD), "no such database"),
        (lambda server: f"{server.url()}/{PASSWORD}", "cannot be reached"),
        (lambda server: f"mysql://clinic:{PASSWORD}@/x", "must look like"),
        (lambda server: server.new_database("ENCODING LATIN1 TEMPLATE template0"), "UTF8"),
    ],
)
def test_a_wrong_setting_is_one_line_with_no_password(home, postgres, capsys, url, why):
    configured(home, database=url(postgres))
    assert main(["sessions"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert why in line and PASSWORD not in line


def test_an_error_quotes_nothing_that_was_stored(store):
    for query in ("INSERT INTO audit (did) VALUES (?)", "UPDATE upkeep SET last_round = ?"):
        with pytest.raises(StoreError) as raised:
            store.database.rows(query, "aubergine")
        assert "aubergine" not in str(raised.value)


def test_erasing_warns_of_the_file_that_a_move_left_behind(home, site, capsys):
    for archive in (home, site):
        with opened(archive, create=True) as store:
            store_brief(store, "s")
    main(["delete", "s", "--yes"])
    assert "sessions.db is no longer used" in capsys.readouterr().err
