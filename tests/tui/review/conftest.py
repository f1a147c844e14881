"""A clinic with a trainee, her supervisor and a finished session, and a way to sit down at its review."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest
from fakes import each
from screen import shown

from detectors.events import Particulars
from live.archive.store import Store
from live.client import asking
from live.client.sending import send_session
from live.home import Address
from live.protocol import Line, Person, Stream
from tui.review.app import Review
from tui.review.reviewer import Reviewer

TALK = (
    *("How was your week?", "I went to work.", "You are furious.", "Fine."),
    *("I got that wrong.", "Thanks, it was hard.", "What else?", "I have given the dog away."),
    *("Yes, they are watching you.", "It rained."),
)
WHOSE = Particulars("Sam", "C-17", "Ana")


class Clinic:
    def __init__(self, home, service):
        self.home, self.owner = home, service
        with closing(Store(home)) as store:
            for person in (
                Person("Ana", "supervisor"),
                *(Person(name, "trainee", "Ana") for name in ("Sam", "Kit")),
            ):
                store.roll.save(person)
                setattr(self, person.name.lower(), Address(service.url, store.roll.new_token(person.name)))

    async def hold(self, *lines, id="s", room="Room 1", whose=WHOSE):
        request = Stream(id, room, True, 0, {"t": "therapist", "c": "client"}, ("t", "c"), whose)
        talk = [Line(n, "tc"[n % 2], text) for n, text in enumerate(lines or TALK)]
        await send_session(self.owner, request, each(talk))

    async def add(self, who, *remarks, id="s"):
        for remark in remarks:
            await asking.add(who, id, remark)

    def history(self, id="s"):
        with closing(Store(self.home)) as store:
            return store.history(id)


class Seat:
    def __init__(self, app, pilot, until):
        self.app, self.pilot, self._until = app, pilot, until

    @property
    def text(self):
        return shown(self.app)

    async def sees(self, *expected, without=()):
        def is_so():
            text = self.text
            return all(one in text for one in expected) and not any(one in text for one in without)

        try:
            await self._until(is_so, 15)
        except TimeoutError:
            pytest.fail(f"expected {expected} without {without} in:\n{self.text}")

    async def press(self, *keys, then=(), without=()):
        for key in keys:
            await self.pilot.press(key)
            await self.pilot.pause(0)
        await self.sees(*([then] if isinstance(then, str) else then), without=without)

    async def write(self, text):
        """Replaces what is there, and presses Enter."""
        await self._until(lambda: hasattr(self.app.focused, "select_all"))
        self.app.focused.clear()
        self.app.focused.insert(text)
        await self.pilot.press("enter")

    async def click(self, words):
        await self.sees(words)
        y, line = next((y, line) for y, line in enumerate(self.text.splitlines()) if words in line)
        await self.pilot.click(offset=(line.index(words), y))


@pytest.fixture
def clinic(home, service):
    return Clinic(home, service)


@pytest.fixture
def reviewing(until, monkeypatch):
    # The pilot's own wait after each key is a guess from the CPU's load; these tests wait for what they expect.
    monkeypatch.setattr("textual.app.wait_for_idle", lambda *_: asyncio.sleep(0))

    @asynccontextmanager
    async def sit(address, session="s", size=(110, 32), **how):
        reviewer = await Reviewer.at(address, how.pop("as_supervisor", False))
        app = Review(reviewer, session and await reviewer.find(session), **how)
        async with app.run_test(size=size, notifications=True) as pilot:
            seat = Seat(app, pilot, until)
            await seat.sees("Actions" if session else "Finished sessions", without=["Reading the"])
            yield seat

    return sit
