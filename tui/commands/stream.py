"""`rupturewatch stream`"""

import asyncio
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from msgspec.structs import replace

from detectors.problems import Problem
from live.archive.microphone import inputs
from live.archive.recordings import Raw
from live.client import asking
from live.home import Home
from live.protocol import RATE, TWO_CHANNELS, Stream
from tui import options as shared
from tui.material import naming
from tui.pacing import Tap
from tui.room.sitting import Sitting
from tui.sources import SILENCE_MINUTES, Content, Source, sources
from tui.terminal import confirm, meter, printable, progress, tell, tell_link

SAMPLE_TYPES = ("s16le", "s16be", "s24le", "s32le", "f32le", "u8", "mulaw", "alaw")
NO_CONSENT = "nothing was sent, as there is no consent; once everyone has agreed, pass --consent"


def arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a file, - for standard input, or an rtsp:// URL"
    )
    source.add_argument(
        "--mic", nargs="?", const="", metavar="DEVICE", help="a microphone, by number or name"
    )
    source.add_argument("--list-mics", action="store_true", help="list this computer's inputs")
    add = parser.add_argument
    add("--other", metavar="FILE|DEVICE", help="the other speaker's own file, or with --mic their input")
    add("--side", choices=TWO_CHANNELS, help="send one speaker, while another computer sends the other")
    add("--session", metavar="ID", help="the session's id, the same on both sides (default: a new one)")
    add(
        "--raw",
        type=_raw,
        metavar="TYPE:RATE",
        help="standard input is bare mono samples, such as s16le:48000",
    )
    add("--room", metavar="NAME", help="shown on the dashboard (default: the file's name)")
    add("--speed", type=shared.not_negative, metavar="X", help="times real time; 0 is as fast as it is taken")
    add(
        "--silence",
        type=shared.not_negative,
        metavar="MINUTES",
        help=f"end the session after this long without speech (default: {SILENCE_MINUTES}; for a file 0, never)",
    )
    add("--consent", action="store_true", help="record that everyone has consented, instead of asking")
    add("--no-screen", action="store_true", help="show a progress line instead of the room's screen")
    shared.speakers(parser)
    shared.particulars(parser)


def _raw(text: str) -> Raw:
    kind, _, rate = text.lower().partition(":")
    if kind not in SAMPLE_TYPES or not rate.isdigit() or not 4000 <= int(rate) <= 384_000:
        raise ArgumentTypeError(f"must be one of {', '.join(SAMPLE_TYPES)}, a colon, and the rate in Hz")
    return Raw(kind, int(rate))


def run(options: Namespace) -> None:
    if options.list_mics:
        if not (found := inputs()):
            raise Problem("this computer has no sound input")
        return print(*map(printable, found), sep="\n")
    to_send = sources(options)
    at_a_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
    on_screen = at_a_terminal and not options.no_screen and options.speed != 0 and len(to_send) == 1
    if not options.consent and not on_screen:
        confirm(
            "Has everyone in this session agreed to its being transcribed, analysed and stored?", NO_CONSENT
        )
    asyncio.run(_send_all(to_send, on_screen, options.consent))


async def _send_all(to_send: list[Source], on_screen: bool, consented: bool) -> None:
    tap = Tap()
    for source in to_send:
        request = await _begin(source.request) if on_screen and not consented else source.request
        sitting = Sitting(Home.of_user().address(), request, tap)
        _stop_on_interrupt(tap)
        with naming(source.name):
            content = await source.open(sitting)
            await (_on_screen(sitting, content) if on_screen else _with_progress(sitting, content, source))
        if tap.stop.is_set():
            return
        if not sitting.sent_all:
            return tell("the session was ended because nobody had spoken for a long time")


async def _begin(request: Stream) -> Stream:
    from tui.room.beginning import Beginning

    form = Beginning(request.particulars, (await asking.people(Home.of_user().address())).people)
    await form.show()
    if form.agreed is None:
        raise Problem(NO_CONSENT)
    return replace(request, particulars=form.agreed)


def _stop_on_interrupt(tap: Tap) -> None:
    """The first Ctrl-C ends the session properly, and the second gives up on it."""
    loop = asyncio.get_running_loop()

    def stopping(number: int) -> None:
        loop.remove_signal_handler(number)
        tell("ending the session; interrupt again to leave without waiting")
        tap.stop.set()

    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stopping, number)


async def _on_screen(sitting: Sitting, content: Content) -> None:
    from tui.room.app import RoomScreen

    try:
        await RoomScreen(sitting, content).show()
    finally:
        if sitting.ack:
            print(sitting.request.session)


async def _with_progress(sitting: Sitting, content: Content, source: Source) -> None:
    per_unit, announced, connected, trouble = RATE if source.request.channels else 1, False, True, ""

    def show() -> None:
        nonlocal announced, connected, trouble
        if not sitting.ack:
            return
        if not announced:
            print(sitting.request.session, flush=True)
        if sitting.connected != connected:
            tell_link(sitting.connected)
        if sitting.unmonitored not in (trouble, ""):
            tell(f"not monitored: {sitting.unmonitored}")
        announced, connected, trouble = True, sitting.connected, sitting.unmonitored
        if source.is_live:
            bar.set_postfix_str(
                " ".join(meter(level, 12) for level in sitting.tap.levels.values()), refresh=False
            )
        bar.update(min(sitting.ack.offsets) // per_unit - bar.n)

    with progress("stored", source.length, "s" if source.request.channels else "turn") as bar:
        sitting.on_change = show
        await sitting.send(content)
