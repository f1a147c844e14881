"""Listens on loopback, and checks each connection's token."""

import asyncio
import errno
import hmac
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from functools import partial

from filelock import FileLock, Timeout
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from live.access import OWNER
from live.archive.store import Store
from live.client.link import FRAMES_UNLOGGED
from live.home import Address, Home
from live.pipeline.kit import Kit
from live.protocol import MOST_MESSAGE_BYTES, Error, Person, Refused, decode_request, encode
from live.server.feeds import Feeds
from live.server.requests import Requests
from live.server.rooms import Rooms, describe, log
from live.server.rounds import keep_time
from live.server.second_thoughts import SecondThoughts
from live.settings import LOOPBACK
from models.language.endpoint import Endpoint

FIRST_MESSAGE_SECONDS = 10
TOKEN_CHECK_SECONDS = 2
REFUSED_TOKEN = "the service refused the token; check RUPTUREWATCH_TOKEN"


@asynccontextmanager
async def running(
    home: Home, port: int, load: Callable[[], Kit], endpoint: Endpoint | None = None
) -> AsyncIterator[Address]:
    """The port and the folder are claimed before the models load, so a clash is reported at once."""
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        home.create()
        try:
            stack.enter_context(FileLock(home.folder / "service.lock", timeout=0, mode=0o600))
        except Timeout:
            raise Refused(
                "busy", f"{home.folder}: another service is already using this data folder"
            ) from None
        store = stack.enter_context(closing(Store(home)))
        address = Address(_url(listener), home.make_token())
        home.announce(address.url)
        requests = await stack.enter_async_context(_serving(listener, address.token, store, load(), endpoint))
        await requests.rooms.sweep()
        stack.callback(asyncio.create_task(keep_time(store, requests.rooms)).cancel)
        yield address


@asynccontextmanager
async def private(home: Home, load: Callable[[], Kit]) -> AsyncIterator[Address]:
    """For the folder's owner to review its archive when no service is running. Nobody else is told of it."""
    with _listen(0) as listener, closing(Store(home)) as store:
        address = Address(_url(listener), secrets.token_urlsafe(32))
        async with _serving(listener, address.token, store, load(), None):
            yield address


@asynccontextmanager
async def _serving(
    listener: socket.socket, owner_token: str, store: Store, kit: Kit, endpoint: Endpoint | None
) -> AsyncIterator[Requests]:
    def bearer(token: str) -> Person:
        person = (
            OWNER if hmac.compare_digest(token.encode(), owner_token.encode()) else store.roll.bearer(token)
        )
        if not person:
            raise Refused("unauthorized", REFUSED_TOKEN)
        return person

    feeds = Feeds(store)
    with closing(SecondThoughts(endpoint, store, kit)) as second_thoughts:
        requests = Requests(store, kit, Rooms(store, kit, feeds.wake, second_thoughts.ask), feeds)
        try:
            async with serve(
                partial(_converse, bearer=bearer, requests=requests),
                sock=listener,
                origins=[None],  # no web page may connect
                compression=None,
                max_size=MOST_MESSAGE_BYTES,
                logger=FRAMES_UNLOGGED,
            ):
                yield requests
        finally:
            await requests.rooms.close()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is already in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise Refused("busy", f"port {port} {cause}; choose another with --port") from None


def _url(listener: socket.socket) -> str:
    return f"ws://{LOOPBACK}:{listener.getsockname()[1]}"


async def _converse(
    connection: ServerConnection, bearer: Callable[[str], Person], requests: Requests
) -> None:
    with suppress(ConnectionClosed):
        try:
            request = decode_request(await asyncio.wait_for(connection.recv(), FIRST_MESSAGE_SECONDS))
            person = await asyncio.to_thread(bearer, request.token)
            answering = asyncio.create_task(requests.answer(connection, request, lambda: person))
            try:
                # A token that expires or is revoked closes the connections made with it.
                while not (await asyncio.wait([answering], timeout=TOKEN_CHECK_SECONDS))[0]:
                    person = await asyncio.to_thread(bearer, request.token)
            finally:
                answering.cancel()
            await connection.send(encode(answering.result()))
        except Refused as refusal:
            await connection.send(encode(Error(refusal.code, str(refusal))))
        except (ConnectionClosed, TimeoutError):
            return
        except Exception as error:
            log.error("a connection failed: %s", describe(error))
            await connection.send(encode(Error("failed", f"the service failed: {describe(error)}")))
        await _hang_up(connection)


async def _hang_up(connection: ServerConnection) -> None:
    """A sender's unread frames would hold up the closing handshake, and with it the sender's error message."""
    hanging_up = asyncio.create_task(connection.close())
    async for _ in connection:
        pass
    await hanging_up
