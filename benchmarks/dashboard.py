"""`python -m benchmarks.dashboard`: from a key press to the finished screen, with twelve rooms and 5,000 turns.

A real service runs in a process of its own. Eleven rooms talk, and the twelfth, which is on show, holds the demo
scene over and over. The time runs to the last frame that the key changes, and includes making the frame's escape
codes but not a terminal's drawing of them.
"""

import argparse
import asyncio
import multiprocessing
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import Any

from msgspec.structs import replace
from textual.events import Key
from tqdm import tqdm

from detectors.events import Event, Flag, Quote, Ratings, Speech, Suggestion
from detectors.labels import Role
from live.archive.store import Store
from live.client import asking
from live.client.sending import send_session
from live.home import Address, Home
from live.pipeline.kit import load_kit
from live.protocol import Line, Stream
from live.server.service import running
from tui.commands.demo import SCENE
from tui.watch.app import Dashboard

ROOMS, TURNS = 12, 5000
SCRIPT = [line.split(": ", 1) for line in SCENE.with_suffix(".txt").read_text().splitlines()]
CALM_LINES = 8  # the scene's first, which raise no alert
LINE_SECONDS = 8
ROLES: dict[str, Role] = {"Therapist": "therapist", "Client": "client"}
TICKING = re.compile(r"[0-9▁-█ ]")  # clocks and trends, which move whatever is pressed
# A round of keys that leaves the screen as it found it.
KEYS = [
    *[("cursor", "up")] * 3,
    ("scroll", "pageup"),
    ("scroll", "pageup"),
    ("scroll", "pagedown"),
    *[("alert before", "left")] * 2,
    ("verdict, once stored", "c"),
    ("start, end", "home"),
    ("start, end", "end"),
    ("next room", "tab"),
    ("next room", "shift+tab"),
    *[("plots", "g")] * 2,
    *[("room list", "o")] * 2,
    ("open a note", "n"),
    ("type in it", "w"),
    ("type in it", "backspace"),
    ("close it", "escape"),
    ("open the labels", "l"),
    ("close it", "escape"),
    *[("keys page", "question_mark")] * 2,
]


class Timed(Dashboard):
    """Notes both clocks at each frame, less the time that the noting takes."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.frames: list[tuple[float, float, str]] = []
        self._noting = 0.0, 0.0

    def clocks(self) -> tuple[float, float]:
        return time.perf_counter() - self._noting[0], time.process_time() - self._noting[1]

    def text(self) -> str:
        return TICKING.sub("", "".join(strip.text for strip in self.screen._compositor.render_strips()))

    def _display(self, screen: Any, renderable: Any) -> None:
        super()._display(screen, renderable)
        if renderable is not None and not self._batch_count:
            renderable.render_segments(self.console)
            wall, cpu = self.clocks()
            self.frames.append((wall, cpu, self.text()))
            self._noting = time.perf_counter() - wall, time.process_time() - cpu

    async def timed(self, key: str, settle: float) -> tuple[float, float] | None:
        """Milliseconds by the wall clock and of CPU. None if nothing changed."""
        before, self.frames = self.text(), []
        wall, cpu = self.clocks()
        self.post_message(Key(key, key if len(key) == 1 else None))
        await asyncio.sleep(settle)
        if not self.frames or (after := self.frames[-1][2]) == before:
            return None
        shown = next(frame for frame in self.frames if frame[2] == after)
        return 1000 * (shown[0] - wall), 1000 * (shown[1] - cpu)


def serve(home: Home, ready: Any) -> None:
    async def forever() -> None:
        async with running(home, 0, lambda: load_kit("balanced")):
            ready.set()
            await asyncio.Future()

    asyncio.run(forever())


async def stream(address: Address, name: str, lines: AsyncIterator[Line]) -> None:
    await send_session(address, Stream(name.replace(" ", "-"), name, True, 0, ROLES, tuple(ROLES)), lines)


async def talk(script: Any, delay: float = 0, pause: float = 0) -> AsyncIterator[Line]:
    await asyncio.sleep(delay)
    for index, (speaker, text) in enumerate(script):
        yield Line(index, speaker, text)
        await asyncio.sleep(pause)


def repeated(scene: list[Event]) -> Iterator[Event]:
    for by in count(0, len(SCRIPT)):
        for event in scene:
            match event:
                case Speech() if event.turn + by == TURNS:
                    return
                case Speech() | Ratings():
                    yield replace(event, turn=event.turn + by)
                case Flag():
                    evidence = tuple(Quote(said.turn + by, said.quote) for said in event.evidence)
                    moved = {"turn": event.turn + by, "signs": tuple(sign + by for sign in event.signs)}
                    yield replace(event, id=f"{event.id}-{by}", evidence=evidence, **moved)
                case Suggestion():
                    yield replace(event, alert=f"{event.alert}-{by}")


async def measure(home: Home, options: argparse.Namespace) -> None:
    address = Address(
        (home.folder / "address").read_text().strip(), home.make_token()
    )  # never another service
    await stream(address, "Scene", talk(SCRIPT))
    rooms = [asyncio.create_task(stream(address, "Room 1", talk([], delay=1e6)))]
    for n in range(2, ROOMS + 1):
        lines = talk(cycle(SCRIPT[:CALM_LINES]), n * LINE_SECONDS / ROOMS, LINE_SECONDS)
        rooms.append(asyncio.create_task(stream(address, f"Room {n}", lines)))
    while len((await asking.sessions(address)).sessions) <= ROOMS:
        await asyncio.sleep(0.2)
    with closing(Store(home)) as store:
        store.append("Room-1", list(repeated(store.log("Scene"))))
        store.delete("Scene")
    for size in ((160, 45), (80, 24)):
        app, times = Timed(address), defaultdict(list)
        async with app.run_test(size=size):
            while len(app.board.rooms) < ROOMS or not all(r.status for r in app.board.rooms.values()):
                assert app.return_code is None, "the dashboard stopped"
                await asyncio.sleep(0.2)
            await asyncio.sleep(10 * options.settle)
            await app.run_action("enter('Room-1', True)")
            assert app.board.room and len(app.board.room.talk) == TURNS
            for _ in tqdm(range(options.rounds), leave=False, mininterval=10):
                for name, key in KEYS:
                    if key == "c" and app.board.alert in app.board.room.tally.standing:
                        key = "d"  # so that it changes something
                    if taken := await app.timed(key, options.settle):
                        times[name].append(taken)
        print(f"{f'{size[0]}x{size[1]}, ms':26}  presses  wall: median  worst   CPU: median  worst")
        times["all"] = [one for own in times.values() for one in own]
        for name, own in times.items():
            wall, cpu = zip(*own, strict=True)
            print(
                f"{name:26}{len(own):9}{median(wall):14.0f}{max(wall):7.0f}{median(cpu):14.0f}{max(cpu):7.0f}"
            )
    for room in rooms:
        room.cancel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument(
        "--settle", type=float, default=0.3, help="seconds after each key; more on a busy machine"
    )
    options, ready = parser.parse_args(), multiprocessing.Event()
    with tempfile.TemporaryDirectory() as folder:
        service = multiprocessing.Process(target=serve, args=(Home(Path(folder)), ready))
        service.start()
        try:
            while not ready.wait(1):
                if not service.is_alive():
                    raise SystemExit("the service did not start")
            asyncio.run(measure(Home(Path(folder)), options))
        finally:
            service.kill()
            service.join()


if __name__ == "__main__":
    main()
