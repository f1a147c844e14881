"""Sends a session. Whatever the service has not acknowledged stays in memory and is sent again."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import msgspec
from websockets.exceptions import ConnectionClosed

from live.client.link import Connection, Link
from live.client.passing import passing_faults
from live.home import Address
from live.protocol import Ack, End, Frame, Line, Stream, encode, is_stored

# Frames are a tenth of a second. This must exceed what the service holds back while speech is unfinished.
MOST_UNACKNOWLEDGED = 800
PATIENCE_SECONDS = 600


class _Outbox:
    def __init__(self) -> None:
        self.sent: list[Frame | Line] = []
        self.waiting: deque[Frame | Line | End] = deque()
        self.changed = asyncio.Condition()
        self.failure: Exception | None = None
        self.stored: list[int] = []

    async def fill(self, content: AsyncIterator[Frame | Line]) -> None:
        try:
            async for piece in content:
                # A sender that starts again from the top would get no word of these, and wait for ever.
                if not self._is_stored(piece):
                    await self._add(piece)
        except Exception as error:  # the source broke: store what came before, then report it
            self.failure = error
        await self._add(End())

    async def _add(self, piece: Frame | Line | End) -> None:
        async with self.changed:
            await self.changed.wait_for(lambda: len(self.sent) + len(self.waiting) < MOST_UNACKNOWLEDGED)
            self.waiting.append(piece)
            self.changed.notify_all()

    async def drain(self, connection: Connection) -> None:
        self.waiting.extendleft(reversed(self.sent))
        self.sent = []
        with suppress(ConnectionClosed):  # the reading side reports why
            while True:
                async with self.changed:
                    await self.changed.wait_for(lambda: self.waiting)
                piece = self.waiting[0]
                if isinstance(piece, End):
                    return await connection.send(encode(piece))
                self.sent.append(piece)
                self.waiting.popleft()
                await connection.send(encode(piece))

    async def acknowledge(self, offsets: list[int]) -> None:
        async with self.changed:
            self.stored = offsets
            self.sent = [piece for piece in self.sent if not self._is_stored(piece)]
            self.waiting = deque(piece for piece in self.waiting if not self._is_stored(piece))
            self.changed.notify_all()

    def _is_stored(self, piece: Frame | Line | End) -> bool:
        source = piece.source if isinstance(piece, Frame) else 0
        return not isinstance(piece, End) and source < len(self.stored) and is_stored(piece, self.stored)


async def send_session(
    address: Address,
    request: Stream,
    content: AsyncIterator[Frame | Line],
    on_ack: Callable[[Ack], None] = lambda ack: None,
    on_link: Callable[[bool], None] = lambda up: None,
) -> None:
    """Returns once the service has stored all of it and ended the session."""
    link, outbox = Link(address, on_link, PATIENCE_SECONDS), _Outbox()
    filling: asyncio.Task[None] | None = None
    try:
        while True:
            async with link.attempt(request) as connection, passing_faults(lambda: bool(outbox.stored)):
                message = await connection.receive()
                filling = filling or asyncio.create_task(outbox.fill(content))
                draining = asyncio.create_task(outbox.drain(connection))
                try:
                    while message["type"] != "done":
                        if message["type"] == "ack":
                            on_ack(ack := msgspec.convert(message, Ack))
                            await outbox.acknowledge(ack.offsets)
                        message = await connection.receive()
                    break
                finally:
                    draining.cancel()
    finally:
        if filling:
            filling.cancel()
    if outbox.failure:
        raise outbox.failure
