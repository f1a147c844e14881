"""A microphone, or the computer's own output, as the protocol's frames."""

import time
from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from live.archive.recordings import RecordingError, as_frames, resampled
from live.protocol import RATE, Frame

RETRY_SECONDS = 1.0


def microphone_frames(device: str) -> Iterator[Frame]:
    """`device` is a number, part of a name, or empty for the default."""
    return as_frames(resampled(_listen(int(device) if device.isdigit() else device or None), 1))


def inputs() -> list[str]:
    """Each device's number and name."""
    found = _portaudio().query_devices()
    return [f"{own['index']} {own['name']}" for own in found if own["max_input_channels"]]


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        raise RecordingError("PortAudio is not installed (on Debian: apt install libportaudio2)") from None
    return sounddevice


def _listen(device: int | str | None) -> Iterator[av.AudioFrame]:
    """Once it has worked, a lost device gives digital silence until it is back, so the room shows as not monitored."""
    sounddevice, heard_at = _portaudio(), None
    while True:
        try:
            about = sounddevice.query_devices(device, "input")
            rate, channels = int(about["default_samplerate"]), min(about["max_input_channels"], 2)
            with sounddevice.InputStream(rate, device=device, channels=channels, dtype="int16") as stream:
                while True:
                    samples = stream.read(rate // 10)[0]
                    heard_at = time.monotonic()
                    yield _frame(samples.mean(1).astype(np.int16), rate)
        except (sounddevice.PortAudioError, ValueError) as error:
            if heard_at is None:
                cause = str(error).partition("\n")[0]
                raise RecordingError(
                    f"{cause}; this machine's inputs: {', '.join(inputs()) or 'none'}"
                ) from None
        time.sleep(RETRY_SECONDS)
        lost, heard_at = time.monotonic() - heard_at, time.monotonic()
        yield _frame(np.zeros(int(lost * RATE) + 1, np.int16), RATE)


def _frame(samples: NDArray[np.int16], rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
    frame.sample_rate = rate
    return frame
