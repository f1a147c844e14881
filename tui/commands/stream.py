"""`rupturewatch stream`"""

import asyncio
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from detectors.problems import Problem
from live.archive.microphone import microphone_frames
from live.archive.recordings import Recording, live_frames
from live.client import send_session
from live.home import Home
from live.protocol import RATE, Frame, Line, Stream
from tui import options as shared
from tui.material import Material, audio_request, naming, read_file
from tui.pacing import as_it_comes, paced
from tui.terminal import confirm, progress, tell, tell_link


def arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a file, - for standard input, or an rtsp:// URL"
    )
    source.add_argument(
        "--mic", nargs="?", const="", metavar="DEVICE", help="a microphone; Ctrl-C ends the session"
    )
    parser.add_argument("--room", metavar="NAME", help="shown on the dashboard (default: the file's name)")
    parser.add_argument(
        "--speed", type=shared.not_negative, metavar="X", help="times real time; 0 is as fast as it is taken"
    )
    parser.add_argument("--consent", action="store_true", help="record that everyone has consented")
    shared.speakers(parser)
    shared.particulars(parser)


def run(options: Namespace) -> None:
    if options.file and options.file != "-" and not options.file.startswith(("rtsp://", "rtsps://")):
        path = Path(options.file)
        materials = read_file(path, options.room or path.stem, options)
        _get_consent(options)
        with naming(path):
            asyncio.run(_send_files(materials, 1.0 if options.speed is None else options.speed))
    else:
        _get_consent(options)
        # A camera's URL may hold its password, so it is not used as a name.
        name = "microphone" if not options.file else "standard input" if options.file == "-" else "camera"
        with naming(name):
            asyncio.run(_send_live(options, name))


def _get_consent(options: Namespace) -> None:
    if not options.consent:
        confirm(
            "Has everyone in this session agreed to its being transcribed, analysed and stored?",
            "nothing was sent, as there is no consent; once everyone has agreed, pass --consent",
        )


def _stop_on_interrupt() -> asyncio.Event:
    """The first Ctrl-C ends the session properly, and the second gives up on it."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def stopping(number: int) -> None:
        loop.remove_signal_handler(number)
        tell("ending the session; interrupt again to leave without waiting")
        stop.set()

    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stopping, number)
    return stop


async def _send_files(materials: list[Material], speed: float) -> None:
    stop = _stop_on_interrupt()
    for material in materials:
        content = material.content
        if isinstance(content, Recording):
            await _send(material.request, paced(content.frames(), speed, stop), content.seconds)
        else:
            await _send(material.request, paced(content, speed, stop), len(content))
        if stop.is_set():
            return


async def _send_live(options: Namespace, name: str) -> None:
    request, stop = audio_request(options.room or name, 1, options), _stop_on_interrupt()
    if options.file:
        # Unbuffered: a thread still waiting on a buffered pipe would keep Python from exiting.
        frames = live_frames(open(sys.stdin.fileno(), "rb", 0) if options.file == "-" else options.file)  # noqa: SIM115
    else:
        frames = microphone_frames(options.mic)
    content = as_it_comes(frames, stop)
    # No session is opened for a source that does not work.
    if (first := await anext(content, None)) is None:
        raise Problem(f"{name}: no sound came")

    async def all_of_it() -> AsyncIterator[Frame]:
        yield first
        async for frame in content:
            yield frame

    await _send(request, all_of_it(), None)


async def _send(request: Stream, content: AsyncIterator[Frame | Line], total: float | None) -> None:
    announced = False

    def on_link(up: bool) -> None:
        nonlocal announced
        if announced:
            tell_link(up)
        else:
            print(request.session, flush=True)
        announced = True

    per_unit = RATE if request.channels else 1
    with progress("stored", total, "s" if request.channels else "turn") as bar:
        await send_session(
            Home.of_user().address(),
            request,
            content,
            lambda ack: bar.update(min(ack.offsets) // per_unit - bar.n),
            on_link,
        )
