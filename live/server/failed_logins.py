"""Puts failed logins on the record, without letting a stranger fill it."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress

from live.archive.database import StoreError
from live.archive.store import Store
from live.server.failures import log

ENTRY_SECONDS = 300  # the first failure is recorded at once, and those that follow are added up
MOST_NAMED = 10  # addresses in an entry


class FailedLogins:
    def __init__(self, store: Store) -> None:
        self._store, self.total = store, 0
        self._unrecorded = Counter[str]()
        self._recorded_at = -math.inf

    async def add(self, peer: str) -> None:
        self.total += 1
        is_named = peer in self._unrecorded or len(self._unrecorded) < MOST_NAMED
        self._unrecorded[peer if is_named else "elsewhere"] += 1
        await self.record_if_due()

    async def record_if_due(self) -> None:
        if time.monotonic() - self._recorded_at >= ENTRY_SECONDS:
            await self.record()

    async def record(self) -> None:
        if not self._unrecorded:
            return
        entry = ", ".join(f"{count} from {peer}" for peer, count in self._unrecorded.most_common())
        self._unrecorded, self._recorded_at = Counter(), time.monotonic()
        log.warning("failed logins: %s", entry)
        with suppress(StoreError):
            await asyncio.to_thread(self._store.audit, "unknown", f"failed to log in: {entry}")
