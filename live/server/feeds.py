"""Sends events to watchers. Each reads the store at its own pace, so a slow one holds nobody up."""

import asyncio
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from websockets.asyncio.server import ServerConnection

from detectors.events import Event
from live import access
from live.archive.store import PAGE, Store, parsed
from live.protocol import RATE, Listing, Person, Refused, Status, Subscribe, Subscribed, encode
from live.server.room import Room

RECENT_SECONDS = 3600
POLL_SECONDS = 1  # for what another process stores, and for watchers that have left
STATUS_SECONDS = 0.5

Who = Callable[[], Person]  # as they stand now: cover may be given or taken while they watch


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = asyncio.Event()
        self._on_duty: list[Who] = []

    def wake(self) -> None:
        self._stored.set()
        self._stored = asyncio.Event()

    async def one_session(
        self, socket: ServerConnection, who: Who, session: str, after: int, wait: bool = True
    ) -> None:
        """Returns when the session has ended and all of it has been sent."""
        while socket.close_code is None:
            stored = self._stored
            ended, count, messages = await asyncio.to_thread(self._page, who(), session, after)
            for message in messages:
                await socket.send(message)
            after += count
            if count < PAGE and (ended or not wait):
                return
            if count < PAGE:
                await _wait(stored)

    async def all_rooms(self, socket: ServerConnection, who: Who, request: Subscribe) -> None:
        if request.cursor is None:
            open_at = int(time.time()) - RECENT_SECONDS if request.recent else 0
            position = await asyncio.to_thread(self._store.feed_start, open_at or None)
        elif parts := re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", request.cursor):
            position, open_at = map(int, parts.groups())
        else:
            raise Refused("bad_message", "that cursor did not come from this service")
        await socket.send(encode(Subscribed(f"{position}.{open_at}")))
        while socket.close_code is None:
            stored, before = self._stored, position
            position, messages = await asyncio.to_thread(self._feed_page, who(), position, open_at)
            for message in messages:
                await socket.send(message)
            if position == before:
                await _wait(stored)

    async def statuses(
        self, socket: ServerConnection, who: Who, only: str | None, rooms: Mapping[str, Room]
    ) -> None:
        """Until cancelled. A supervisor who asks for every room's status counts as watching."""
        on_duty = not only and who().role in ("supervisor", "administrator")
        self._on_duty += [who] * on_duty
        try:
            while True:
                await asyncio.sleep(STATUS_SECONDS)
                for session in await asyncio.to_thread(self._store.unfinished):
                    room = rooms.get(session.id)
                    if room and only in (None, session.id) and access.may(who(), "read", session):
                        await socket.send(encode(self._status(session, room)))
        finally:
            if on_duty:
                self._on_duty.remove(who)

    def _status(self, session: Listing, room: Room) -> Status:
        watched = any(access.may(who(), "read", session) for who in self._on_duty)
        level = room.intake.level
        seconds = 0.0 if level is None else round(max(room.intake.received) / RATE, 1)
        return Status(session.id, seconds, level, room.lag, watched)

    def _page(self, person: Person, id: str, after: int) -> tuple[bool, int, list[str | bytes]]:
        # The listing first: if it has ended, the read that follows holds its last event.
        session = self._store.existing(id)
        if not access.may(person, "read", session):
            raise Refused("forbidden", f"session {id} is no longer yours to read")
        # A trainee's view needs a fold of the whole session, so it comes in one page.
        bodies = self._store.events(id, after, -1 if person.role == "trainee" else PAGE)
        events: Iterable[Event] = parsed(bodies)
        if person.role == "trainee" and bodies:
            events = access.for_trainee(events, self._store.history(id) if after else None)
        messages = [encode(fields) for event in events if (fields := access.shown(person, event))]
        return session.ended is not None, len(bodies), messages

    def _feed_page(self, person: Person, position: int, open_at: int) -> tuple[int, list[str | bytes]]:
        rows = self._store.feed(position, open_at)
        allowed: dict[str, bool] = {}
        messages = []
        for position, body in rows:
            for event in parsed([body]):
                if event.session not in allowed:
                    allowed[event.session] = self._readable(person, event.session)
                if allowed[event.session] and (fields := access.shown(person, event)):
                    messages.append(encode(fields | {"cursor": f"{position}.{open_at}"}))
        return position, messages

    def _readable(self, person: Person, session: str) -> bool:
        try:
            return access.may(person, "read", self._store.existing(session))
        except Refused:  # erased a moment ago
            return False


async def _wait(stored: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(stored.wait(), POLL_SECONDS)
