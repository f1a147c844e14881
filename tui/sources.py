"""Turns `stream`'s command line into sessions to send. Nothing is heard until a source is opened."""

import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from detectors.problems import Problem
from live.archive.microphone import microphone_frames
from live.archive.recordings import Recording, RecordingError, live_frames
from live.protocol import TWO_CHANNELS, Frame, Line, Stream
from tui.material import Material, audio_request, naming, read_file
from tui.pacing import as_it_comes, as_one_side, paced
from tui.room.sitting import Sitting

Content = AsyncIterator[Frame | Line]
SILENCE_MINUTES = 15


@dataclass(frozen=True)
class Source:
    name: str  # for messages: never a camera's URL, which may hold its password
    request: Stream
    open: Callable[[Sitting], Awaitable[Content]]
    length: float | None = None  # in seconds or turns
    is_live: bool = False


def sources(options: Namespace) -> list[Source]:
    if options.side and (options.other or not options.session):
        raise Problem(
            "--side sends one speaker of a session, so it needs --session and does not go with --other"
        )
    if options.raw and options.file != "-":
        raise Problem("--raw describes standard input, so FILE must be -")
    if not options.file or options.file == "-" or options.file.startswith(("rtsp://", "rtsps://")):
        return [_live(options)]
    path = Path(options.file)
    materials = read_file(path, options.room or path.stem, options, options.other and Path(options.other))
    if options.session and len(materials) > 1:
        raise Problem(f"{path}: it holds several conversations, and --session names one")
    with naming(path):
        return [_file(path, material, options) for material in materials]


def _file(path: Path, material: Material, options: Namespace) -> Source:
    content, request = material.content, material.request
    if options.side:
        if not isinstance(content, Recording):
            raise RecordingError("--side goes with sound, not a transcript")
        content, request = (
            Recording(content.path, 1, content.seconds),
            audio_request(request.room, 2, options),
        )

    async def open(sitting: Sitting) -> Content:
        pieces = content.frames() if isinstance(content, Recording) else content
        if options.side:
            side = TWO_CHANNELS.index(options.side)
            pieces = (Frame(side, piece.offset, piece.pcm) for piece in pieces if isinstance(piece, Frame))
        return paced(pieces, 1.0 if options.speed is None else options.speed, sitting.tap)

    length = content.seconds if isinstance(content, Recording) else len(content)
    return Source(str(path), _as_asked(request, options, silence=0), open, length)


def _live(options: Namespace) -> Source:
    name = "microphone" if not options.file else "standard input" if options.file == "-" else "camera"
    if options.other and options.file:
        raise Problem(f"--other goes with --mic or with a file, not with the {name}")
    with naming(name):
        request = audio_request(options.room or name, 2 if options.other or options.side else 1, options)

    async def open(sitting: Sitting) -> Content:
        content = as_it_comes(_listen(options), sitting.tap)
        # No session is opened for a source that does not work.
        if (first := await anext(content, None)) is None:
            raise RecordingError("no sound came")

        async def all_of_it() -> AsyncIterator[Frame]:
            yield first
            async for frame in content:
                yield frame

        if not options.side:
            return all_of_it()
        side = TWO_CHANNELS.index(options.side)
        return as_one_side(all_of_it(), side, lambda: sitting.ack.received if sitting.ack else [0, 0])

    return Source(name, _as_asked(request, options, SILENCE_MINUTES), open, is_live=True)


def _listen(options: Namespace) -> list[Iterator[Frame]]:
    if not options.file:
        return [microphone_frames(device) for device in (options.mic, options.other) if device is not None]
    # Unbuffered: a thread still waiting on a buffered pipe would keep Python from exiting.
    return [
        live_frames(open(sys.stdin.fileno(), "rb", 0) if options.file == "-" else options.file, options.raw)
    ]


def _as_asked(request: Stream, options: Namespace, silence: float) -> Stream:
    minutes = silence if options.silence is None else options.silence
    return replace(
        request,
        session=options.session or request.session,
        source=TWO_CHANNELS.index(options.side) if options.side else None,
        ends_after_silence=60 * minutes or None,
    )
