"""Refusals that may pass. Work that has begun sits them out, as it does a dropped connection."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from websockets.exceptions import ConnectionClosed

from live.client.dialling import Unreachable
from live.protocol import Refused

PASSING = ("failed", "too_fast", "busy")


class Unavailable(Refused, Unreachable):
    """So that whoever waits for a service that is down also waits for one whose database is."""


@asynccontextmanager
async def passing_faults(begun: Callable[[], bool]) -> AsyncIterator[None]:
    """Use it inside `Link.attempt`."""
    try:
        yield
    except Unavailable:
        if begun():
            raise ConnectionClosed(None, None) from None
        raise
