"""Hands a session's content to the client at the pace of speech."""

import asyncio
import math
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from live.protocol import RATE, Frame, Line

WORDS_A_SECOND = 2.5  # for a transcript with no times
PAUSED_POLL_SECONDS = 0.2
METER_FLOOR = -60  # decibels
MOST_BEHIND = RATE // 2


def _timed(content: Iterable[Frame | Line]) -> Iterator[tuple[float, Frame | Line]]:
    """Each piece, with when it is due."""
    spoken, origin = 0.0, None
    for piece in content:
        if isinstance(piece, Frame):
            yield piece.offset / RATE, piece
            continue
        if piece.start is not None:
            origin = piece.start - spoken if origin is None else origin
            spoken = piece.start - origin
        yield spoken, piece
        spoken += len(piece.text.split()) / WORDS_A_SECOND


@dataclass
class Tap:
    """How the people in a room, and their supervisor, hold or end what is being sent."""

    stop: asyncio.Event = field(default_factory=asyncio.Event)
    paused: bool = False
    levels: dict[int, float] = field(default_factory=dict)  # by source, from 0 to 1

    def metered(self, frame: Frame) -> Frame:
        samples = np.frombuffer(frame.pcm, "<i2").astype(np.float32)
        decibels = 20 * math.log10(max(float(samples.std()) if samples.size else 0, 1e-3) / 32768)
        self.levels[frame.source] = min(max(1 - decibels / METER_FLOOR, 0.0), 1.0)
        return frame

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stop.wait(), seconds)


async def paced(content: Iterable[Frame | Line], speed: float, tap: Tap) -> AsyncIterator[Frame | Line]:
    """A file waits while it is paused, so none of it is lost."""
    began = time.monotonic()
    for due, piece in _timed(content):
        if speed and (wait := began + due / speed - time.monotonic()) > 0:
            await tap.sleep(wait)
        while tap.paused and not tap.stop.is_set():
            await tap.sleep(PAUSED_POLL_SECONDS)
            began += PAUSED_POLL_SECONDS
        if tap.stop.is_set():
            return
        yield tap.metered(piece) if isinstance(piece, Frame) else piece


async def as_it_comes(sources: Sequence[Iterator[Frame]], tap: Tap) -> AsyncIterator[Frame]:
    """Live sources wait for nobody, so a thread keeps reading each while the service is away.

    While paused, their sound is replaced by silence as it is read.
    """
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[Frame | Exception | None] = asyncio.Queue()

    def read(source: int) -> None:
        with suppress(RuntimeError):  # the loop has closed
            try:
                for frame in sources[source]:
                    if tap.stop.is_set():
                        break
                    pcm = bytes(len(frame.pcm)) if tap.paused else frame.pcm
                    loop.call_soon_threadsafe(queue.put_nowait, tap.metered(Frame(source, 0, pcm)))
            except Exception as error:
                loop.call_soon_threadsafe(queue.put_nowait, error)
            loop.call_soon_threadsafe(queue.put_nowait, None)

    for source in range(len(sources)):
        threading.Thread(target=read, args=[source], daemon=True).start()
    stopping = asyncio.create_task(tap.stop.wait())
    stopping.add_done_callback(lambda _: queue.put_nowait(None))
    offsets = [0] * len(sources)
    try:
        while item := await queue.get():
            if isinstance(item, Exception):
                raise item
            due = [item]
            # Some systems give nothing at all from the computer's output while it is silent.
            for source, offset in enumerate(offsets):
                if offsets[item.source] - offset > MOST_BEHIND:
                    due.append(Frame(source, 0, bytes(len(item.pcm))))
            for frame in due:
                yield (placed := Frame(frame.source, offsets[frame.source], frame.pcm))
                offsets[frame.source] = placed.end
    finally:
        stopping.cancel()


async def as_one_side(
    content: AsyncIterator[Frame], source: int, received: Callable[[], list[int]]
) -> AsyncIterator[Frame]:
    """One channel of two. It starts where the other has got to, which `received` tells once the session is open."""
    reached, start = received()[source], max(received())
    for offset in range(reached, start, RATE):
        yield Frame(source, offset, bytes(2 * min(RATE, start - offset)))
    async for frame in content:
        yield Frame(source, start + frame.offset, frame.pcm)
