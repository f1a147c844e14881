"""`python -m benchmarks.load`: many text sessions and watchers, on loopback (Linux). It fails if anything is lost."""

import argparse
import asyncio
import json
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.archive import LONG_TURNS, TURNS, session
from benchmarks.rooms import megabytes
from benchmarks.scripted import line, scripted_kit
from detectors.labels import Role
from live.archive.store import Store, opened
from live.client import asking
from live.client.following import follow
from live.client.sending import send_session
from live.home import Address, Home
from live.pipeline.kit import Kit, load_kit
from live.protocol import Line, Person, Stream, Subscribe
from live.server.service import running
from live.server.writer import Writer

TURN_SECONDS, WATCHERS_EACH = 2, 2
MEMORY_SAMPLES, WAVE_SESSIONS, WAVE_TURNS = 10, 10, 100
STORED_SESSIONS, LONG_SESSION_TURNS, REPEATS = 10_000, 5000, 9
ROLES: dict[str, Role] = {"therapist": "therapist", "client": "client"}

Arrival = tuple[int, float, int]  # an event's `seq`, when it came, and its turn if it is one, or else -1


def serve(folder: Path, load: Callable[[], Kit], ready: Event) -> None:
    """In a process of its own. It notes when each event was stored, by a clock that all processes share."""
    append = Store.append

    def noted(store: Store, id: str, events: list[Any], *more: Any, **named: Any) -> int:
        last, now = append(store, id, events, *more, **named), time.monotonic()
        notes.write("".join(f"{id} {last - back} {now}\n" for back in range(len(events))).encode())
        return last

    async def until_stopped() -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, (stop := asyncio.Event()).set)
        async with running(Home(folder), 0, load):
            ready.set()
            await stop.wait()

    with (folder / "stored").open("wb") as notes, patch.object(Store, "append", noted):
        asyncio.run(until_stopped())


@contextmanager
def service(home: Home, load: Callable[[], Kit]) -> Iterator[int]:
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=serve, args=(home.folder, load, ready := context.Event()))
    process.start()
    try:
        assert ready.wait(120) and process.pid
        yield process.pid
    finally:
        process.terminate()
        process.join()


def request(id: str) -> Stream:
    return Stream(id, id, True, 0, ROLES, tuple(ROLES))


def enrol(home: Home, name: str) -> str:
    with opened(home, create=True) as store:
        store.roll.save(Person(name, "supervisor"))
        return store.roll.new_token(name)


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Clinic:
    def __init__(self, address: Address, rooms: int, turns: int) -> None:
        self._address, self.turns = address, turns
        self.ids = [f"s{number}" for number in range(rooms)]
        self.sent: dict[tuple[str, int], float] = {}
        self.watchers: list[tuple[str, list[Arrival]]] = []

    async def run(self, pid: int) -> tuple[float, list[int]]:
        """Returns the service's CPU seconds while the rooms talk, and its memory as they go."""
        self._joined = asyncio.Barrier(len(self.ids) + 1)
        async with asyncio.TaskGroup() as tasks:
            for id in self.ids:
                tasks.create_task(self._room(id, tasks))
            await self._joined.wait()
            before, memory = cpu_seconds(pid), [megabytes(pid, "VmRSS")]
            for _ in range(MEMORY_SAMPLES):
                await asyncio.sleep(self.turns * TURN_SECONDS / MEMORY_SAMPLES)
                memory.append(megabytes(pid, "VmRSS"))
            return cpu_seconds(pid) - before, memory

    async def _room(self, id: str, tasks: asyncio.TaskGroup) -> None:
        async def lines() -> AsyncIterator[Line]:
            watching = [asyncio.Event() for _ in range(WATCHERS_EACH)]
            for number, up in enumerate(watching):
                tasks.create_task(self._watch(id, up, status=number == 0))
                await up.wait()
            await self._joined.wait()
            began = time.monotonic() + TURN_SECONDS * self.ids.index(id) / len(self.ids)
            for index in range(self.turns + 1):
                await asyncio.sleep(began + index * TURN_SECONDS - time.monotonic())
                if index < self.turns:
                    self.sent[id, index] = time.monotonic()
                    yield line(id, index)

        await send_session(self._address, request(id), lines())

    async def _watch(self, id: str, up: asyncio.Event, status: bool) -> None:
        self.watchers.append((id, arrivals := []))
        async for event in follow(self._address, Subscribe(id, status=status), lambda _: up.set()):
            if "seq" in event:
                turn = event["turn"] if event["type"] == "turn" else -1
                arrivals.append((event["seq"], time.monotonic(), turn))


def spread(seconds: list[float]) -> str:
    median, high, most = 1000 * np.percentile(seconds, [50, 95, 100])
    return f"median {median:.0f} ms, p95 {high:.0f} ms, longest {most:.0f} ms"


def crowd(home: Home, load: Callable[[], Kit], rooms: int, seconds: float) -> None:
    token, turns = enrol(home, "Lee"), max(round(seconds / TURN_SECONDS), 1)
    with service(home, load) as pid:
        clinic = Clinic(Address(home.address().url, token), rooms, turns)
        cpu, memory = asyncio.run(clinic.run(pid))
    notes = map(str.split, (home.folder / "stored").read_text().splitlines())
    stored = {(id, int(seq)): float(at) for id, seq, at in notes}
    after_storing, after_sending = [], []
    with opened(home) as store:
        for id, arrivals in clinic.watchers:
            log = [json.loads(body) for body in store.events(id)]
            said = [event["text"] for event in log if event["type"] == "turn"]
            if said != [line(id, index).text for index in range(turns)]:
                raise SystemExit(f"session {id} was not stored as it was sent")
            if [seq for seq, *_ in arrivals] != list(range(1, len(log) + 1)):
                raise SystemExit(f"a watcher of {id} did not get each event once and in order")
            # The first two were stored before the watchers came.
            after_storing += [at - stored[id, seq] for seq, at, _ in arrivals[2:]]
            after_sending += [at - clinic.sent[id, turn] for _, at, turn in arrivals if turn >= 0]
    growth = 1024 * (memory[-1] - memory[MEMORY_SAMPLES // 2]) / (rooms * turns / 2)
    print(f"{rooms} sessions of {turns} turns, {len(clinic.watchers)} watchers: nothing lost or out of order")
    print(f"  stored to delivered: {spread(after_storing)}, of {len(after_storing):,} events")
    print(f"  turn sent to delivered: {spread(after_sending)}")
    print(
        f"  CPU: {1000 * cpu / (rooms * turns):.1f} ms a turn, {cpu / (turns * TURN_SECONDS):.2f} of a core"
    )
    print(
        f"  memory, at each tenth: {' '.join(map(str, memory))} MB; {growth:.1f} kB a turn in the second half"
    )


def turnover(home: Home) -> None:
    """An open session holds its turns. This shows whether anything stays once it has ended."""

    async def lines(id: str) -> AsyncIterator[Line]:
        for index in range(WAVE_TURNS):
            yield line(id, index)

    async def wave(number: int) -> None:
        ids = [f"s{number}-{room}" for room in range(WAVE_SESSIONS)]
        await asyncio.gather(*(send_session(home.address(), request(id), lines(id)) for id in ids))

    with service(home, scripted_kit) as pid:
        memory = []
        for number in range(MEMORY_SAMPLES):
            asyncio.run(wave(number))
            memory.append(megabytes(pid, "VmRSS"))
    print(
        f"memory after each {WAVE_SESSIONS} sessions of {WAVE_TURNS} turns: {' '.join(map(str, memory))} MB"
    )


def archive(home: Home) -> None:
    async def timed(what: str, ask: Callable[[], Awaitable[object]]) -> None:
        times = []
        for _ in range(REPEATS):
            began = time.perf_counter()
            await ask()
            times.append(time.perf_counter() - began)
        print(f"  {what}: {spread(times)}")

    with opened(home, create=True) as store:
        for number in range(STORED_SESSIONS):
            store.append(f"s{number}", session(number, TURNS if number else LONG_TURNS))
    token = enrol(home, "Lee")
    with service(home, scripted_kit):
        owner = home.address()
        print(f"{STORED_SESSIONS:,} sessions stored, from connecting to the whole answer")
        asyncio.run(timed("list the newest 500", partial(asking.sessions, owner)))
        asyncio.run(timed("list a supervisor's 10", partial(asking.sessions, Address(owner.url, token))))
        asyncio.run(timed(f"open one of {TURNS} turns", partial(asking.stored, owner, "s1")))
        asyncio.run(timed(f"open one of {LONG_TURNS:,} turns", partial(asking.stored, owner, "s0")))


def length(home: Home) -> None:
    with opened(home, create=True) as store:
        writer = Writer.start(store, scripted_kit(), request("s"), "owner")
        clock = [time.process_time()]
        for index in range(LONG_SESSION_TURNS):
            writer.feed(line("s", index))
            clock.append(time.process_time())
    costs = (
        f"{1000 * (clock[at] - clock[at - 300]) / 300:.1f} ms up to turn {at:,}" for at in (400, 2000, 5000)
    )
    print(f"CPU to score and store a turn, over 300 turns: {', '.join(costs)}")


def main() -> None:
    parts: dict[str, Callable[[Home], None]] = {
        "scripted": lambda home: crowd(home, scripted_kit, 100, options.seconds),
        "real": lambda home: crowd(home, partial(load_kit, "balanced"), 10, options.seconds),
        "turnover": turnover,
        "archive": archive,
        "length": length,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="of talk (default: %(default)s)")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            print(f"[{name}]", flush=True)
            parts[name](Home(Path(folder)))


if __name__ == "__main__":
    main()
