"""The room's real screens, against a real service."""

import asyncio
import queue
from unittest.mock import AsyncMock

import pytest
from clinic import enrol, wire
from screen import shown
from sounds import SCENE, frames, sound

from detectors.events import Particulars
from detectors.events.remarks import HELP, Acknowledged, Cue, Paused
from detectors.history import History
from detectors.problems import Problem
from live.client import asking
from live.protocol import Frame, Person, Stream, Subscribe
from tui.pacing import Tap, as_it_comes, as_one_side
from tui.room.app import RoomScreen
from tui.room.beginning import Beginning
from tui.room.sitting import Sitting

PEOPLE = [Person("Ana [/]", "trainee"), Person("Ben", "trainee"), Person("Dr. Lee", "supervisor")]


class Microphone:
    def __init__(self):
        self._frames = queue.Queue()

    def hear(self, samples):
        for frame in frames(samples):
            self._frames.put(frame)

    def __iter__(self):
        while frame := self._frames.get():
            yield frame
            self._frames.task_done()

    async def drained(self):
        await asyncio.to_thread(self._frames.join)


@pytest.fixture
async def room(home, service, until):
    microphone = Microphone()
    sitting = Sitting(enrol(home, service, "room-1", "room"), Stream("s", "Room [bold]1", True, 1))
    app = RoomScreen(sitting, as_it_comes([iter(microphone)], sitting.tap))
    yield app, microphone
    microphone._frames.put(None)


async def history(service):
    return History.of(await asking.stored(service, "s"))


async def test_a_session_starts_only_with_consent_and_with_the_people_picked():
    app = Beginning(Particulars(consent_form="F2"), PEOPLE)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("enter", "down", "enter", "tab", *"K7", "ctrl+s")
        assert app.agreed is None and "Ana [/]" in shown(app)
        assert "✓" not in shown(app)
        await pilot.press("space")
        assert shown(app).count("✓") == 1
        await pilot.click("#listening")
        await pilot.click("Button")
    assert app.agreed == Particulars("Ana [/]", "K7", "", ("listening",), "Ana [/]", "F2")


async def test_the_client_sees_no_alert_and_a_cue_stays_folded_until_opened(room, service, until):
    app, microphone = room
    async with app.run_test(size=(80, 24)) as pilot:
        await until(lambda: "Transcribing" in shown(app) and "No supervisor is watching" in shown(app))
        async with wire(service, Subscribe(status=True)) as supervisor:
            microphone.hear(SCENE)
            await supervisor.next("alert")
            await asking.add(service, "s", Cue("Slow [/] down\x1b[31m"))
            await until(
                lambda: "A message is waiting" in shown(app) and "A supervisor is watching" in shown(app)
            )
            assert "Room [bold]1" in shown(app) and "Level" in shown(app)
            assert not any(
                word in shown(app).lower() for word in ("slow", "rupture", "interpolation", "furious")
            )
            await pilot.press("m")
            await until(lambda: "Slow [/] down[31m" in shown(app))
            assert (await supervisor.next("cue_read"))["by"] == "room-1"
            await pilot.press("m", "c")
            await supervisor.next("help_wanted")
            await until(lambda: "asked to come in" in shown(app) and "Slow" not in shown(app))
            await asking.add(service, "s", Acknowledged(HELP, "on my way"))
            await until(lambda: "asked to come in" not in shown(app) and "call has been seen" in shown(app))


async def test_a_call_that_reaches_nobody_says_so_and_is_tried_again(room, service, until, monkeypatch):
    app, _ = room
    monkeypatch.setattr("tui.room.sitting.RETRY_SECONDS", 0.01)
    async with app.run_test(size=(80, 24)) as pilot:
        await until(lambda: "Transcribing" in shown(app))
        with monkeypatch.context() as patch:
            patch.setattr("live.client.asking.add", AsyncMock(side_effect=Problem("no service")))
            await pilot.press("c")
            await until(lambda: "has not got through" in shown(app) and "another way" in shown(app))
        await until(lambda: "No supervisor is watching. Your call is waiting." in shown(app))
        assert "another way" in shown(app) and (await history(service)).desk.help_wanted


async def test_what_is_said_while_either_end_has_paused_never_leaves_the_room(room, service, until):
    app, microphone = room

    async def say(line):
        microphone.hear(sound((0, line, 2), 2))
        await microphone.drained()

    async with app.run_test(size=(80, 24)) as pilot:
        await until(lambda: "Transcribing" in shown(app))
        async with wire(service, Subscribe("s")) as supervisor:
            await pilot.press("p")
            await until(lambda: "PAUSED" in shown(app))
            await say("Fine.")
            await supervisor.next("paused")
            await pilot.press("p")
            await until(lambda: "PAUSED" not in shown(app))
            await say("How was your week?")
            await supervisor.next("utterance")
            await asking.add(service, "s", Paused(True))
            await until(lambda: "PAUSED" in shown(app))
            await say("You are furious.")
            await pilot.press("e", "enter")
            await supervisor.next("session_ended")
    assert [turn.text for turn in (await history(service)).turns] == ["How was your week?"]


async def test_a_silent_output_device_is_kept_in_step_with_the_microphone():
    nothing = queue.Queue()
    sent = [frame async for frame in as_it_comes([frames(sound(3)), iter(nothing.get, None)], Tap())]
    nothing.put(None)
    assert [max(frame.end for frame in sent if frame.source == source) for source in (0, 1)] == [
        48_000,
        38_400,
    ]


async def test_a_side_that_joins_late_starts_where_the_other_has_got_to():
    async def content():
        yield Frame(0, 0, b"ab")

    sent = [frame async for frame in as_one_side(content(), 1, lambda: [20_000, 1_000])]
    assert [(frame.source, frame.offset, frame.end) for frame in sent] == [
        (1, 1_000, 17_000),
        (1, 17_000, 20_000),
        (1, 20_000, 20_001),
    ]


async def test_the_room_is_told_when_the_service_cannot_store_it(room, until, monkeypatch):
    app, _ = room
    async with app.run_test(size=(80, 24)):
        await until(lambda: "Transcribing" in shown(app))
        with monkeypatch.context() as patch:
            patch.setattr("live.server.room.Room.trouble", "the disk is full")
            await until(lambda: "NOT MONITORED: the disk is full" in shown(app))
        await until(lambda: "Transcribing" in shown(app))
