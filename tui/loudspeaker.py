"""Plays the protocol's PCM on this computer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing

from detectors.problems import Problem
from live.protocol import RATE

PIECE_BYTES = RATE // 5  # a tenth of a second, so that cancelling stops it at once


async def play(sound: AsyncIterator[bytes]) -> None:
    """The first piece is fetched first, so that a refusal is reported before any lack of a loudspeaker."""
    pcm = await anext(sound, b"")
    try:
        import sounddevice
    except OSError:
        raise Problem("no sound: PortAudio is not installed (on Debian: apt install libportaudio2)") from None
    try:
        with closing(sounddevice.RawOutputStream(RATE, channels=1, dtype="int16", latency="high")) as speaker:
            speaker.start()
            while pcm:
                for at in range(0, len(pcm), PIECE_BYTES):
                    writing = asyncio.ensure_future(
                        asyncio.to_thread(speaker.write, pcm[at : at + PIECE_BYTES])
                    )
                    try:
                        await asyncio.shield(writing)
                    finally:
                        await writing  # closing a stream in mid-write crashes PortAudio
                pcm = await anext(sound, b"")
            await asyncio.to_thread(speaker.stop)
    except sounddevice.PortAudioError as error:
        raise Problem(f"no sound: no loudspeaker or headphones could be used ({error})") from None
