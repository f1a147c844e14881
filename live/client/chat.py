"""A text session held by a program, one exchange at a time. It resumes by itself."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, Self

import msgspec
from websockets.exceptions import ConnectionClosed

from detectors.events import Event, parse
from live.client.link import Connection, Link
from live.client.passing import passing_faults
from live.client.sending import PATIENCE_SECONDS
from live.home import Address
from live.protocol import Ack, Check, Checked, End, Line, Refused, Stream, encode


class Chat:
    def __init__(self, address: Address, request: Stream) -> None:
        self.session = request.session
        self._link, self._request = Link(address, lambda up: None, PATIENCE_SECONDS), request
        self._connection: Connection | None = None
        self._unanswered: Line | Check | End | None = None
        self._ack: Ack | None = None
        self._checked: Checked | None = None
        self._seq = self._drafts = 0
        self._unread: list[Event] = []
        self._changed, self._turn_to_ask = asyncio.Event(), asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._listening = asyncio.create_task(self._listen())
        self._listening.add_done_callback(lambda _: self._changed.set())
        await self._ask(None, lambda: self._ack is not None)
        return self

    async def __aexit__(self, kind: object, *_: object) -> None:
        try:
            if kind is None:
                await self.end()
        finally:
            self._listening.cancel()

    async def say(self, role: Literal["therapist", "client"], text: str) -> list[Event]:
        """Adds a turn. Once it is stored, returns the events since the last call, with all that it caused."""
        async with self._turn_to_ask:
            assert self._ack
            index = self._ack.offsets[0]

            def stored() -> bool:
                return bool(self._ack and self._ack.offsets[0] > index and self._seq >= self._ack.seq)

            await self._ask(Line(index, role, text), stored)
            return self._read()

    async def check(self, draft: str) -> Checked:
        """What the therapist's next turn would score and raise. It is not added to the session."""
        async with self._turn_to_ask:
            self._drafts += 1
            await self._ask(
                Check(draft, self._drafts), lambda: bool(self._checked and self._checked.id == self._drafts)
            )
            assert self._checked
            return self._checked

    async def end(self) -> list[Event]:
        """Returns the last events, the summary among them."""
        async with self._turn_to_ask:
            await self._ask(End(), self._listening.done)
            self._listening.result()
            return self._read()

    def _read(self) -> list[Event]:
        events, self._unread = self._unread, []
        return events

    async def _ask(self, message: Line | Check | End | None, answered: Callable[[], bool]) -> None:
        self._unanswered = message
        await self._send()
        while not answered():
            if self._listening.done():
                self._listening.result()
                raise Refused("ended", f"session {self.session} has ended")
            self._changed.clear()
            await self._changed.wait()
        self._unanswered = None

    async def _send(self) -> None:
        if self._connection and self._unanswered:
            with suppress(ConnectionClosed):  # it is sent again on the next connection
                await self._connection.send(encode(self._unanswered))

    async def _listen(self) -> None:
        while True:
            request = msgspec.structs.replace(self._request, after=self._seq)
            async with self._link.attempt(request) as connection, passing_faults(self._is_worth_a_wait):
                self._connection = connection
                await self._send()
                while (message := await connection.receive())["type"] != "done":
                    self._take(message)
                return

    def _is_worth_a_wait(self) -> bool:
        """A draft that broke a model would break it again."""
        return self._ack is not None and not isinstance(self._unanswered, Check)

    def _take(self, message: dict[str, Any]) -> None:
        if message["type"] == "ack":
            self._ack = msgspec.convert(message, Ack)
        elif message["type"] == "checked":
            self._checked = msgspec.convert(message, Checked)
        elif "seq" in message:
            self._seq = message["seq"]
            self._unread += filter(None, [parse(message)])
        self._changed.set()
