"""`python -m benchmarks.rooms SHARED`: delay and memory, with rooms streaming in real time (Linux)."""

import argparse
import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from websockets.asyncio.client import connect

from benchmarks import whisperlivekit
from live.archive.recordings import open_recording
from live.client.following import follow
from live.client.sending import send_session
from live.home import Address, Home
from live.protocol import RATE, Check, Frame, Line, Stream, Subscribe, encode
from tui.commands.demo import SCENE

Delays = dict[str, list[float]]


@contextmanager
def service(model: str) -> Iterator[tuple[Address, int]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(Path(sys.executable).with_name("rupturewatch")),
            "serve",
            "--port",
            "0",
            "--model",
            model,
        ]
        environment = os.environ | {"RUPTUREWATCH_HOME": folder}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                next(line for line in process.stderr or () if "listening on" in line)
                yield Home(Path(folder)).address(), process.pid
            finally:
                process.terminate()


def megabytes(pid: int, field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


async def as_spoken(frames: list[Frame], began: float) -> AsyncIterator[Frame]:
    for frame in frames:
        await asyncio.sleep(began + frame.end / RATE - time.monotonic())
        yield frame


async def room(address: Address, id: str, frames: list[Frame], delays: Delays) -> None:
    """Seconds from the end of the speech to each event's arrival."""
    opened, began, ends = asyncio.Event(), time.monotonic(), {}
    request = Stream(id, id, True, 1)
    sending = asyncio.create_task(
        send_session(address, request, as_spoken(frames, began), lambda ack: opened.set())
    )
    await opened.wait()
    async for event in follow(address, Subscribe(id)):
        now = time.monotonic() - began
        if event["type"] in ("utterance", "turn"):
            ends[event["turn"]] = event["end"]
            delays[event["type"]].append(now - event["end"])
        elif event["type"] == "alert" and not event.get("rescored"):
            delays["alert"].append(now - ends[event["turn"]])
    await sending


async def rooms(address: Address, sounds: list[list[Frame]]) -> Delays:
    delays: Delays = defaultdict(list)
    await asyncio.gather(
        *(room(address, f"r{time.monotonic_ns()}-{n}", own, delays) for n, own in enumerate(sounds))
    )
    return delays


async def checks(address: Address) -> Delays:
    """Each of the demo's therapist turns as a draft, in a text session that holds the turns before it."""
    said = [line.split(": ", 1) for line in SCENE.with_suffix(".txt").read_text().splitlines()] * 5
    request = Stream(
        "chat", "chat", True, 0, {"Therapist": "therapist"}, ("Therapist", "Client"), token=address.token
    )
    delays = []
    async with connect(address.url, proxy=None) as socket:
        await socket.send(encode(request))
        await socket.recv()
        for number, (speaker, text) in enumerate(said):
            if speaker == "Therapist":
                began = time.monotonic()
                await socket.send(encode(Check(text)))
                await socket.recv()
                delays.append(time.monotonic() - began)
            await socket.send(encode(Line(number, speaker, text)))
            await socket.recv()
    return {"check": delays}


async def long_session(address: Address, pid: int, path: Path, hours: float) -> None:
    """One recording again and again, as fast as it is taken."""

    async def sound() -> AsyncIterator[Frame]:
        offset = 0
        for number, frame in enumerate(islice(cycle(open_recording(path).frames()), int(hours * 36_000)), 1):
            yield (frame := Frame(0, offset, frame.pcm))
            offset = frame.end
            if number % 9000 == 0:
                print(f"after {number // 600} minutes: {megabytes(pid, 'VmRSS')} MB", flush=True)

    await send_session(address, Stream("long", "long", True, 1), sound())


def report(name: str, delays: Delays, pid: int) -> None:
    figures = (
        f"{kind} {np.median(own):.2f} s, p95 {np.percentile(own, 95):.2f} s (of {len(own)})"
        for kind, own in delays.items()
    )
    print(f"{name}: {'; '.join(figures)}; peak {megabytes(pid, 'VmHWM')} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--rooms", type=int, nargs="*", default=[1, 3, 6, 8])
    parser.add_argument("--seconds", type=int, default=300, help="of each recording")
    parser.add_argument("--scene", action="store_true", help="also the demo's scene, which has alerts")
    parser.add_argument(
        "--hours", type=float, default=0, help="also follow memory through a session this long"
    )
    parser.add_argument(
        "--whisperlivekit",
        default=shutil.which("whisperlivekit-server"),
        metavar="PROGRAM",
        help="default: its server, if on the PATH",
    )
    options = parser.parse_args()
    paths = sorted((options.shared / "audio").glob("*.mp3"))
    with service(options.model) as (address, pid):
        report("text session", asyncio.run(checks(address)), pid)
        if options.scene:
            report(
                "the demo's scene", asyncio.run(rooms(address, [list(open_recording(SCENE).frames())])), pid
            )
        for count in options.rooms:
            sounds = [
                list(islice(open_recording(path).frames(), options.seconds * 10))
                for path in islice(cycle(paths), count)
            ]
            report(f"{count} at once", asyncio.run(rooms(address, sounds)), pid)
        if options.hours:
            asyncio.run(long_session(address, pid, paths[0], options.hours))
    if options.whisperlivekit:
        frames = list(islice(open_recording(paths[0]).frames(), options.seconds * 10))
        with whisperlivekit.serving(options.whisperlivekit, options.model) as (url, pid):
            began = time.monotonic()
            words = asyncio.run(whisperlivekit.delays(url, as_spoken(frames, began), began))
            report("WhisperLiveKit, one room", {"words": words}, pid)


if __name__ == "__main__":
    main()
