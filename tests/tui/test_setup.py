import asyncio
import io
import re
import sys
from datetime import timedelta

import fakes
import pytest
from certified import certified
from clinic import hold_session

from live.archive.codes import Codes
from live.archive.store import Store
from live.client import asking
from live.client.pairing import digits_of, pair
from live.home import Home
from live.protocol import Person
from live.server.service import running
from tui.cli import main
from tui.setup import trial


class Keyboard(io.TextIOBase):
    """A terminal. An answer that is a function is what happens while the question waits."""

    def __init__(self, *answers):
        self.answers = list(answers)

    def isatty(self):
        return True

    def readline(self):
        answer = self.answers.pop(0)
        return f"{(answer() if callable(answer) else answer) or ''}\n"


@pytest.fixture
def setup(home, monkeypatch):
    monkeypatch.setenv("RUPTUREWATCH_PORT", "0")
    monkeypatch.setattr("socket.gethostname", lambda: "localhost")
    monkeypatch.setattr(trial, "SHOWN_SECONDS", 0)
    monkeypatch.setitem(fakes.SCRIPT, trial.CLIENT, fakes.SCRIPT["You never listen."])
    monkeypatch.setattr("tui.loading.kit", lambda options: fakes.kit())

    def run(*answers):
        monkeypatch.setattr(sys, "stdin", keyboard := Keyboard(*answers) if answers else io.StringIO())
        status = main(["setup"])
        assert not (answers and keyboard.answers)
        return status

    return run


def files(home):
    return {name: (home.folder / name).read_bytes() for name in ("settings.toml", "certificate.pem")}


def test_it_goes_from_nothing_to_an_alert_that_a_paired_supervisor_sees(setup, home, capsys):
    paired, seen = {}, []

    def everybody_pairs():
        for code, name in re.findall(r"([\d-]{11}) +\w+ +(.+)", capsys.readouterr().out):
            paired[name] = asyncio.run(pair(home.announced().url, digits_of(code)))[0]

    def supervisor_looks():
        (session,) = asyncio.run(asking.sessions(paired["Dr Osei"])).sessions
        events = asyncio.run(asking.stored(paired["Dr Osei"], session.id))
        seen.extend((session.room, event.kind) for event in events if type(event).__name__ == "Alert")

    people = "Dr Lee", "dr lee", "owner", "Dr Osei", "", "Ana", "7", "2", "", "Room 1", ""
    assert setup("", *people, everybody_pairs, supervisor_looks) == 0
    assert seen == [("TEST (not a real session)", "rupture")]
    assert list(paired) == ["Dr Lee", "Dr Osei", "Ana", "Room 1"] and paired["Ana"].url.startswith("wss://")
    assert Store(home).roll.named("Ana").supervisor == "Dr Osei" and Store(home).listings() == []
    assert Home.of_user().settings.host == "0.0.0.0"


def test_running_it_again_adds_and_loses_nothing(setup, home, capsys):
    home.create()
    home.settings_file.write_text("# Ours.\nkeep_days = 3\n")
    assert setup("y", "Dr Lee", "", "", "", "", "", "y") == 0
    before, first = files(home), capsys.readouterr().out
    assert setup("", "Ana", "", "", "", "", "y") == 0
    assert files(home) == before and before["settings.toml"].startswith(b"# Ours.\nkeep_days = 3\n")
    assert capsys.readouterr().out.startswith(first) and Store(home).roll.named("Ana").supervisor == "Dr Lee"


def test_with_no_terminal_it_asks_nothing(setup, home, capsys):
    assert main(["people", "add", "Lee", "--role", "supervisor"]) == setup() == 0
    shown = capsys.readouterr()
    assert re.fullmatch(r"\d{3}-\d{3}-\d{3} +supervisor +Lee\n", shown.out) and "?" not in shown.err
    assert files(home)


def test_one_computer_alone_stays_closed_to_the_network(setup, home):
    assert setup("n", "", "", "", "y") == 0
    assert not home.settings_file.exists() and home.announced().url.startswith("ws://127.0.0.1")


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(("answer", "status"), [("n", 1), (interrupt, 130)])
def test_the_test_is_erased_whatever_the_answer(setup, home, answer, status):
    assert setup("n", "", "", "", answer) == status
    assert Store(home).listings() == []


def test_models_that_raise_no_alert_fail_the_test(setup, monkeypatch, capsys):
    monkeypatch.setattr(trial, "CLIENT", "Good morning.")
    assert setup() == 1 and "raised no alert" in capsys.readouterr().err


async def test_it_uses_the_running_service_and_leaves_real_sessions_alone(setup, home):
    async with running(certified(home.folder, host="0.0.0.0"), 0, fakes.kit) as service:
        await hold_session(service, "Hello?", session=f"{trial.PREFIX}real")
        assert await asyncio.to_thread(setup) == 0
        assert [session.room for session in Store(home).listings()] == ["Room"]


async def test_it_changes_no_setting_under_a_running_service(setup, home, service, capsys):
    assert await asyncio.to_thread(setup) == 1
    assert "stop it" in capsys.readouterr().err and not home.settings_file.exists()


@pytest.mark.parametrize(("days", "renewed"), [(10, False), (-0.5, True)])
def test_unasked_it_replaces_its_certificate_only_once_that_has_expired(setup, home, capsys, days, renewed):
    before = files(certified(home.folder, timedelta(days=days)))
    assert setup() == 0
    assert (files(home) != before) == renewed and "must pair again" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("address", "code", "why"),
    [
        ("", "123-456-789", "address looks like"),
        ("123-456-789", "", "address looks like"),
        ("127.0.0.1:port", "", "address looks like"),
        ("127.0.0.1:{}", "123-456", "9 digits"),
    ],
)
async def test_pair_names_what_was_mistyped(service, tmp_path, monkeypatch, capsys, address, code, why):
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "laptop"))
    monkeypatch.setattr(sys, "stdin", io.StringIO(code))
    assert main(["pair", address.format(service.url.rpartition(":")[2])]) == 1
    assert why in capsys.readouterr().err


async def test_pair_asks_again_for_a_mistyped_code(service, home, tmp_path, monkeypatch):
    Store(home).roll.save(Person("Ana", "trainee"))
    code = Codes(home).new("Ana")
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "other account"))
    monkeypatch.setattr(
        sys, "stdin", Keyboard(service.url, "12", code.digits[:3] + code.digits[:3] * 2, code)
    )
    assert await asyncio.to_thread(main, ["pair"]) == 0
    assert (await asking.sessions(Home.of_user().address())).you.name == "Ana"


def test_the_shipped_models_raise_the_test_alert(launch):
    process = launch("setup", RUPTUREWATCH_PORT="0", RUPTUREWATCH_SENSITIVITY="quiet")
    assert "A test alert is now showing" in process.communicate(timeout=120)[1] and process.returncode == 0
