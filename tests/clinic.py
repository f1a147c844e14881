"""People with tokens, and rooms that stay open, for tests of the service."""

import asyncio
import json
from contextlib import asynccontextmanager, closing

from websockets.asyncio.client import connect

from live.archive.store import Store
from live.client.sending import send_session
from live.home import Address
from live.protocol import Line, Person, Stream, encode

ROLES = {"t": "therapist", "c": "client"}


def enrol(home, service, name, role, **more):
    with closing(Store(home)) as store:
        store.roll.save(Person(name, role, **more))
        return Address(service.url, store.roll.new_token(name))


def text_request(session="s", **more):
    return Stream(session, "Room", True, 0, ROLES, ("t", "c"), **more)


async def hold_session(address, *texts, session="s", **more):
    """Lines alternate, from the therapist."""

    async def lines():
        for number, text in enumerate(texts):
            yield Line(number, "tc"[number % 2], text)

    await send_session(address, text_request(session, **more), lines())


class Wire:
    """A connection with nothing of our client in it."""

    def __init__(self, socket):
        self.socket = socket

    async def send(self, *messages):
        for message in messages:
            await self.socket.send(encode(message))

    async def next(self, type, holds=lambda message: True):
        async with asyncio.timeout(60):
            while (message := json.loads(await self.socket.recv()))["type"] != type or not holds(message):
                assert message["type"] != "error", message
        return message


@asynccontextmanager
async def wire(address, request):
    async with connect(address.url, proxy=None, max_queue=None) as socket:
        await socket.send(json.dumps(json.loads(encode(request)) | {"token": address.token}))
        yield Wire(socket)
