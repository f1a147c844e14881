"""`rupturewatch serve`"""

import asyncio
import os
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from msgspec.structs import replace

from live.home import Home
from live.pipeline.kit import Kit
from live.server.certificates import NOTICE, read_certificate, time_left
from live.server.service import running
from live.settings import EVERYWHERE
from tui import language_options, loading
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    loading.arguments(parser)
    settings = Home.of_user().settings
    parser.add_argument(
        "--host", default=settings.host, help="beyond loopback, it needs a certificate (default: %(default)s)"
    )
    parser.add_argument("--port", type=_port, default=settings.port, metavar="N", help="default: %(default)s")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def ready_kit(options: Namespace) -> Kit:
    """With the speech model loaded, so that no room waits for a download."""
    tell("loading the models")
    kit = loading.kit(options)
    speech = kit.speech()
    tell(f"hearing with Whisper {speech.name} on {speech.device.upper()}")
    return kit


def run(options: Namespace) -> None:
    os.umask(0o077)  # also for whatever a library writes
    home = Home.of_user()
    asyncio.run(_serve(Home(home.folder, replace(home.settings, host=options.host)), options))


async def _serve(home: Home, options: Namespace) -> None:
    stop = asyncio.Event()
    async with running(
        home, options.port, lambda: ready_kit(options), language_options.endpoint(options)
    ) as address:
        with suppress(NotImplementedError):  # Windows, where Ctrl-C still stops it
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        _warn(home)
        also = " and this computer's other addresses" * (options.host in EVERYWHERE)
        tell(f"listening on {address.url}{also}, with data in {home.folder}")
        await stop.wait()


def _warn(home: Home) -> None:
    if (certificate := home.settings.certificate) and (
        left := time_left(read_certificate(certificate))
    ) < NOTICE:
        tell(f"{certificate}: expires in {left.days} days")
    if paired := home.paired():
        tell(f"your other commands go to {paired.url} instead, until you delete {home.pairing_file}")
