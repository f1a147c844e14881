"""The real screen, against a real service."""

import asyncio

import fakes
import pytest
from fakes import each
from screen import shown
from sounds import SCENE, frames

from detectors.problems import Problem
from live.client import send_session
from live.home import Address
from live.protocol import Line, Stream
from live.server.service import running
from tui.watch.app import Dashboard


def text_room(name, *lines):
    request = Stream(name.replace(" ", "-"), name, True, 0, {"t": "therapist", "c": "client"}, ("t", "c"))
    return request, each([Line(n, "tc"[n % 2], text) for n, text in enumerate(lines)])


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_a_session_fills_the_empty_screen(service, until, size):
    app = Dashboard(service)
    async with app.run_test(size=size) as pilot:
        await until(lambda: "No room is live" in shown(app))
        await send_session(service, Stream("s", "Room 1", True, 1), each(frames(SCENE)))
        await until(lambda: "ended" in shown(app))
        for expected in (
            "Room 1",
            "▲1",
            "◆1",
            "▲ RUPTURE (withdrawal)",
            "C “Fine.”",
            "mended",
            "Thanks, it was hard.",
        ):
            assert expected in shown(app)
        assert "Not enough talk" not in shown(app) and "Coordination" in shown(app)
        assert "◆ INTERPOLATION" in shown(app)
        await pilot.press("a", "down")
        await until(lambda: "The therapist said “furious”" in shown(app))


async def test_a_late_supervisor_sees_all_and_jumps_from_an_alert_to_its_moment(service, until):
    await send_session(
        service, *text_room("Room 1", "How was the eclipse?", "Fine.", *["Go on.", "It rained."] * 60)
    )
    await send_session(service, *text_room("Room 2", "Shall we begin?", "Please."))
    app = Dashboard(service)
    async with app.run_test(size=(100, 30)) as pilot:
        await until(lambda: "Shall we begin?" in shown(app))
        await pilot.press("a", "enter")
        await until(lambda: "Therapist How was the eclipse?" in shown(app))
        await pilot.press("end")
        await until(lambda: "Therapist How was the eclipse?" not in shown(app))
        await pilot.press("n")
        await until(lambda: "Shall we begin?" in shown(app))


async def test_spoken_markup_and_escape_codes_stay_text(service, until):
    _, lines = text_room("x", "[bold]Hello[/] \x1b[31mthere", "Fine.")
    request = Stream("s", "[/]Room\x1b[2J", True, 0, {"t": "therapist", "c": "client"}, ("t", "c"))
    await send_session(service, request, lines)
    app = Dashboard(service)
    async with app.run_test(size=(160, 45)):
        await until(lambda: "ended" in shown(app))
        assert shown(app).count("[bold]Hello[/] [31mthere") == 2
        assert shown(app).count("[/]Room[2J") == 3
        assert "\x1b" not in shown(app)


async def test_it_says_not_monitored_while_the_service_is_away_and_then_misses_nothing(home, until):
    more = asyncio.Event()

    async def talk():
        yield Line(0, "t", "How was it?")
        await more.wait()
        yield Line(1, "c", "You never listen.")

    first = running(home, 0, fakes.kit)
    address = await first.__aenter__()
    sender = asyncio.create_task(send_session(address, text_room("Room 1")[0], talk()))
    app = Dashboard(address)
    async with app.run_test():
        await until(lambda: "How was it?" in shown(app) and "live" in shown(app))
        await first.__aexit__(None, None, None)
        await until(lambda: "NOT MONITORED: no connection" in shown(app))
        more.set()
        async with running(home, int(address.url.rpartition(":")[2]), fakes.kit):
            await asyncio.wait_for(sender, 30)
            await until(lambda: "RUPTURE (confrontation)" in shown(app) and "ended" in shown(app))
            assert shown(app).count("Therapist How was it?") == 1 and "NOT MONITORED" not in shown(app)


async def test_a_refused_token_ends_it_with_the_reason(service):
    with pytest.raises(Problem, match="refused the token"):
        await Dashboard(Address(service.url, "wrong")).show(headless=True)


async def test_a_crash_prints_nothing_that_was_said(service, monkeypatch, capfd):
    await send_session(service, *text_room("Room 1", "The aubergine?"))
    monkeypatch.setattr("tui.watch.app.leaning", lambda turn: int(turn.text))
    with pytest.raises(Problem, match=r"^the dashboard failed with ValueError$"):
        await Dashboard(service).show(headless=True)
    assert "aubergine" not in "".join(capfd.readouterr())
