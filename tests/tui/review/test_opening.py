"""Getting in: the command, the list, and a service that is away."""

import fakes
import pytest
from fakes import each

from detectors.events import Particulars
from detectors.problems import Problem
from live.client import Unreachable
from live.client.sending import send_session
from live.protocol import Line, Stream
from live.server.service import running
from tui.cli import main
from tui.commands.review import reaching
from tui.review.reviewer import Reviewer


async def hold(address):
    request = Stream("s", "Room 1", True, 0, {"t": "therapist"}, ("t", "c"))
    await send_session(address, request, each([Line(0, "t", "Go on."), Line(1, "c", "Fine.")]))


async def test_the_list_says_what_to_do_while_empty_and_filters_by_any_words(clinic, reviewing):
    async with reviewing(clinic.sam, session=None, size=(80, 24)) as seat:
        await seat.press("enter", "g", then="You have no finished session yet")
        await clinic.hold("Hello?", id="a", room="Attic")
        await clinic.hold("Hello?", id="b", room="Cellar")
        await clinic.hold("Hello?", id="c", room="Garage", whose=Particulars("Kit"))
        await seat.press("ctrl+r", then=["Attic", "Cellar"], without=["Garage"])
        await seat.press("slash", *"at c-", then="Attic", without=["Cellar"])
        await seat.press("z", then="No session matches")
        await seat.press("escape", then=["Attic", "Cellar"])
        for number in (1, 2):
            await clinic.hold("Hello?", id=f"r{number}", room=f"Room {number}")
        await seat.press("ctrl+r", "slash", *"room 2", then="Room 2", without=["Room 1"])


async def test_a_session_that_cannot_be_opened_says_why(clinic):
    await clinic.hold()
    for who, id, why in ((clinic.kit, "s", "is not yours"), (clinic.ana, "nope", "does not exist")):
        with pytest.raises(Problem, match=why):
            await (await Reviewer.at(who)).find(id)
    with pytest.raises(Problem, match="does not open the supervisor's view"):
        await Reviewer.at(clinic.sam, as_supervisor=True)


async def test_what_was_typed_outlasts_a_lost_service(home, reviewing):
    first = running(home, 0, fakes.kit)
    address = await first.__aenter__()
    await hold(address)
    async with reviewing(address) as seat:
        await first.__aexit__(None, None, None)
        await seat.press("r")
        await seat.write("I rushed.")
        await seat.sees("Not saved: no service is running", "press the same key")
        await seat.press("q", then="leaving loses it")
        await seat.press("escape", "ctrl+r", then=["Ctrl+R tries again", "Possible withdrawal"])
        async with running(home, int(address.url.rpartition(":")[2]), fakes.kit):
            await seat.press("r", then="I rushed.")
            await seat.press("enter", then="owner, reflection: I rushed.", without=["Ctrl+R", "saving…"])


async def test_with_no_service_it_opens_the_archive_itself(home, reviewing, monkeypatch):
    monkeypatch.setattr("live.pipeline.kit.load_kit", lambda sensitivity, choices: fakes.kit())
    async with running(home, 0, fakes.kit) as stopped:
        await hold(stopped)
    async with reaching(home) as address, reviewing(address) as seat:
        await seat.press("down", "s", then="★")
    monkeypatch.setenv("RUPTUREWATCH_TOKEN", "somebody else's")
    async with reaching(home) as address:
        with pytest.raises(Problem, match="refused the token"):
            await Reviewer.at(address)


async def test_with_neither_service_nor_archive_it_says_so(home, monkeypatch, tmp_path):
    async with running(type(home)(tmp_path / "other"), 0, fakes.kit) as stopped:
        monkeypatch.setenv("RUPTUREWATCH_SERVER", stopped.url)
    with pytest.raises(Problem, match=r"no sessions are stored in .* no service is running"):
        async with reaching(home):
            pass


async def test_its_own_service_scores_by_the_sites_settings(home, monkeypatch, tmp_path):
    async with running(home, 0, fakes.kit) as stopped:
        await hold(stopped)
    (own := tmp_path / "own.csv").write_text(
        "scale,sign,statement\n"
        + "".join(f"{scale},{sign},We {scale}\n" for scale in ("task", "bond", "goal") for sign in "+-")
    )
    monkeypatch.setenv("RUPTUREWATCH_SENSITIVITY", "quiet")
    monkeypatch.setenv("RUPTUREWATCH_INVENTORY", str(own))
    loaded = []
    monkeypatch.setattr(
        "live.pipeline.kit.load_kit",
        lambda sensitivity, choices: loaded.append((sensitivity, len(choices.statements))) or fakes.kit(),
    )
    async with reaching(home.of_user()):
        assert loaded == [("quiet", 6)]


async def test_a_service_that_fails_is_not_taken_for_a_stopped_one(home, service, monkeypatch):
    monkeypatch.setattr("live.archive.store.Store.newest", lambda *given, **named: 1 / 0)
    with pytest.raises(Problem, match="the service failed"):
        async with reaching(home):
            pass


async def test_a_paired_computer_never_shows_a_stale_archive_of_its_own(home):
    async with running(home, 0, fakes.kit) as stopped:
        await hold(stopped)
    home.pair(stopped)
    with pytest.raises(Unreachable):
        async with reaching(home):
            pass


def test_with_no_terminal_it_names_the_report(capsys):
    assert main(["review"]) == 1
    assert "rupturewatch report" in capsys.readouterr().err


async def test_long_names_leave_the_list_readable_on_a_small_screen(clinic, reviewing):
    whose = Particulars("Alexandra Papadopoulos-Smith", "Tuesday group C-17", "Ana")
    await clinic.hold("Hello?", id="a-long-id", room="The psychology clinic, upstairs, room 2", whose=whose)
    async with reviewing(clinic.owner, session=None, size=(80, 24)) as seat:
        await seat.sees("m 2  Alex", "C-17  Ana", "Supervisor", without=["Sess", "a-long"])
        await seat.press("slash", "z", "enter", "z", then=["No session matches", "q Quit"], without=["z z"])
        await seat.press("escape", "slash", *"a-l", then="m 2  Alex")
