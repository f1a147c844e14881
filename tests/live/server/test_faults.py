"""What goes wrong in a clinic, done to a service in a process of its own."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import wave
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest
from clinic import hold_session, text_request, wire
from sounds import SCENE, SPOKEN, frames
from websockets.asyncio.client import connect

from detectors.history import History
from live.archive.store import Store
from live.client import asking
from live.client.following import follow
from live.home import Address, Home
from live.protocol import RATE, End, Line, Stream, Subscribe, encode

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals, limits and /proc")

SCRIPT = Path(__file__).parents[2] / "scripted_service.py"
TALK = [SPOKEN[n] for n in (0, 1, 3, 1, 5, 4, 6, 7)]  # as in `SCENE`
REPAIR = "I got that wrong."  # said while the rupture is open
FLAGS = {"interpolation-4": "not_answered", "rupture-5": "mended"}
ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m,mode=700 none "$0" && exec "$@"']


class Service:
    def __init__(self, home, faults):
        self.home, self.faults, self.port, self.processes, self.said = home, faults, 0, [], ""

    async def start(self, *within):
        command = [*within, sys.executable, SCRIPT, "--port", str(self.port)]
        self.process = await asyncio.create_subprocess_exec(
            *command, stderr=subprocess.PIPE, env=os.environ | {"FAULTS": str(self.faults)}
        )
        self.processes.append(self.process)
        while not (found := re.search(r"listening on \S+:(\d+)", self.said_last())):
            self.said += (line := (await self.process.stderr.readline()).decode())
            assert line, self.said
        self.said += "\n"
        self.port = int(found[1])
        # Through /proc, in case the folder is mounted only for the service.
        self.folder = Path(f"/proc/{self.process.pid}/root{self.home.folder}")
        self.address = Home(self.folder).address()

    def said_last(self):
        return "".join(self.said.splitlines()[-1:])

    def fault(self, name, line=""):
        (self.faults / "partial").write_text(line)
        (self.faults / "partial").replace(self.faults / name)

    def clear(self, name):
        (self.faults / name).unlink()


@pytest.fixture
async def served(home, tmp_path):
    """Whatever the test does, no word of a session and no token may reach standard error."""
    service = Service(home, tmp_path)
    yield service
    for process in service.processes:
        with suppress(ProcessLookupError):
            process.kill()
        service.said += (await process.communicate())[1].decode()
    for private in (*SPOKEN, service.address.token, "Traceback"):
        assert private not in service.said


@pytest.fixture(params=["audio", "text"])
def tape(request, tmp_path):
    if request.param == "text":
        lines = (f"{'TC'[n % 2]}: {text}\n" for n, text in enumerate(TALK))
        (tmp_path / "tape.txt").write_text("".join(lines))
        return tmp_path / "tape.txt"
    with wave.open(str(tmp_path / "tape.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(SCENE.tobytes())
    return tmp_path / "tape.wav"


@pytest.fixture
def stream(launch, tape):
    def start(address, speed=0):
        return launch(
            *("stream", tape, "--session", "s", "--speed", speed, "--consent"),
            RUPTUREWATCH_SERVER=address.url,
            RUPTUREWATCH_TOKEN=address.token,
        )

    return start


@asynccontextmanager
async def watching(address):
    seen, up = [], asyncio.Event()

    async def watch():
        async for message in follow(address, Subscribe(recent=True, status=True), lambda _: up.set()):
            seen.append(message)

    watcher = asyncio.create_task(watch())
    await asyncio.wait_for(up.wait(), 30)
    try:
        yield seen
    finally:
        watcher.cancel()


def has(seen, type, **fields):
    return any(one["type"] == type and fields.items() <= one.items() for one in seen)


def troubles(seen):
    return [one["trouble"] for one in seen if one["type"] == "status" and one["trouble"]]


async def finished(room, seen, address, until):
    """The room's session, after checking that the watcher saw just what is stored."""
    assert await asyncio.to_thread(room.wait, 60) == 0, room.stderr.read()
    await until(lambda: has(seen, "session_ended", session="s"))
    stored = [event async for event in follow(address, Subscribe("s"))]
    assert [one for one in seen if "seq" in one and one["session"] == "s"] == stored
    assert [event["seq"] for event in stored] == list(range(1, len(stored) + 1))
    return History.of(await asking.stored(address, "s")), stored


async def assert_whole(room, seen, address, until):
    history, stored = await finished(room, seen, address, until)
    for type in ("utterance", "turn"):
        assert [event["text"] for event in stored if event["type"] == type] == TALK
    assert [event["id"] for event in stored if event["type"] == "alert"] == list(FLAGS)
    assert [event["alert"] for event in stored if event["type"] == "suggestion"] == list(FLAGS)
    assert {id: flag.status for id, flag in history.flags.items()} == FLAGS
    assert not history.unmonitored and not history.notices


async def test_a_killed_service_loses_and_doubles_nothing_and_the_episode_carries_on(served, stream, until):
    await served.start()
    served.fault("hold", "Thanks, it was hard.")
    async with watching(served.address) as seen:
        room = stream(served.address, speed=20)
        await until(lambda: has(seen, "alert", id="rupture-5"))
        served.process.kill()
        await served.process.wait()
        served.clear("hold")
        await served.start()
        await assert_whole(room, seen, served.address, until)


@asynccontextmanager
async def cable(address):
    """A way to the service, and a function that breaks every connection made through it."""
    writers = []

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        onward = await asyncio.open_connection("127.0.0.1", int(address.url.rpartition(":")[2]))
        writers.extend([writer, onward[1]])
        await asyncio.gather(pipe(reader, onward[1]), pipe(onward[0], writer))

    def cut():
        for writer in writers:
            writer.transport.abort()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield Address(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", address.token), cut
        cut()


async def test_dropped_connections_lose_and_double_nothing(served, stream, until):
    await served.start()
    served.fault("hold", "Thanks, it was hard.")
    async with cable(served.address) as (address, cut), watching(address) as seen:
        room = stream(address, speed=20)
        await until(lambda: has(seen, "turn"))
        cut()
        await until(lambda: has(seen, "alert", id="rupture-5"))
        cut()
        served.clear("hold")
        await assert_whole(room, seen, served.address, until)


async def test_sigterm_finishes_what_is_queued(served, home):
    await served.start()
    served.fault("hold", TALK[1])
    async with (
        wire(served.address, text_request("text")) as typed,
        wire(served.address, Stream("sound", "Room", True, 1)) as heard,
    ):
        await asyncio.gather(typed.next("ack"), heard.next("ack"))
        await typed.send(*(Line(n, "tc"[n % 2], text) for n, text in enumerate(TALK)), End())
        await heard.send(*frames(SCENE), End())
        async with wire(served.address, Subscribe("sound", status=True)) as watcher:
            await watcher.next("status", lambda status: status["seconds"] == len(SCENE) / RATE)
        served.process.terminate()
        await heard.socket.wait_closed()
    served.clear("hold")
    assert await asyncio.wait_for(served.process.wait(), 60) == 0
    for session in ("text", "sound"):
        history = Store(home).history(session)
        assert history.ended and [turn.text for turn in history.turns] == TALK


async def test_a_stalled_watcher_holds_up_no_room_and_no_shutdown_and_catches_up(served):
    await served.start()
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", served.port))
    stalled = await connect(served.address.url, sock=narrow, max_queue=1)
    await stalled.send(encode(Subscribe(token=served.address.token)))
    await stalled.recv()
    await hold_session(served.address, *["¿" * 90_000] * 30)  # more than the sockets between them hold
    everything = [event async for event in follow(served.address, Subscribe("s"))]
    first = json.loads(await stalled.recv())
    served.process.terminate()
    assert await asyncio.wait_for(served.process.wait(), 60) == 0
    stalled.transport.abort()
    await served.start()
    assert [event async for event in follow(served.address, Subscribe("s", first["seq"]))] == everything[1:]


@pytest.fixture
async def disk(served, home):
    """Starts the service, and gives a function that fills or frees its disk: a real one, if one can be mounted."""
    import resource

    home.create()
    with suppress(FileNotFoundError):
        if not subprocess.run([*ON_A_SMALL_DISK, home.folder, "true"], capture_output=True).returncode:
            await served.start(*ON_A_SMALL_DISK, home.folder)

            def fill(full):
                with suppress(OSError):
                    (served.folder / "ballast").write_bytes(bytes(2**23 * full))

            return fill
    await served.start()
    unlimited = resource.RLIM_INFINITY
    return lambda full: resource.prlimit(
        served.process.pid, resource.RLIMIT_FSIZE, (1 if full else unlimited, unlimited)
    )


async def test_a_full_disk_is_shown_and_every_room_carries_on_when_it_clears(served, disk, stream, until):
    served.fault("hold", REPAIR)
    room = stream(served.address)
    async with watching(served.address) as early, wire(served.address, text_request("left")) as leaving:
        await leaving.next("ack")
        await until(lambda: has(early, "turn"))
        disk(full=True)
    served.clear("hold")
    async with watching(served.address) as seen:  # a supervisor who comes only now is told too
        full = "the service cannot store this room; its disk may be full, or its database down"
        await until(lambda: has(seen, "status", session="s", trouble=full))
        await until(lambda: has(seen, "status", session="left", trouble="the room has lost its connection"))
        assert room.poll() is None
        disk(full=False)
        await assert_whole(room, seen, served.address, until)


async def test_a_failing_model_is_shown_and_waited_for(served, stream, tape, until):
    await served.start()
    served.fault(model := "recogniser" if tape.suffix == ".wav" else "scorer")
    async with watching(served.address) as seen:
        room = stream(served.address)
        await until(lambda: troubles(seen) and has(seen, "monitoring", monitored=False))
        assert troubles(seen)[0] == "the service failed to process this room: ValueError"
        if model == "recogniser":
            await hold_session(served.address, *TALK, session="other")
        served.clear(model)
        await assert_whole(room, seen, served.address, until)
    assert sum(one["type"] == "monitoring" for one in seen) == 2


async def test_a_line_that_always_breaks_a_model_is_passed_over_with_a_notice(served, stream, tape, until):
    await served.start()
    served.fault("scorer", REPAIR)
    served.fault("recogniser", "Thanks, it was hard.")
    async with watching(served.address) as seen:
        history, stored = await finished(stream(served.address), seen, served.address, until)
    heard = TALK[:-1] if tape.suffix == ".wav" else TALK
    assert [(turn.text, bool(turn.scores)) for turn in history.turns] == [(t, t != REPAIR) for t in heard]
    notices = " ".join(event["message"] for event in stored if event["type"] == "notice")
    assert "Turn 7 broke a model" in notices and ("broke the recogniser" in notices) == (heard != TALK)
    assert list(history.flags) == list(FLAGS) and history.summary
