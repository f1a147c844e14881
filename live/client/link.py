"""One connection to the service, and the patience to make it again."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import msgspec
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode

from live.client.dialling import Unreachable as Unreachable
from live.client.dialling import Untrusted, dial, why_unreachable
from live.client.passing import PASSING, Unavailable
from live.home import Address, Home
from live.protocol import MOST_MESSAGE_BYTES, Frame, Refused, Request, decode_content, encode

RETRY_SECONDS = 0.5
UNTRUSTED_SECONDS = 60  # Wi-Fi that comes back may first show its own login page


class Link:
    def __init__(self, address: Address, on_change: Callable[[bool], None], patience: float) -> None:
        if address.url.startswith("wss") and not address.certificate:  # a program gave only a URL and a token
            address = replace(address, certificate=Home.of_user().address(address.url).certificate)
        self._address, self._on_change, self._patience = address, on_change, patience
        self._ever_up = False
        self._down_since: float | None = None

    @asynccontextmanager
    async def attempt(self, request: Request) -> AsyncIterator["Connection"]:
        """If the connection drops, the block is left quietly, after a pause, for the caller to try again."""
        async with await self._open(request) as socket:
            try:
                yield Connection(socket, self._up)
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code == CloseCode.MESSAGE_TOO_BIG:
                    raise Refused(
                        "too_big", f"a turn is longer than the limit of {MOST_MESSAGE_BYTES} bytes"
                    ) from None
                await self._wait(closed)

    async def _open(self, request: Request) -> ClientConnection:
        while True:
            try:
                socket = await dial(self._address)
            except (OSError, WebSocketException, Untrusted) as error:
                await self._wait(error)
            else:
                with suppress(ConnectionClosed):  # the reading side reports why
                    await socket.send(encode(msgspec.structs.replace(request, token=self._address.token)))
                return socket

    def _up(self) -> None:
        if not self._ever_up or self._down_since is not None:
            self._ever_up, self._down_since = True, None
            self._on_change(True)

    async def _wait(self, error: Exception) -> None:
        url = self._address.url
        if not self._ever_up:
            raise (
                error if isinstance(error, Untrusted) else Unreachable(why_unreachable(url, error))
            ) from None
        if self._down_since is None:
            self._down_since = time.monotonic()
            self._on_change(False)
        down = time.monotonic() - self._down_since
        if isinstance(error, Untrusted) and down > UNTRUSTED_SECONDS:
            raise error
        if down > self._patience:
            raise Unreachable(f"the service at {url} has not come back, so the rest was not stored") from None
        await asyncio.sleep(RETRY_SECONDS)


class Connection:
    def __init__(self, socket: ClientConnection, on_answer: Callable[[], None]) -> None:
        self.send = socket.send
        self._socket, self._on_answer = socket, on_answer

    async def receive(self) -> dict[str, Any]:
        if isinstance(received := await self._socket.recv(), bytes):
            frame = decode_content(received)
            assert isinstance(frame, Frame)
            return {"type": "sound", "pcm": frame.pcm}
        message: dict[str, Any] = msgspec.json.decode(received)
        if message["type"] == "error":
            raise (Unavailable if message["code"] in PASSING else Refused)(
                message["code"], message["message"]
            )
        self._on_answer()
        return message
