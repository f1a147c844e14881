"""Puts the service together, and takes it down in order."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace

from websockets.asyncio.server import serve
from websockets.typing import Origin

from detectors.events import Alert
from live.archive.codes import Codes
from live.archive.store import Store
from live.client.dialling import FRAMES_UNLOGGED
from live.home import Address, Home, service_url
from live.pipeline.kit import Kit
from live.protocol import MOST_MESSAGE_BYTES
from live.server.certificates import Tls, read_tls
from live.server.door import Door
from live.server.failures import Unrepeated
from live.server.feeds import Feeds
from live.server.listener import MOST_STRANGERS, Listener, listen
from live.server.logins import Logins
from live.server.monitoring import Monitoring
from live.server.pairing import Pairing
from live.server.requests import Requests
from live.server.rooms import Rooms
from live.server.rounds import keep_time
from live.server.second_thoughts import SecondThoughts
from live.settings import EVERYWHERE, LOOPBACK
from models.language.endpoint import Endpoint
from models.speech.loading import SpeechModels

TOKEN_CHECK_SECONDS = 2


@asynccontextmanager
async def running(
    home: Home, port: int, load: Callable[[], Kit], endpoint: Endpoint | None = None
) -> AsyncIterator[Address]:
    """The port and the folder are claimed before the models load, so a clash is reported at once."""
    async with AsyncExitStack() as stack:
        tls = read_tls(home.settings)
        home.create()
        stack.enter_context(home.claimed())  # first, or a second start would be told to try another port
        listener = stack.enter_context(listen(home.settings.host, port, secure=bool(tls)))
        store = stack.enter_context(closing(Store(home)))
        home.announce(address := _address(listener, home.make_token(), tls))
        rooms = await stack.enter_async_context(
            _serving(home, listener, tls, address.token, store, load(), endpoint)
        )
        await rooms.sweep()
        stack.callback(asyncio.create_task(keep_time(store, rooms)).cancel)
        yield address


@asynccontextmanager
async def private(home: Home, load: Callable[[], Kit]) -> AsyncIterator[Address]:
    """For the folder's owner to review its archive when no service is running. Nobody else is told of it."""
    with listen(LOOPBACK, 0, secure=False) as listener, closing(Store(home)) as store:
        address = _address(listener, secrets.token_urlsafe(32), None)
        async with _serving(home, listener, None, address.token, store, load(), None):
            yield address


@asynccontextmanager
async def _serving(
    home: Home,
    listener: Listener,
    tls: Tls | None,
    owner_token: str,
    store: Store,
    kit: Kit,
    endpoint: Endpoint | None,
) -> AsyncIterator[Rooms]:
    def on_alert(session: str, alert: Alert) -> None:
        monitoring.count(alert)
        second_thoughts.ask(session, alert)

    def speech() -> SpeechModels:
        models = kit.speech()
        monitoring.unrecognised = models.waiting
        return models

    logins, feeds = Logins(store, owner_token), Feeds(store)
    rooms = Rooms(store, replace(kit, speech=speech), feeds.wake, on_alert)
    monitoring = Monitoring(store, listener, logins, rooms.connected)
    pairing = Pairing(store, Codes(home), logins, tls.der if tls else b"")
    async with AsyncExitStack() as stack:
        second_thoughts = stack.enter_context(closing(SecondThoughts(endpoint, store, kit)))
        stack.push_async_callback(logins.failures.record)
        stack.push_async_callback(rooms.close)
        stack.callback(asyncio.create_task(_keep_checking(logins)).cancel)
        async with serve(
            Door(listener, logins, pairing, Requests(store, kit, rooms, feeds)).converse,
            sock=listener,
            backlog=MOST_STRANGERS,
            ssl=tls.context if tls else None,
            # Programs send no origin, and web pages cannot hide theirs.
            origins=[None, *(Origin(origin.lower().rstrip("/")) for origin in home.settings.origins)],
            process_request=monitoring.answer,
            server_header=None,
            compression=None,
            max_size=MOST_MESSAGE_BYTES,
            logger=FRAMES_UNLOGGED,
        ):
            yield rooms


async def _keep_checking(logins: Logins) -> None:
    failures = Unrepeated()
    while True:
        await asyncio.sleep(TOKEN_CHECK_SECONDS)
        try:
            await logins.check_again()
        except Exception as error:  # the rooms carry on until the store can be read again
            failures.log("could not check the tokens in use", error)
        await logins.failures.record_if_due()


def _address(listener: Listener, token: str, tls: Tls | None) -> Address:
    """As this machine reaches it."""
    host, port = listener.getsockname()[:2]
    url = service_url(LOOPBACK if host in EVERYWHERE else host, port, secure=bool(tls))
    return Address(url, token, tls.pem if tls else "")
