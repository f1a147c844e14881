"""Reads events."""

import math
from collections.abc import AsyncGenerator, Callable
from typing import Any

from msgspec.structs import replace

from live.client.link import Link
from live.client.passing import passing_faults
from live.home import Address
from live.protocol import Subscribe

MOST_SHOWING = 10_000  # ids that fit in one message


async def follow(
    address: Address, request: Subscribe, on_link: Callable[[bool], None] = lambda up: None
) -> AsyncGenerator[dict[str, Any]]:
    """Every event once, in order; with `status`, `Status` and `Gone` too. It ends with the session, if one is named."""
    link = Link(address, on_link, patience=math.inf)
    showing: dict[str, None] = {}  # on the all-rooms feed, so that one erased while we are away is told of
    begun = False
    while True:
        resumed = replace(request, showing=tuple(showing)[-MOST_SHOWING:])
        async with link.attempt(resumed) as connection, passing_faults(lambda: begun):  # noqa: B023
            while (message := await connection.receive())["type"] != "done":
                request = replace(request, cursor=message.pop("cursor", request.cursor))
                if "seq" in message:
                    request = replace(request, after=message["seq"])
                    if request.status and not request.session:
                        showing[message["session"]] = None
                elif message["type"] == "gone":
                    showing.pop(message["session"], None)
                begun = begun or "seq" in message or not request.session
                if "seq" in message or (request.status and message["type"] in ("status", "gone")):
                    yield message
            return


async def check(address: Address) -> None:
    """Raises unless the service is there and takes the token."""
    async with Link(address, lambda up: None, patience=0).attempt(Subscribe()) as connection:
        await connection.receive()
