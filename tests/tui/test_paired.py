"""The archive's commands, from a computer that is not the service's."""

import asyncio
import json

import pytest
from clinic import enrol, hold_session

from detectors.events import Particulars
from live.archive.store import Store
from live.home import Address, Home
from tui.cli import main

TALK = "How was the week?", "You never listen."


@pytest.fixture
def run(capsys):
    async def command(*arguments):
        return await asyncio.to_thread(main, list(arguments)), *capsys.readouterr()

    return command


@pytest.fixture
def pair(home, tmp_path, monkeypatch):
    def as_(address):
        monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "laptop"))
        (laptop := Home.of_user()).create()
        laptop.pair(address)
        return laptop

    return as_


@pytest.fixture
async def staff(home, service):
    staff = {name: enrol(home, service, name, "supervisor") for name in ("Lee", "Osei")}
    for name, supervisor in (("Ana", "Lee"), ("Ben", "Osei")):
        staff[name] = enrol(home, service, name, "trainee", supervisor=supervisor)
        await hold_session(service, *TALK, session=name.lower(), particulars=Particulars(name, "K7"))
    return staff


@pytest.mark.parametrize(
    "command",
    [
        "forget K7 --yes",
        "delete s --yes",
        "backup b.rwb",
        "restore b.rwb",
        "encrypt a.key",
        "audit",
        "people",
        "study",
        "learn --label dropout --labels l.csv",
    ],
)
@pytest.mark.parametrize("has_older_archive", [False, True])
async def test_what_needs_the_archive_says_where_that_is_and_touches_nothing(
    run, pair, tmp_path, monkeypatch, command, has_older_archive
):
    laptop = pair(Address("wss://localhost:1", "token"))
    if has_older_archive:
        Store(laptop).close()
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    status, out, err = await run(*command.split())
    assert (status, out) == (1, "") and "paired with wss://localhost:1" in err
    assert ("older archive" in err) == has_older_archive and sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", ["Lee", "Ana"])
async def test_history_comes_from_the_service_and_holds_only_their_own(run, pair, staff, name):
    pair(staff[name])
    history = json.loads((await run("history", "--format", "json"))[1])
    assert [one["session"] for one in history["sessions"]] == ["ana"]


async def test_a_supervisor_reassigns_only_their_own_sessions(run, pair, staff, home):
    pair(staff["Ana"])
    assert "does not allow" in (await run("assign", "ana", "--consent-to", "research"))[2]
    pair(staff["Lee"])
    assert "you have no session ben" in (await run("assign", "ben", "--client-code", "K8"))[2]
    assert "client K8, supervisor Lee" in (await run("assign", "ana", "--client-code", "K8"))[2]
    assert "gone to another supervisor" in (await run("assign", "ana", "--trainee", "ben"))[2]
    assert Store(home).existing("ana").particulars == Particulars("Ben", "K8", "Osei", consent_by="owner")


@pytest.mark.parametrize("name", ["Lee", "Ana"])
async def test_doctor_checks_the_service_instead_of_the_models(run, pair, staff, home, name):
    pair(staff[name])
    status, out, _ = await run("doctor", "--no-mic")
    assert (status, out.split()[:2], len(out.splitlines())) == (0, ["ok", "service"], 1)
    Store(home).roll.revoke(name)
    status, out, _ = await run("doctor", "--no-mic")
    assert status == 1 and "refused the token" in out


async def test_consent_can_be_changed_after_the_supervisor_has_left(run, staff, home):
    await run("people", "remove", "Ana")
    assert "1 session of Lee's will be seen by no supervisor" in (await run("people", "remove", "Lee"))[2]
    assert (await run("assign", "ana", "--consent-to", "research"))[0] == 0
    assert Store(home).existing("ana").particulars.consent_to == ("research",)
