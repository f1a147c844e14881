"""The sessions being written: opens them for senders, gives each one writer, and ends those whose room has gone."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec.structs import replace
from websockets.asyncio.server import ServerConnection

from detectors.events import Alert
from detectors.problems import Problem
from live import access
from live.archive.database import StoreError
from live.archive.store import Store
from live.pipeline.kit import Kit
from live.protocol import Person, Refused, Stream, encode
from live.server.room import Room
from live.server.writer import DISCONNECTED, Writer, mark_unmonitored

T = TypeVar("T")
log = logging.getLogger("rupturewatch")

ABANDONED_SECONDS = 15 * 60  # longer than a sender keeps trying
THREADS = 16  # most only wait for the recogniser, which has its own
FAULT = "the service failed to process this room"


class Rooms:
    def __init__(
        self,
        store: Store,
        kit: Kit,
        on_stored: Callable[[], None],
        on_alert: Callable[[str, Alert], None] = lambda session, alert: None,
    ) -> None:
        self._store, self._kit, self._on_stored, self._on_alert = store, kit, on_stored, on_alert
        self._threads = ThreadPoolExecutor(THREADS, "rooms")
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.connected: dict[str, Room] = {}
        self._working: dict[str, asyncio.Task[bool]] = {}
        self._gone_since: dict[str, float] = {}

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
                self._working[request.session] = asyncio.create_task(self._work(request.session, room))
            working, ack = self._working[request.session], room.join(socket, request.source)
        receiving = asyncio.create_task(room.receive(socket, access.may(person, "check")))
        try:
            self._on_stored()
            await socket.send(encode(ack))
            opened()
            await asyncio.wait([receiving, working], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                receiving.result()
            await asyncio.shield(working)
        finally:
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
        self._on_stored()

    async def sweep(self, abandoned_after: float = ABANDONED_SECONDS) -> None:
        """Says which open sessions have no room behind them, and in time ends them."""
        for session in await asyncio.to_thread(self._store.unfinished):
            async with self._lock(session.id):
                if session.id not in self.connected:
                    try:
                        await self.in_thread(partial(self._look_in, session.id, abandoned_after))
                    except Exception as error:
                        log.error("could not close session %s: %s", session.id, describe(error))
            self._on_stored()

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def _look_in(self, session: str, abandoned_after: float) -> None:
        if session not in self._gone_since:
            mark_unmonitored(self._store, session, DISCONNECTED)
            self._gone_since[session] = time.monotonic()
        elif time.monotonic() - self._gone_since[session] >= abandoned_after:
            if not self._store.existing(session).ended:
                Writer.resume(self._store, self._kit, session).finish(complete=False)
            del self._gone_since[session]

    def _open(self, request: Stream, person: Person) -> Writer | None:
        if not request.consent:
            raise Refused("no_consent", "a session cannot start until consent is recorded")
        self._gone_since.pop(request.session, None)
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
                    if not room.senders and not room.intake.waiting:
                        await self._let_go(session, DISCONNECTED)
                        return False
            why = ""
            return ended
        finally:
            if self.connected.get(session) is room:
                async with self._lock(session):
                    await self._let_go(session, why)

    async def _let_go(self, session: str, why: str) -> None:
        with suppress(StoreError):  # the sender is told; a full disk must not hide the first error
            await self.in_thread(partial(mark_unmonitored, self._store, session, why))
        del self.connected[session]
        self._working.pop(session).add_done_callback(_seen)
        if why:
            self._gone_since[session] = time.monotonic()
        self._on_stored()

    async def _step(self, session: str, work: Callable[[], object]) -> object:
        async with self._lock(session):
            writer = self.connected[session].writer
            seq, result = writer.seq, await self.in_thread(work)
            while writer.new_alerts:
                self._on_alert(session, writer.new_alerts.pop(0))
        if writer.seq != seq:
            self._on_stored()
        return result

    def _lock(self, session: str) -> asyncio.Lock:
        return self._locks.setdefault(session, asyncio.Lock())


def _seen(task: asyncio.Task[T]) -> None:
    """asyncio would log an exception that nobody fetched, message and all."""
    if not task.cancelled():
        task.exception()


def describe(error: Exception) -> str:
    """Safe to log or send: an unforeseen error's own message might quote the session."""
    return str(error) if isinstance(error, Problem) else type(error).__name__
