"""A session while somebody is sending it: connections fill the intake, and one task works through it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from detectors.events import Notice
from detectors.wording import clock
from live.pipeline.checking import checked
from live.pipeline.session import PAUSED
from live.protocol import RATE, TWO_CHANNELS, Ack, Check, End, Frame, Refused, decode_content, encode
from live.server.failures import as_trouble, describe, log
from live.server.intake import Intake
from live.server.writer import STALLED, Writer

STALLED_SECONDS = 10
TICK_SECONDS = 0.5
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.25, 4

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
        self._fault = ""
        self._away: set[int] = set()  # sides that were sending, and are now filled with silence

    @property
    def trouble(self) -> str:
        """It may be impossible to store, so it goes out with the room's status."""
        away = (f"nothing is coming from the {TWO_CHANNELS[source]} side" for source in self._away)
        return self._fault or next(away, "")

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
                self._away.discard(piece.source)
            self.intake.add(piece)
            self._stirred.set()
            while self.intake.is_full and socket.close_code is None:
                await asyncio.sleep(TICK_SECONDS)
        self._ended |= {source for source, own in self.senders.items() if own is socket}
        self._away -= self._ended
        self._stirred.set()

    async def work(self) -> bool:
        """True once the session has ended; false if its senders left first. A fault is waited out while they stay."""
        pause, stuck_at = FIRST_RETRY_SECONDS, None
        while True:
            try:
                if self._fault:
                    await self._recover()
                return await self._work()
            except Refused:
                raise
            except Exception as error:
                if not self._fault:
                    log.error("session %s is held up: %s", self.writer.session, describe(error))
                self._fault = self._fault or as_trouble(error)
            if not self.senders:
                return False
            pause = (
                min(2 * pause, LONGEST_RETRY_SECONDS)
                if stuck_at == self.writer.stored
                else FIRST_RETRY_SECONDS
            )
            stuck_at = self.writer.stored
            await asyncio.sleep(pause)

    @property
    def is_left(self) -> bool:
        """Nobody is sending, and nothing more can be done. What a fault held up, the sender still has."""
        return not self.senders and (bool(self._fault) or not self.intake.waiting)

    async def _recover(self) -> None:
        await self._run(partial(self.writer.recover, self._fault))
        self.intake.rewind(self.writer.stored)
        self._worked_to = max(self.writer.stored)
        self._heard_at = [time.monotonic()] * len(self._heard_at)  # they were waiting for us
        if not self.intake.waiting:
            await self._run(partial(self.writer.monitor, PAUSED if self.intake.paused else ""))
            await self._acknowledge()

    async def _work(self) -> bool:
        stalled = False
        while True:
            self._stirred.clear()
            gone = self._gone()
            if self._is_audio:
                await self._fill(gone)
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
                await self._run(partial(self.writer.monitor, STALLED))
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stirred.wait(), TICK_SECONDS if self._is_audio else None)
        await self._run(self.writer.finish)
        return True

    def _gone(self) -> set[int]:
        """Sources that have ended, or gone quiet although the service is not what holds them up."""
        if self.intake.waiting:
            return self._ended
        overdue = time.monotonic() - STALLED_SECONDS
        return self._ended | {source for source, at in enumerate(self._heard_at) if at < overdue}

    async def _fill(self, gone: set[int]) -> None:
        """One side cannot wait for the other, so what a side says while it is away is lost. That is told."""
        received = self.intake.received
        for source in gone:
            if source not in self._ended | self._away and received[source]:
                if max(received) - received[source] <= RATE:
                    continue  # it holds nothing up, and may yet send what is missing
                message = (
                    f"The {TWO_CHANNELS[source]} side dropped out at {clock(received[source] / RATE)}."
                    " What it says until it is back is not heard."
                )
                await self._run(partial(self.writer.commit, [Notice(code="side_away", message=message)]))
                self._away.add(source)
            self.intake.fill(source)

    async def _step(self) -> None:
        content = self.intake.take()
        if isinstance(content, Check):
            return await self._check(content)
        if await self._run(partial(self.writer.feed, content, self.intake.paused)):
            await self._acknowledge()
        if isinstance(content, list):
            self._worked_to = max(self._worked_to, content[-1].end)

    async def _check(self, draft: Check) -> None:
        """A draft is nothing to keep, so its failure is the sender's to hear of."""
        try:
            answer = await self._run(lambda: checked(self.writer.pipeline.detectors, draft.text, draft.id))
        except Exception as error:
            raise Refused("failed", f"the draft could not be checked: {describe(error)}") from None
        assert isinstance(answer, Struct)
        await self._tell(answer)

    async def _acknowledge(self) -> None:
        self._fault = ""
        self.intake.release(self.writer.stored)
        await self._tell(self._ack())

    def _ack(self) -> Ack:
        return Ack(self.writer.stored, list(self.intake.received), self.writer.seq)

    async def _tell(self, message: Struct) -> None:
        for socket in set(self.senders.values()):
            with suppress(ConnectionClosed):
                await socket.send(encode(message))
