"""`rupturewatch serve`"""

import asyncio
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from live.home import Home
from live.pipeline.kit import Kit
from live.server.service import running
from live.settings import DEFAULT_PORT
from tui import language_options, loading
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    loading.arguments(parser)
    parser.add_argument("--port", type=_port, default=DEFAULT_PORT, metavar="N", help="default: %(default)s")


def _port(text: str) -> int:
    if not text.isdigit() or int(text) > 65535:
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
    asyncio.run(_serve(options))


async def _serve(options: Namespace) -> None:
    home, stop = Home.of_user(), asyncio.Event()
    async with running(
        home, options.port, lambda: ready_kit(options), language_options.endpoint(options)
    ) as address:
        with suppress(NotImplementedError):  # Windows, where Ctrl-C still stops it
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        tell(f"listening on {address.url}, with data in {home.folder}")
        await stop.wait()
