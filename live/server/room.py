"""A session while somebody is sending it: connections fill the intake, and one task works through it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from live.pipeline.checking import checked
from live.protocol import RATE, Ack, Check, End, Frame, Refused, decode_content, encode
from live.server.intake import MOST_WAITING, Intake
from live.server.writer import Writer

STALLED_SECONDS = 10
TICK_SECONDS = 0.5

Run = Callable[[Callable[[], object]], Awaitable[object]]  # off the event loop, as the session's only writer


class Room:
    def __init__(self, writer: Writer, run: Run) -> None:
        self.writer, self._run = writer, run
        request = writer.pipeline.request
        self._is_audio = bool(request.channels)
        self.intake = Intake(request, writer.stored, writer.pipeline.detectors.history.desk.paused)
        self.senders: dict[int, ServerConnection] = {}  # by source
        self._ended: set[int] = set()
        self._heard_at = [time.monotonic()] * len(writer.stored)
        self._worked_to = max(writer.stored)
        self._stirred = asyncio.Event()

    @property
    def lag(self) -> float:
        return round((max(self.intake.received) - self._worked_to) / RATE, 1) if self._is_audio else 0.0

    def join(self, socket: ServerConnection, source: int | None) -> Ack:
        if source is not None and len(self._heard_at) != 2:
            raise Refused("bad_message", "`source` is for a session of two channels")
        for own in range(len(self._heard_at)) if source is None else [source]:
            if older := self.senders.get(own):  # a room that reconnects may leave its old connection hanging
                older.transport.abort()
            self.senders[own], self._heard_at[own] = socket, time.monotonic()
        return self._ack()

    def leave(self, socket: ServerConnection) -> None:
        self.senders = {source: own for source, own in self.senders.items() if own is not socket}
        self._stirred.set()

    async def receive(self, socket: ServerConnection, may_check: bool) -> None:
        """Returns when this sender has ended."""
        while not isinstance(piece := decode_content(await socket.recv()), End):
            if isinstance(piece, Check) and not (may_check and self.writer.pipeline.detectors.history.roles):
                why = "until it is settled who the therapist is" if may_check else "with this token"
                raise Refused("forbidden", f"a draft cannot be checked {why}")
            if isinstance(piece, Frame) and piece.source < len(self._heard_at):
                if self.senders.get(piece.source) is not socket:
                    raise Refused("bad_message", f"this connection does not send source {piece.source}")
                self._heard_at[piece.source] = time.monotonic()
            self.intake.add(piece)
            self._stirred.set()
            while len(self.intake.waiting) >= MOST_WAITING:
                await asyncio.sleep(TICK_SECONDS)
        self._ended |= {source for source, own in self.senders.items() if own is socket}
        self._stirred.set()

    async def work(self) -> bool:
        """True once the session has ended; false if its senders left first. Either way nothing is left waiting."""
        stalled = False
        while True:
            self._stirred.clear()
            gone = self._gone()
            for source in gone if self._is_audio else ():
                self.intake.fill(source)
            if self.writer.pipeline.silent_too_long:
                break
            if self.intake.waiting:
                stalled = False
                await self._step()
            elif self._ended and len(gone) == len(self._heard_at):
                break
            elif not self.senders:
                return False
            elif self._is_audio and len(gone) == len(self._heard_at) and not stalled:
                stalled = True
                await self._run(self.writer.stall)
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stirred.wait(), TICK_SECONDS)
        await self._run(self.writer.finish)
        return True

    def _gone(self) -> set[int]:
        """Sources that have ended, or gone quiet although the service is not what holds them up."""
        if self.intake.waiting:
            return self._ended
        overdue = time.monotonic() - STALLED_SECONDS
        return self._ended | {source for source, at in enumerate(self._heard_at) if at < overdue}

    async def _step(self) -> None:
        content = self.intake.take()
        if isinstance(content, Check):
            detectors = self.writer.pipeline.detectors
            answer = await self._run(partial(checked, detectors, content.text, content.id))
            assert isinstance(answer, Struct)
            return await self._tell(answer)
        if await self._run(partial(self.writer.feed, content, self.intake.paused)):
            await self._tell(self._ack())
        if isinstance(content, list):
            self._worked_to = max(self._worked_to, content[-1].end)

    def _ack(self) -> Ack:
        return Ack(self.writer.stored, list(self.intake.received), self.writer.seq)

    async def _tell(self, message: Struct) -> None:
        for socket in set(self.senders.values()):
            with suppress(ConnectionClosed):
                await socket.send(encode(message))
