"""What the service does by the clock, with nobody asking."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from detectors.events import Escalated
from live.archive.erasing.expiry import expire
from live.archive.store import Store
from live.server.failures import describe, log
from live.server.rooms import Rooms

SWEEP_SECONDS = 5
EXPIRY_SECONDS = 60
ESCALATE_SECONDS = 60  # for a risk alert to be acknowledged, before it goes to every supervisor


async def keep_time(store: Store, rooms: Rooms) -> None:
    """Each by itself, so that neither a long erasure nor a failure holds up a risk alert."""
    await asyncio.gather(
        _every(SWEEP_SECONDS, "escalate risk alerts", lambda: asyncio.to_thread(_escalate, store)),
        _every(SWEEP_SECONDS, "look in on the rooms", rooms.sweep),
        _every(EXPIRY_SECONDS, "expire sessions", lambda: asyncio.to_thread(expire, store, time.time())),
    )


async def _every(seconds: float, what: str, work: Callable[[], Awaitable[object]]) -> None:
    trouble = ""
    await asyncio.sleep(SWEEP_SECONDS)
    while True:
        try:
            await work()
            trouble = ""
        except Exception as error:
            if trouble != describe(error):  # once, and not at every round
                log.error("could not %s: %s", what, trouble := describe(error))
        await asyncio.sleep(seconds)


def _escalate(store: Store) -> None:
    for session, alert in store.ringing_since(time.time() - ESCALATE_SECONDS):
        store.append(session, [Escalated(alert)])
