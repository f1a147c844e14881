"""A service for as long as setup needs one. It has a thread, so that the questions can wait for their answers."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from live.home import Address, Home
from live.server.service import running
from tui import loading


@contextmanager
def serving_meanwhile(home: Home) -> Iterator[Address]:
    """It leaves the speech model, which may be a long download, to the first room that needs it."""
    loading.arguments(parser := ArgumentParser())
    parser.set_defaults(command="setup")
    started, stop = Future[Address](), Future[None]()

    async def serve() -> Address:
        async with running(home, home.settings.port, lambda: loading.kit(parser.parse_args([]))) as address:
            started.set_result(address)
            await asyncio.wrap_future(stop)
        return address

    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(lambda: asyncio.run(serve()))
        try:
            yield wait([started, ended], return_when="FIRST_COMPLETED").done.pop().result()
        finally:
            stop.set_result(None)
