"""Checks tokens, at first and for as long as they are in use, and slows an address that keeps failing."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from live.access import OWNER
from live.archive.database import StoreError
from live.archive.people import digest
from live.archive.store import Store
from live.protocol import Person, Refused
from live.server.failed_logins import FailedLogins
from live.settings import LOOPBACK

# An address has this many turns at once, and a failure keeps its turn for a while: one failure a second.
TURNS, FAILURE_SECONDS = 5, 5
WAIT_SECONDS = 12  # for a turn
MOST_REMEMBERED = 10_000  # addresses with a turn in use, and tokens that have worked
REFUSED_TOKEN = "the service refused the token; check RUPTUREWATCH_TOKEN, or pair this computer again"


@dataclass(eq=False)
class Login:
    digest: str
    person: Person  # as they stand now
    lapsed: asyncio.Future[None]


class _Turns:
    """One address's. Only its waiters and its timers refer to it, so it goes when they do."""

    def __init__(self) -> None:
        self._free, self._kept = asyncio.Semaphore(TURNS), 0

    async def take(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_SECONDS):
                    await self._free.acquire()
                    return
            if self._kept:  # otherwise it is only the store that is slow
                raise Refused("busy", "too many logins from this address have failed; try again shortly")

    def give_back(self, failed: bool) -> None:
        self._kept += failed
        if failed:
            asyncio.get_running_loop().call_later(FAILURE_SECONDS, self._forgive)
        else:
            self._free.release()

    def _forgive(self) -> None:
        self._kept -= 1
        self._free.release()


class Logins:
    def __init__(self, store: Store, owner_token: str) -> None:
        self._store, self._owner = store, digest(owner_token)
        self.failures = FailedLogins(store)
        self._turns: WeakValueDictionary[str, _Turns] = WeakValueDictionary()
        self._worked = {(LOOPBACK, self._owner): None}  # the oldest first
        self._open: set[Login] = set()

    async def bearer(self, peer: str, token: str) -> Person:
        """A token that has worked from an address does not queue behind that address's failures."""
        own = peer, digest(token)
        if own in self._worked and (person := await self._look_up(own[1])):
            return person
        self._worked.pop(own, None)
        async with self.attempt(peer):
            if not (person := await self._look_up(own[1])):
                raise Refused("unauthorized", REFUSED_TOKEN)
        self._worked[own] = None
        if len(self._worked) > MOST_REMEMBERED:
            del self._worked[next(iter(self._worked))]
        return person

    @asynccontextmanager
    async def attempt(self, peer: str) -> AsyncIterator[None]:
        """The turn comes before the check, so that many connections at once learn no more than one."""
        shares = peer not in self._turns and len(self._turns) >= MOST_REMEMBERED
        turns = self._turns.setdefault("" if shares else peer, _Turns())
        await turns.take()
        failed = False
        try:
            yield
        except Exception as error:
            if failed := not isinstance(error, StoreError):
                await self.failures.add(peer)
            raise
        finally:
            turns.give_back(failed)

    @contextmanager
    def kept_checked(self, token: str, person: Person) -> Iterator[Login]:
        self._open.add(login := Login(digest(token), person, asyncio.get_running_loop().create_future()))
        try:
            yield login
        finally:
            self._open.discard(login)

    async def check_again(self) -> None:
        """One query, however many are connected."""
        if not (logins := [login for login in self._open if login.digest != self._owner]):
            return
        holding = await asyncio.to_thread(self._store.roll.bearers, {login.digest for login in logins})
        for login in logins:
            if person := holding.get(login.digest):
                login.person = person
            elif not login.lapsed.done():
                login.lapsed.set_result(None)

    async def _look_up(self, own: str) -> Person | None:
        if hmac.compare_digest(own, self._owner):
            return OWNER
        return (await asyncio.to_thread(self._store.roll.bearers, [own])).get(own)


@contextmanager
def not_reading(transport: asyncio.Transport) -> Iterator[None]:
    """So that a stranger who waits for a turn cannot fill the memory."""
    if pausing := not transport.is_closing() and transport.is_reading():
        transport.pause_reading()
    try:
        yield
    finally:
        if pausing and not transport.is_closing():
            transport.resume_reading()
