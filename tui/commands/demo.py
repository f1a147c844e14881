"""`rupturewatch demo`: a service of its own in a temporary folder, a room, and a supervisor."""

import asyncio
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from live.archive.recordings import open_recording
from live.client.following import follow
from live.client.sending import send_session
from live.home import Home
from live.protocol import Subscribe
from live.server.service import running
from tui import language_options, loading
from tui import options as shared
from tui.commands.serve import ready_kit
from tui.material import new_request
from tui.pacing import Tap, paced
from tui.terminal import print_json, tell
from tui.watch.app import Dashboard

SCENE = Path(__file__).parent.parent / "demo" / "scene.opus"


def arguments(parser: ArgumentParser) -> None:
    loading.arguments(parser)
    if parser.get_default("model") == "auto":
        parser.set_defaults(model="base")  # a first try should not wait for a larger download
    parser.add_argument("--headless", action="store_true", help="print the events and exit")
    parser.add_argument(
        "--speed",
        type=shared.not_negative,
        metavar="X",
        help="times real time (default: 1, or 0 if headless)",
    )


def run(options: Namespace) -> int:
    if not options.headless and not sys.stdout.isatty():
        tell("there is no terminal for the dashboard, so the events are printed instead")
        options.headless = True
    with tempfile.TemporaryDirectory(prefix="rupturewatch-demo-") as folder:
        return asyncio.run(_demo(Home(Path(folder)), options))


async def _demo(home: Home, options: Namespace) -> int:
    recording = open_recording(SCENE)
    request = new_request("Demo room", recording.channels)
    speed = float(not options.headless) if options.speed is None else options.speed
    async with running(home, 0, lambda: ready_kit(options), language_options.endpoint(options)) as address:
        opened = asyncio.Event()

        async def supervise() -> int:
            await opened.wait()
            if not options.headless:
                return await Dashboard(address).show()
            async for event in follow(address, Subscribe(request.session)):
                print_json(event)
            return 0

        content = paced(recording.frames(), speed, Tap())
        room = asyncio.create_task(send_session(address, request, content, on_link=lambda up: opened.set()))
        supervisor = asyncio.create_task(supervise())
        try:
            await asyncio.wait([room, supervisor], return_when=asyncio.FIRST_COMPLETED)
            if room.done():
                room.result()
            return await supervisor
        finally:
            room.cancel()
            supervisor.cancel()
            await asyncio.wait([room, supervisor])
