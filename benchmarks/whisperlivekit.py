"""WhisperLiveKit on loopback, with the same Whisper model and the same sound, for `benchmarks.rooms`."""

import asyncio
import json
import socket
import subprocess
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from websockets.asyncio.client import connect

from live.protocol import Frame
from models.speech.fetch import whisper_folder

PATIENCE_SECONDS = 20  # for its last words


@contextmanager
def serving(program: str, model: str) -> Iterator[tuple[str, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "--host 127.0.0.1 --pcm-input --lan en --backend faster-whisper --backend-policy localagreement"
    # With no warm-up file named, it would download one.
    command = [
        program,
        *options.split(),
        "--port",
        str(port),
        "--model_dir",
        str(whisper_folder(model)),
        "--warmup-file",
        "",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not _is_open(port):
                time.sleep(0.5)
            yield f"ws://127.0.0.1:{port}/asr", process.pid
        finally:
            process.kill()


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


async def delays(url: str, sound: AsyncIterator[Frame], began: float) -> list[float]:
    """Seconds from the end of each newly settled stretch of words to its arrival."""
    found, settled = [], 0.0
    async with connect(url, proxy=None, ping_interval=None, close_timeout=1) as connection:

        async def read() -> None:
            nonlocal settled
            async for message in connection:
                ends = [
                    line["end"].split(":") for line in json.loads(message).get("lines", ()) if line["text"]
                ]
                if (
                    ends
                    and (end := sum(float(part) * 60**n for n, part in enumerate(ends[-1][::-1]))) > settled
                ):
                    settled = end
                    found.append(time.monotonic() - began - end)

        reading = asyncio.create_task(read())
        async for frame in sound:
            await connection.send(frame.pcm)
        with suppress(TimeoutError):
            await asyncio.wait_for(reading, PATIENCE_SECONDS)
    return found
