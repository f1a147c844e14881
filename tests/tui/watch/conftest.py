"""The real screen, against a real service."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest
from screen import shown
from textual.events import Paste

from detectors.events import Particulars
from live.archive.store import Store
from live.client.sending import send_session
from live.home import Address
from live.protocol import Line, Person, Stream
from tui.watch.app import Dashboard


class Supervisor:
    def __init__(self, app, pilot, bells, until):
        self.app, self.pilot, self.press, self.bells, self._until = app, pilot, pilot.press, bells, until

    @property
    def screen(self):
        return shown(self.app)

    async def sees(self, *texts, without=()):
        def is_so():
            screen = self.screen
            return all(text in screen for text in texts) and not any(text in screen for text in without)

        try:
            await self._until(is_so, 20)
        except TimeoutError:
            raise AssertionError(f"expected {texts} without {without} on\n{self.screen}") from None

    async def write(self, text, then="enter"):
        await self.sees("Enter done")
        self.app.post_message(Paste(text))
        await self.pilot.pause()
        await self.press(then)

    async def click(self, text, along=0):
        """On the lowest place where it is shown."""
        await self.sees(text)
        await self.pilot.pause()
        y, line = [(y, line) for y, line in enumerate(self.screen.splitlines()) if text in line][-1]
        await self.pilot.click(offset=(line.index(text) + along, y))


@pytest.fixture
def watching(until):
    @asynccontextmanager
    async def watch(address, size=(160, 45)):
        app, bells = Dashboard(address), []
        app.bell = lambda: bells.append(True)
        async with app.run_test(size=size, notifications=True) as pilot:
            await until(lambda: app.board.connected)
            yield Supervisor(app, pilot, bells, until)

    return watch


class TextRoom:
    """Lines alternate, from the therapist."""

    def __init__(self, address, name, particulars):
        self.session, self._lines, self._count = f"s{id(self)}", asyncio.Queue(), 0
        request = Stream(
            self.session, name, True, 0, {"t": "therapist", "c": "client"}, ("t", "c"), particulars
        )
        self._stored, self._changed = -1, asyncio.Event()
        self.sending = asyncio.create_task(send_session(address, request, self._content(), self._on_ack))

    async def _content(self):
        while line := await self._lines.get():
            yield line

    def _on_ack(self, ack):
        self._stored = ack.offsets[0]
        self._changed.set()

    async def say(self, *lines):
        for text in lines:
            self._lines.put_nowait(Line(self._count, "tc"[self._count % 2], text))
            self._count += 1
        async with asyncio.timeout(30):
            while self._stored < self._count:
                self._changed.clear()
                await self._changed.wait()

    async def end(self):
        self._lines.put_nowait(None)
        await self.sending


@pytest.fixture
async def open_room(service):
    rooms = []

    async def start(name, *lines, **particulars):
        rooms.append(room := TextRoom(service, name, Particulars(**particulars)))
        await room.say(*lines)
        return room

    yield start
    for room in rooms:
        room.sending.cancel()
    await asyncio.gather(*(room.sending for room in rooms), return_exceptions=True)


@pytest.fixture
def store(service, home):
    with closing(Store(home)) as opened:
        yield opened


@pytest.fixture
def enrol(service, store):
    def address_of(name, role="supervisor"):
        store.roll.save(Person(name, role))
        return Address(service.url, store.roll.new_token(name))

    return address_of
