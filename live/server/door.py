"""Sees one connection in and out: room for it, its token, its request, and its last message."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from live.client.pairing import PATH as PAIRING_PATH
from live.protocol import Error, Refused, decode_request, encode
from live.server.failures import Unrepeated, describe
from live.server.listener import Listener
from live.server.logins import REFUSED_TOKEN, Logins, not_reading
from live.server.manners import explain_oversize
from live.server.pairing import Pairing
from live.server.requests import Requests

FIRST_MESSAGE_SECONDS = 10


@dataclass(frozen=True)
class Door:
    listener: Listener
    logins: Logins
    pairing: Pairing
    requests: Requests
    _failures: Unrepeated = field(default_factory=Unrepeated)

    async def converse(self, connection: ServerConnection) -> None:
        explain_oversize(connection)
        with suppress(ConnectionClosed):
            try:
                await connection.send(encode(await self._answer(connection)))
            except Refused as refusal:
                await connection.send(encode(Error(refusal.code, str(refusal))))
            except (ConnectionClosed, TimeoutError):
                return
            except Exception as error:
                self._failures.log("a connection failed", error)
                await connection.send(encode(Error("failed", f"the service failed: {describe(error)}")))
            await _hang_up(connection)

    async def _answer(self, connection: ServerConnection) -> Struct:
        visit = self.listener.visit(remote := connection.remote_address)
        if not visit.is_welcome:
            raise Refused("busy", "the service has as many connections as it allows; try again shortly")
        if connection.request and connection.request.path == PAIRING_PATH:
            return await self.pairing.answer(connection, visit.peer)
        request = decode_request(await asyncio.wait_for(connection.recv(), FIRST_MESSAGE_SECONDS))
        with not_reading(connection.transport):
            person = await self.logins.bearer(visit.peer, request.token)
        self.listener.recognise(remote)
        with self.logins.kept_checked(request.token, person) as login:
            answering = asyncio.create_task(self.requests.answer(connection, request, lambda: login.person))
            try:
                either: list[asyncio.Future[Any]] = [answering, login.lapsed]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if not answering.done():
                    raise Refused("unauthorized", REFUSED_TOKEN)
                return answering.result()
            finally:
                answering.cancel()


async def _hang_up(connection: ServerConnection) -> None:
    """A sender's unread frames would hold up the closing handshake, and with it the sender's error message."""
    hanging_up = asyncio.create_task(connection.close())
    async for _ in connection:
        pass
    await hanging_up
