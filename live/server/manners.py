"""What is done about a connection that asks too often, sends too much, or stops reading."""

import asyncio
import time

from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode
from websockets.protocol import State

from live import limits
from live.protocol import Error, Refused, encode, too_big

LOOK_SECONDS, UNREAD_SECONDS = 2, 60


class Allowances:
    """A token bucket for each token."""

    def __init__(self) -> None:
        self._left: dict[str, tuple[float, float]] = {}  # requests, and as of when

    def spend(self, token: str) -> None:
        now, most = time.monotonic(), limits.MOST_REQUESTS_AT_ONCE
        left, then = self._left.get(token, (most, now))
        if (left := min(left + (now - then) * limits.MOST_REQUESTS_A_SECOND, most)) < 1:
            raise Refused("too_fast", f"this token is past {limits.MOST_REQUESTS_A_SECOND} requests a second")
        self._left[token] = left - 1, now


def explain_oversize(socket: ServerConnection) -> None:
    """The library hangs up as soon as it reads a length past the limit. This gets a typed error in first."""
    protocol, fail = socket.protocol, socket.protocol.fail

    def explained(code: CloseCode | int, reason: str = "") -> None:
        if code == CloseCode.MESSAGE_TOO_BIG and protocol.state is State.OPEN:
            refusal = too_big("a message", limits.MOST_MESSAGE_BYTES, "bytes")
            protocol.send_text(str(encode(Error(refusal.code, str(refusal)))).encode())
        fail(code, reason)

    protocol.fail = explained  # type: ignore[method-assign]


async def drop_if_stalled(socket: ServerConnection) -> None:
    """The library's pings and its closing handshake both queue behind unread messages, and would wait for ever."""
    unsent, moved = 0, time.monotonic()
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        before, unsent = unsent, socket.transport.get_write_buffer_size()
        if not unsent or unsent != before:
            moved = time.monotonic()
        elif socket.state is State.CLOSING or time.monotonic() - moved > UNREAD_SECONDS:
            return socket.transport.abort()
