"""Reads any recording that FFmpeg can, as the protocol's frames."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path
from typing import IO, Literal

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from detectors.problems import Problem
from live.limits import MOST_HOURS
from live.protocol import RATE, Frame

Block = NDArray[np.int16]  # channels by samples

BLOCK = RATE // 10
# Channels are separate speakers if each is, for a while, much the louder. A stereo pair in one room is not.
LOUDER, AUDIBLE, BLOCKS_EACH, BLOCKS_TO_TELL = 4.0, 100.0, 10, 6000
NETWORK_SECONDS = 10


class RecordingError(Problem):
    pass


@dataclass(frozen=True)
class Recording:
    path: Path
    channels: Literal[1, 2]
    seconds: float | None
    other: Path | None = None  # with it, each file is one channel

    def frames(self) -> Iterator[Frame]:
        if not self.other:
            return as_frames(_file_blocks(self.path, self.channels))
        return as_frames(_side_by_side(_file_blocks(self.path, 1), _file_blocks(self.other, 1)))


@dataclass(frozen=True)
class Raw:
    """The format of sound that comes with no header."""

    sample_type: str  # as FFmpeg names it
    rate: int


def paired(first: Recording, other: Recording) -> Recording:
    """A file for each speaker, both starting at the same moment."""
    return Recording(first.path, 2, max(first.seconds or 0, other.seconds or 0) or None, other.path)


def open_recording(path: Path) -> Recording:
    if path.is_dir():
        raise RecordingError("this is a folder, not a file")
    if not path.exists():
        raise RecordingError("no such file")
    if not path.stat().st_size:
        raise RecordingError("the file is empty")
    path = path.absolute()  # so that FFmpeg takes no name for a URL
    with _opened(str(path)) as container:
        seconds = container.duration / av.time_base if container.duration else None
        if seconds and seconds > MOST_HOURS * 3600:
            raise RecordingError(f"it is past the limit of {MOST_HOURS} hours for a session; split it")
        stereo = container.streams.audio[0].channels == 2
        blocks = _blocks(container, 2 if stereo else 1)
        try:
            first = next(blocks)
        except (StopIteration, RecordingError):
            raise RecordingError("it holds no sound that can be read") from None
        return Recording(path, 2 if stereo and _are_separate(chain([first], blocks)) else 1, seconds)


def live_frames(source: str | IO[bytes], raw: Raw | None = None) -> Iterator[Frame]:
    """A camera or a pipe, which cannot be read twice, as one microphone."""
    with _opened(source, raw) as container:
        yield from as_frames(_blocks(container, 1))


def as_frames(blocks: Iterable[Block]) -> Iterator[Frame]:
    offset = 0
    for block in blocks:
        for source, samples in enumerate(block):
            yield Frame(source, offset, samples.astype("<i2").tobytes())
        offset += block.shape[1]


def _file_blocks(path: Path, channels: int) -> Iterator[Block]:
    with _opened(str(path)) as container:
        yield from _blocks(container, channels)


def _side_by_side(*files: Iterator[Block]) -> Iterator[Block]:
    """The shorter, or one that is damaged, carries on as silence."""
    damage: list[RecordingError] = []

    def whole(blocks: Iterator[Block]) -> Iterator[Block]:
        try:
            yield from blocks
        except RecordingError as error:
            damage.append(error)

    for pair in zip_longest(*map(whole, files), fillvalue=np.zeros((1, 0), np.int16)):
        yield np.concatenate([np.pad(block, ((0, 0), (0, BLOCK - block.shape[1]))) for block in pair])
    if damage:
        raise damage[0]


@contextmanager
def _opened(source: str | IO[bytes], raw: Raw | None = None) -> Iterator[InputContainer]:
    kind, options = (
        (raw.sample_type, {"sample_rate": str(raw.rate), "probesize": "32"}) if raw else (None, {})
    )
    try:
        container = av.open(source, "r", kind, options, metadata_errors="ignore", timeout=NETWORK_SECONDS)
    except av.FFmpegError as error:
        if isinstance(error, OSError) or str(source).startswith("rtsp"):
            raise RecordingError(f"cannot be opened: {error.strerror}") from None
        hint = (
            ", nor a transcript with a known extension"
            if isinstance(source, str)
            else " with a header; for bare samples give --raw"
        )
        raise RecordingError(f"not a recording{hint}") from None
    with container:
        if not container.streams.audio:
            raise RecordingError("it has no audio track")
        yield container


def _blocks(container: InputContainer, channels: int) -> Iterator[Block]:
    """Damage is reported last, once everything that can be read has been."""
    damaged: list[float] = []

    def decoded() -> Iterator[av.AudioFrame]:
        seconds = 0.0
        try:
            for packet in container.demux(container.streams.audio[0]):
                try:
                    sound = packet.decode()
                except av.FFmpegError:
                    damaged.append(seconds)
                    continue
                for frame in sound:
                    seconds += frame.samples / frame.sample_rate
                    yield frame
        except av.FFmpegError:
            damaged.append(seconds)

    yield from resampled(decoded(), channels)
    if damaged:
        raise RecordingError(f"some sound could not be read, first at {damaged[0]:.0f} s; the rest was used")


def resampled(sound: Iterable[av.AudioFrame], channels: int) -> Iterator[Block]:
    # Recordings that were joined end to end may change format on the way.
    for _, run in groupby(sound, lambda frame: (frame.sample_rate, frame.format.name, frame.layout.name)):
        resampler = av.AudioResampler("s16p", "stereo" if channels == 2 else "mono", RATE, frame_size=BLOCK)
        for frame in chain(run, [None]):
            if frame:
                frame.pts = None
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray(), np.int16)


def _are_separate(blocks: Iterator[Block]) -> bool:
    louder = np.zeros(2, int)
    with suppress(RecordingError):  # the reading proper reports it
        for block in islice(blocks, BLOCKS_TO_TELL):
            level = np.abs(block.astype(np.float32)).mean(axis=1)
            louder += (level > AUDIBLE) & (level > LOUDER * level[::-1])
            if louder.min() >= BLOCKS_EACH:
                return True
    return False
