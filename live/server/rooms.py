"""The sessions being written: opens them for senders, gives each one writer, and ends those whose room has gone."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec.structs import replace
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from detectors.events import Alert
from detectors.problems import Problem
from live import access
from live.archive.store import Store
from live.pipeline.kit import Kit
from live.protocol import Person, Refused, Stream, encode
from live.server.failures import describe, log
from live.server.room import Room
from live.server.writer import DISCONNECTED, Writer, mark_unmonitored

T = TypeVar("T")

ABANDONED_SECONDS = 15 * 60  # longer than a sender keeps trying
THREADS = 16  # most only wait for the recogniser, which has its own
FAULT = "the service failed to process this room"


class Rooms:
    def __init__(
        self,
        store: Store,
        kit: Kit,
        on_stored: Callable[[str], None],
        on_alert: Callable[[str, Alert], None] = lambda session, alert: None,
    ) -> None:
        self._store, self._kit, self._on_stored, self._on_alert = store, kit, on_stored, on_alert
        self._threads = ThreadPoolExecutor(THREADS, "rooms")
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.connected: dict[str, Room] = {}
        self._working: dict[str, asyncio.Task[bool]] = {}
        self._gone_since: dict[str, float] = {}
        self.untold: dict[
            str, str
        ] = {}  # why a room that has left is not monitored, until that can be stored

    async def close(self) -> None:
        """Finishes what has been received."""
        await asyncio.gather(*self._working.values(), return_exceptions=True)
        self._threads.shutdown()

    async def take(
        self, socket: ServerConnection, request: Stream, person: Person, opened: Callable[[], None]
    ) -> None:
        """Returns once the session has ended and all of it is stored."""
        async with self._lock(request.session):
            if not (room := self.connected.get(request.session)):
                if not (writer := await self.in_thread(partial(self._open, request, person))):
                    return opened()  # the sender missed our last word
                room = self.connected[request.session] = Room(writer, partial(self._step, request.session))
                self.untold.pop(request.session, None)
                self._gone_since.pop(request.session, None)
                self._working[request.session] = asyncio.create_task(self._work(request.session, room))
            working, ack = self._working[request.session], room.join(socket, request.source)
        receiving = asyncio.create_task(room.receive(socket, access.may(person, "check")))
        closed = asyncio.create_task(socket.wait_closed())
        try:
            self._on_stored(request.session)
            await socket.send(encode(ack))
            opened()
            await asyncio.wait([receiving, working], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                receiving.result()
            await asyncio.wait([closed, working], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise ConnectionClosed(None, None)
            working.result()
        finally:
            closed.cancel()
            receiving.cancel()
            receiving.add_done_callback(_seen)
            room.leave(socket)

    async def rewrite(self, session: str, change: Callable[[Writer], None]) -> None:
        """Changes a session through its writer, whether it is live, waiting for its room, or over."""
        async with self._lock(session):
            room = self.connected.get(session)
            await self.in_thread(
                lambda: change(room.writer if room else Writer.resume(self._store, self._kit, session))
            )
        self._on_stored(session)

    async def sweep(self, abandoned_after: float = ABANDONED_SECONDS) -> None:
        """Says which open sessions have no room behind them, and in time ends them."""
        known = {*self._gone_since, *self.untold}
        unfinished = {session.id for session in await asyncio.to_thread(self._store.unfinished)}
        for erased in known - unfinished:
            self._gone_since.pop(erased, None)
            self.untold.pop(erased, None)
        for session in unfinished - self.connected.keys():
            async with self._lock(session):
                if session not in self.connected:
                    await self._look_in(session, abandoned_after)

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def _look_in(self, session: str, abandoned_after: float) -> None:
        if session not in self._gone_since or session in self.untold:
            await self._mark(session, self.untold.get(session, DISCONNECTED))
        elif time.monotonic() - self._gone_since[session] >= abandoned_after:
            try:
                await self.in_thread(partial(self._abandon, session))
            except Exception as error:
                log.error("could not close session %s: %s", session, describe(error))
            self._on_stored(session)

    def _abandon(self, session: str) -> None:
        if not self._store.existing(session).ended:
            Writer.resume(self._store, self._kit, session).finish(complete=False)

    async def _mark(self, session: str, why: str) -> None:
        self._gone_since.setdefault(session, time.monotonic())
        self.untold[session] = why
        with suppress(Problem):  # a full disk, or the session was erased
            await self.in_thread(partial(mark_unmonitored, self._store, session, why))
            self.untold.pop(session, None)
        self._on_stored(session)

    def _open(self, request: Stream, person: Person) -> Writer | None:
        if not (progress := self._store.progress(request.session)):
            particulars = self._store.roll.completed(request.particulars)
            particulars = replace(particulars, consent_by=particulars.consent_by or person.name)
            return Writer.start(
                self._store, self._kit, replace(request, particulars=particulars), person.name
            )
        if progress.ended and not progress.complete:
            raise Refused(
                "ended",
                f"session {request.session} was closed while its room was away, so the rest is not stored",
            )
        return None if progress.ended else Writer.resume(self._store, self._kit, request.session)

    async def _work(self, session: str, room: Room) -> bool:
        """Holds the lock as it lets go of the room, so that a sender either joins in time or opens it afresh."""
        why = FAULT
        try:
            while not (ended := await room.work()):
                async with self._lock(session):
                    if room.is_left:
                        await self._let_go(session, DISCONNECTED)
                        return False
            why = ""
            return ended
        finally:
            if self.connected.get(session) is room:
                async with self._lock(session):
                    await self._let_go(session, why)

    async def _let_go(self, session: str, why: str) -> None:
        try:
            if why:
                await self._mark(session, why)
        finally:
            del self.connected[session]
            self._working.pop(session).add_done_callback(_seen)

    async def _step(self, session: str, work: Callable[[], object]) -> object:
        async with self._lock(session):
            writer = self.connected[session].writer
            result = await self._published(writer, work)
            if writer.unadvised:
                await self._published(writer, writer.advise)
            while writer.new_alerts:
                self._on_alert(session, writer.new_alerts.pop(0))
        return result

    async def _published(self, writer: Writer, work: Callable[[], object]) -> object:
        seq, result = writer.seq, await self.in_thread(work)
        if writer.seq != seq:
            self._on_stored(writer.session)
        return result

    def _lock(self, session: str) -> asyncio.Lock:
        return self._locks.setdefault(session, asyncio.Lock())


def _seen(task: asyncio.Task[T]) -> None:
    """asyncio would log an exception that nobody fetched, message and all."""
    if not task.cancelled():
        task.exception()
