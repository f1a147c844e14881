"""What a room has sent and the store does not yet hold. It checks each piece, and needs no model."""

import io
import math
import wave
from collections import deque

import numpy as np

from live import limits
from live.protocol import RATE, REPLAY_SECONDS, Check, Frame, Line, Refused, Stream, is_stored, too_big
from models.speech.sound import Samples, from_pcm
from models.speech.tape import Tape

MOST_AT_ONCE = 15 * RATE  # of a backlog in one go, so that other rooms get their turn
MOST_APART = 90 * RATE  # between two channels
LEVEL_OVER, FAINTEST = RATE // 2, 1e-5

Piece = Frame | Line | Check


class Intake:
    def __init__(self, request: Stream, stored: list[int], paused: bool) -> None:
        self._request, self.paused = request, paused
        self.received = list(stored)
        self.waiting: deque[Piece] = deque()
        self._waiting_bytes = 0
        self._taken: list[Frame | Line] = []  # by the models, and kept until stored in case they fail
        # The last minute, in memory only.
        self._tapes = [Tape(REPLAY_SECONDS * RATE, offset) for offset in stored[: request.channels]]

    def add(self, piece: Piece) -> None:
        if isinstance(piece, Frame) != bool(self._request.channels) and not isinstance(piece, Check):
            raise Refused(
                "bad_message", "a session takes either audio frames or lines, as its `channels` said"
            )
        match piece:
            case Frame():
                self._add_frame(piece)
            case Line():
                self._add_line(piece)
            case Check():
                self._queue(piece)

    @property
    def is_full(self) -> bool:
        return (
            len(self.waiting) >= limits.MOST_WAITING_PIECES
            or self._waiting_bytes >= limits.MOST_WAITING_BYTES
        )

    def fill(self, source: int) -> None:
        """Silence for a channel that nobody is sending, up to where the other has got."""
        while (gap := min(max(self.received) - self.received[source], RATE)) > 0:
            self._add_frame(Frame(source, self.received[source], bytes(2 * gap)))

    def take(self) -> list[Frame] | Line | Check:
        first = self._next()
        if not isinstance(first, Frame):
            return first
        frames = [first]
        while (
            self.waiting
            and isinstance(frame := self.waiting[0], Frame)
            and frame.end - first.offset <= MOST_AT_ONCE
        ):
            frames.append(frame)
            self._next()
        return frames

    def release(self, stored: list[int]) -> None:
        self._taken = [piece for piece in self._taken if not is_stored(piece, stored)]

    def rewind(self, stored: list[int]) -> None:
        """What was taken and never stored waits again, at the front."""
        self.release(stored)
        self.waiting.extendleft(reversed(self._taken))
        self._waiting_bytes += sum(map(_size, self._taken))
        self._taken = []

    def sound(self, start: int, end: int) -> Samples:
        return np.asarray(sum(tape.read(start, end) for tape in self._tapes), np.float32)

    @property
    def level(self) -> float | None:
        if not self._tapes:
            return None
        loudest = max(float(tape.read(tape.end - LEVEL_OVER, tape.end).std()) for tape in self._tapes)
        return round(20 * math.log10(max(loudest, FAINTEST)), 1)

    def _queue(self, piece: Piece) -> None:
        self.waiting.append(piece)
        self._waiting_bytes += _size(piece)

    def _next(self) -> Piece:
        piece = self.waiting.popleft()
        self._waiting_bytes -= _size(piece)
        if not isinstance(piece, Check):
            self._taken.append(piece)
        return piece

    def _add_frame(self, frame: Frame) -> None:
        if frame.source >= len(self.received):
            raise Refused("bad_message", f"this session has no source {frame.source}")
        due = self.received[frame.source]
        if frame.offset > due:
            raise Refused(
                "out_of_order", f"source {frame.source} skipped from sample {due} to {frame.offset}"
            )
        if frame.end > limits.MOST_HOURS * 3600 * RATE:
            raise too_big("the session", limits.MOST_HOURS, "hours")
        if frame.end - min(self.received) > MOST_APART:
            raise Refused(
                "out_of_order", f"the channels are more than {MOST_APART // RATE} s apart; send them in step"
            )
        if pcm := _without_header(frame.pcm)[2 * (due - frame.offset) :]:
            pcm = bytes(len(pcm)) if self.paused else pcm  # for a sender that has not heard of the pause
            self.received[frame.source] = frame.end
            self._tapes[frame.source].append(from_pcm(pcm))
            self._queue(Frame(frame.source, due, pcm))

    def _add_line(self, line: Line) -> None:
        if line.index > (due := self.received[0]):
            raise Refused("out_of_order", f"line {line.index} came when line {due} was due")
        if line.index >= limits.MOST_TURNS:
            raise too_big("the session", limits.MOST_TURNS, "turns")
        if line.speaker not in self._request.speakers:
            raise Refused(
                "bad_message", f"line {line.index} is by somebody who is not among the session's `speakers`"
            )
        if line.index == due:
            self.received[0] += 1
            self._queue(line)


def _size(piece: Piece) -> int:
    return len(piece.pcm if isinstance(piece, Frame) else piece.text)


def _without_header(pcm: bytes) -> bytes:
    """A WAV file sent as it is would start with a click, or be in another format altogether."""
    if pcm[:4] != b"RIFF" or pcm[8:12] != b"WAVE":
        return pcm
    file = io.BytesIO(pcm)
    try:
        with wave.open(file) as header:
            found = f"{header.getframerate()} Hz, {header.getnchannels()} channel, {8 * header.getsampwidth()}-bit"
    except (wave.Error, EOFError, RuntimeError):
        found = "another format"
    if found != (wanted := f"{RATE} Hz, 1 channel, 16-bit"):
        raise Refused(
            "bad_message", f"the sound starts with a WAV header for {found}; frames must be {wanted} PCM"
        )
    return bytes(file.tell()) + pcm[file.tell() :]
