"""Refusals that may pass. Work that has begun sits them out, as it does a dropped connection."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from websockets.exceptions import ConnectionClosed

from live.protocol import Refused

PASSING = ("failed", "too_fast", "busy")


@asynccontextmanager
async def passing_faults(begun: Callable[[], bool]) -> AsyncIterator[None]:
    """Use it inside `Link.attempt`."""
    try:
        yield
    except Refused as refusal:
        if refusal.code in PASSING and begun():
            raise ConnectionClosed(None, None) from None
        raise
