import asyncio
import shutil

import pytest
import reviewed
from clinic import enrol, hold_session, text_request, wire
from keeping import SOUND, found_in, store_brief

from detectors.events import Particulars
from detectors.events.remarks import Reassigned
from live.archive.copies import copies_of
from live.archive.database import StoreError
from live.archive.erasing.erasure import Erasure
from live.archive.erasing.ledger import LEDGER, Erased
from live.archive.store import opened
from live.client import asking
from live.home import Home
from live.protocol import Line, Person
from tui.cli import main

CODE = "Zoë-4417"


def stored(home):
    with opened(home) as store:
        return [listing.id for listing in store.listings()]


def test_it_erases_every_session_that_was_ever_filed_under_the_code(site, store, capsys):
    store_brief(store, "ended", "aubergine", CODE)
    store_brief(store, "open", "aubergine", CODE.upper(), ended=False)
    store_brief(store, "moved", "aubergine", f" {CODE}")
    store.remark("moved", Reassigned(Particulars(client="other")), "Lee")
    store_brief(store, "measured", "aubergine", CODE)
    store.erasure.erase([Erased("measured", store.existing("measured").started, 1, measures=True)])
    reviewed.store_session(site, "kept", whose=Particulars(client=f"{CODE}0"))
    assert main(["forget", CODE.lower()]) == 1 and len(stored(site)) == 5
    told = capsys.readouterr().err
    assert "still open" in told and "now under other" in told and "--yes" in told
    assert main(["forget", CODE.lower(), "--yes"]) == 0 and stored(site) == ["kept"]
    assert not store.unfinished() and not store.progress("open").checkpoint and not store.events("measured")
    store.delete("kept")
    assert not found_in(site, "aubergine", "Zoë", "ZOË", SOUND[:16])


def test_a_mistyped_code_is_not_reported_as_forgotten(store, capsys):
    store_brief(store, "s", client=CODE)
    store_brief(store, "nameless")
    assert main(["forget", "Zoe", "--yes"]) == main(["forget", " ", "--yes"]) == 1
    assert "no session was ever filed" in capsys.readouterr().err and len(store.listings()) == 2


def test_it_lists_the_files_that_it_cannot_reach_and_keeps_the_code_out_of_their_record(
    site, tmp_path, capsys
):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return {tuple(line.split("\t")[1:]) for line in capsys.readouterr().out.splitlines()}

    reviewed.store_session(site, "other", whose=Particulars(client="other"))
    run("backup", tmp_path / "too-early")
    reviewed.store_session(site, whose=Particulars("Dana", CODE, consent_to=("research",)))
    run("report", "s1", "-o", page := tmp_path / f"{CODE}_week 2.html")
    run("export", "s1", "-o", sheet := tmp_path / "turns.csv")
    run("export", "other", "-o", tmp_path / "other.csv")
    run("study", "--format", "csv", "-o", rows := tmp_path / "rows.csv")
    run("backup", backup := tmp_path / "backup")
    sheet.unlink()
    listed = {
        ("exported csv for the trainee", str(sheet), "no longer there; it may have been moved"),
        ("exported a study's rows", str(rows)),
        ("a backup", str(backup)),
    }
    assert run("delete", "s1", "--yes") == listed | {("exported a report for the trainee", str(page))}
    run("backup", tmp_path / "too-late")
    assert run("forget", CODE, "--yes") == listed | {("exported a report for the trainee", str(page))}
    assert not found_in(site, CODE)
    again = run("forget", CODE, "--yes")
    assert again == listed | {("exported a report for the trainee", str(tmp_path / "*_week 2.html"))}
    if not site.settings.database:
        site.database.unlink()
        run("restore", backup)
        assert stored(site) == ["other"] and not found_in(site, CODE)


async def test_it_works_on_a_live_room_and_names_who_fetched_a_copy(home, service, launch):
    whose = Particulars("Ana", CODE)
    await hold_session(service, "How was it?", "Like an aubergine.", session="first", particulars=whose)
    await asking.stored(enrol(home, service, "Ana", "trainee"), "first")
    async with wire(service, text_request("live", particulars=whose)) as room:
        await room.send(Line(0, "c", "Still an aubergine."))
        await room.next("ack", lambda ack: ack["offsets"] == [1])
        listed, told = await asyncio.to_thread(launch("forget", CODE, "--yes").communicate)
        assert "erased 2 sessions" in told and listed.endswith("\tfetched by Ana\n")
        await room.send(Line(1, "t", "An aubergine?"))
        assert (await room.next("error"))["code"] == "unknown_session"
    await hold_session(service, "Hello?", "Hello.", session="next")
    assert stored(home) == ["next"] and not found_in(home, "aubergine", CODE)


async def test_a_paired_computer_exports_through_the_service_and_is_on_the_record(
    home, service, launch, tmp_path
):
    await hold_session(service, "How was it?", "Like an aubergine.", particulars=Particulars("Ana", CODE))
    (laptop := Home(tmp_path / "laptop")).create()
    laptop.pair(enrol(home, service, "Ana", "trainee"))
    export = launch("export", "s", "-o", tmp_path / "s.vtt", RUPTUREWATCH_HOME=str(laptop.folder))
    await asyncio.to_thread(export.communicate)
    assert "aubergine" in (tmp_path / "s.vtt").read_text()
    with opened(home) as store:
        assert [copy.what for copy in copies_of(store, ["s"])] == ["fetched by Ana"]


def test_an_older_database_that_is_copied_back_loses_what_was_erased_and_revoked(home, tmp_path):
    with opened(home, create=True) as store:
        store_brief(store, "s", "aubergine", CODE)
        store_brief(store, "kept")
        store.roll.save(Person("Ana", "trainee"))
        token = store.roll.new_token("Ana")
    shutil.copy(home.database, tmp_path / "older")
    main(["forget", CODE, "--yes"])
    with opened(home) as store:
        store.roll.revoke("Ana")
    shutil.copy(tmp_path / "older", home.database)
    with opened(home) as store:
        assert not store.roll.bearer(token)
    assert stored(home) == ["kept"] and not found_in(home, "aubergine", CODE)


@pytest.mark.parametrize("step", ["_follow_ledger", "finish"])
def test_an_erasure_that_is_cut_short_is_finished_when_the_archive_is_next_opened(home, monkeypatch, step):
    def fail(self):
        raise StoreError("the power went")

    with opened(home, create=True) as store, monkeypatch.context() as patch:
        store_brief(store, "s", "aubergine")
        (home.folder / LEDGER).write_text('{"type":"erased","sess')
        patch.setattr(Erasure, step, fail)
        with pytest.raises(StoreError):
            store.delete("s")
    assert found_in(home, SOUND[:16])
    assert stored(home) == [] and not found_in(home, "aubergine", SOUND[:16])
