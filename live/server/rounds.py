"""What the service does by the clock, with nobody asking."""

import asyncio
import time
from contextlib import suppress

from detectors.events import Escalated
from live.archive.database import StoreError
from live.archive.store import Store
from live.protocol import Refused
from live.server.rooms import Rooms

SWEEP_SECONDS = 5
ESCALATE_SECONDS = 60  # for a risk alert to be acknowledged, before it goes to every supervisor


async def keep_time(store: Store, rooms: Rooms) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        with suppress(StoreError, Refused):
            await asyncio.to_thread(_escalate, store)
            await rooms.sweep()


def _escalate(store: Store) -> None:
    for session, alert in store.ringing_since(time.time() - ESCALATE_SECONDS):
        store.append(session, [Escalated(alert)])
