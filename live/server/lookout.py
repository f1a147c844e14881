"""Wakes only the watchers who have something to read, and looks once for all of them at what others store."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from websockets.asyncio.server import ServerConnection

from live import access
from live.archive.database import StoreError
from live.archive.store import Store
from live.protocol import Listing, Person

POLL_SECONDS = 0.5

Who = Callable[[], Person]  # as they stand now: cover may be given or taken while they watch


@dataclass(eq=False)
class Watcher:
    socket: ServerConnection
    who: Who
    after: int  # the last `seq` read, if they follow one session
    _stirred: asyncio.Event = field(default_factory=asyncio.Event)

    def wake(self) -> None:
        self._stirred.set()

    async def woken(self) -> bool:
        """False once they have left."""
        await self._stirred.wait()
        self._stirred.clear()
        return self.socket.close_code is None


class Lookout:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._watchers: dict[str | None, set[Watcher]] = {}  # by session; None is every room
        self._polling: asyncio.Task[None] | None = None
        self.open: dict[str, Listing] = {}  # as of the last look; kept up only while somebody watches

    def wake(self, session: str | None) -> None:
        for followed in (session, None) if session else self._watchers:
            for watcher in self._watchers.get(followed, ()):
                watcher.wake()

    @contextmanager
    def watching(
        self, socket: ServerConnection, who: Who, session: str | None, after: int = 0
    ) -> Iterator[Watcher]:
        watcher = Watcher(socket, who, after)
        watcher.wake()
        self._watchers.setdefault(session, set()).add(watcher)
        polling = self._polling = self._polling or asyncio.create_task(self._poll())
        try:
            yield watcher
        finally:
            self._watchers[session].remove(watcher)
            if not self._watchers[session]:
                del self._watchers[session]
            if not self._watchers:
                polling.cancel()
                self._polling, self.open = None, {}

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS / 2)
            read = {id: min(one.after for one in all) for id, all in self._watchers.items() if id}
            behind: set[str] = set()
            with suppress(StoreError):  # the rooms' statuses must go on, and watchers' departures be seen
                self.open, behind = await asyncio.to_thread(self._look, read)
            for id, watchers in self._watchers.items():
                session = self.open.get(id or "")
                for one in watchers:
                    as_it_was = session and id not in behind and access.may(one.who(), "read", session)
                    if not as_it_was or one.socket.close_code is not None:
                        one.wake()
            await asyncio.sleep(POLL_SECONDS / 2)

    def _look(self, read: dict[str, int]) -> tuple[dict[str, Listing], set[str]]:
        behind = {session for session, after in read.items() if self._store.events(session, after, 1)}
        return {session.id: session for session in self._store.unfinished()}, behind
