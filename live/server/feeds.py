"""Sends events to watchers. Each reads the store at its own pace, so a slow one holds nobody up."""

import asyncio
import re
import time
from collections.abc import Iterable
from itertools import islice

from websockets.asyncio.server import ServerConnection

from detectors.events import Event
from live import access
from live.archive.store import PAGE, Store, parsed
from live.protocol import RATE, Gone, Listing, Person, Refused, Status, Subscribe, Subscribed, encode
from live.server.lookout import Lookout, Who
from live.server.rooms import Rooms

RECENT_SECONDS = 3600
STATUS_SECONDS = 0.5
GATHER_SECONDS = 0.02  # between two reads for the all-rooms feed, so that a busy clinic's come in batches
RECHECK_SECONDS, RECHECKED_AT_ONCE = (
    1,
    100,
)  # sessions that a watcher has been shown, for whether they have gone

Messages = list[str | bytes]
Shown = dict[str, None]  # sessions, the longest unchecked first


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store, self._lookout = store, Lookout(store)
        self._on_duty: list[Who] = []

    def wake(self, session: str | None = None) -> None:
        """Something was stored in that session, or in any."""
        self._lookout.wake(session)

    async def one_session(
        self, socket: ServerConnection, who: Who, session: str, after: int, wait: bool = True
    ) -> None:
        """Returns when the session has ended and all of it has been sent."""
        with self._lookout.watching(socket, who, session, after) as watcher:
            while await watcher.woken():
                ended, count, messages = await asyncio.to_thread(self._page, who(), session, watcher.after)
                watcher.after += count
                for message in messages:
                    await socket.send(message)
                if count >= PAGE:
                    watcher.wake()
                elif ended or not wait:
                    return

    async def all_rooms(self, socket: ServerConnection, who: Who, request: Subscribe) -> None:
        if request.cursor is None:
            open_at = int(time.time()) - RECENT_SECONDS if request.recent else 0
            position = await asyncio.to_thread(self._store.feed_start, open_at or None)
        elif parts := re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", request.cursor):
            position, open_at = map(int, parts.groups())
        else:
            raise Refused("bad_message", "that cursor did not come from this service")
        await socket.send(encode(Subscribed(f"{position}.{open_at}")))
        shown, rechecked = dict.fromkeys(request.showing), 0.0
        with self._lookout.watching(socket, who, None) as watcher:
            while await watcher.woken():
                position, count, messages = await asyncio.to_thread(
                    self._feed_page, who(), position, open_at, shown
                )
                if shown and time.monotonic() - rechecked >= RECHECK_SECONDS:
                    messages += await asyncio.to_thread(self._gone, who(), shown)
                    rechecked = time.monotonic()
                for message in messages:
                    await socket.send(message)
                if count >= PAGE:
                    watcher.wake()
                else:
                    await asyncio.sleep(GATHER_SECONDS)

    async def statuses(self, socket: ServerConnection, who: Who, only: str | None, rooms: Rooms) -> None:
        """Until cancelled. A supervisor who asks for every room's status counts as watching."""
        on_duty = not only and who().role in ("supervisor", "administrator")
        self._on_duty += [who] * on_duty
        try:
            while True:
                await asyncio.sleep(STATUS_SECONDS)
                for id in [only] if only else list(self._lookout.open):
                    session = self._lookout.open.get(id)
                    status = session and access.may(who(), "read", session) and self._status(session, rooms)
                    if status:
                        await socket.send(encode(status))
        finally:
            if on_duty:
                self._on_duty.remove(who)

    def _status(self, session: Listing, rooms: Rooms) -> Status | None:
        watched = any(access.may(who(), "read", session) for who in self._on_duty)
        if not (room := rooms.connected.get(session.id)):
            why = rooms.untold.get(session.id)
            return Status(session.id, 0.0, None, 0.0, watched, why) if why else None
        level = room.intake.level
        seconds = 0.0 if level is None else round(max(room.intake.received) / RATE, 1)
        return Status(session.id, seconds, level, room.lag, watched, room.trouble)

    def _page(self, person: Person, id: str, after: int) -> tuple[bool, int, Messages]:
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

    def _feed_page(
        self, person: Person, position: int, open_at: int, shown: Shown
    ) -> tuple[int, int, Messages]:
        rows = self._store.feed(position, open_at)
        allowed: dict[str, bool] = {}
        messages = []
        for position, body in rows:
            for event in parsed([body]):
                if (id := event.session) not in allowed:
                    allowed[id] = self._readable(person, id)
                if allowed[id] and (fields := access.shown(person, event)):
                    messages.append(encode(fields | {"cursor": f"{position}.{open_at}"}))
                    shown.setdefault(id)
                elif not allowed[id] and id in shown:
                    messages.append(encode(Gone(id)))
                    del shown[id]
        return position, len(rows), messages

    def _gone(self, person: Person, shown: Shown) -> Messages:
        """An erasure leaves no event, and another process may have made it, so it has to be looked for."""
        messages = []
        for id in list(islice(shown, RECHECKED_AT_ONCE)):
            del shown[id]
            session = self._lookout.open.get(id)
            if (session and access.may(person, "read", session)) or self._readable(person, id):
                shown[id] = None
            else:
                messages.append(encode(Gone(id)))
        return messages

    def _readable(self, person: Person, session: str) -> bool:
        try:
            return access.may(person, "read", self._store.existing(session))
        except Refused:  # erased
            return False
