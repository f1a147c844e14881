"""Times a key press to the frame that it changes, for the benchmarks of both screens.

The time includes making the frame's escape codes, but not a terminal's drawing of them.
"""

import argparse
import asyncio
import multiprocessing
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from textual.app import App
from textual.events import Key

from live.home import Address, Home
from live.pipeline.kit import load_kit
from live.server.service import running

SIZES = (160, 45), (80, 24)
PATIENCE_SECONDS = 30
WAITING = re.compile("saving…|Reading (the|session)")  # the screen's words for work that goes on after a key


class Frame(NamedTuple):
    wall: float
    cpu: float  # of the whole process, the service being in another
    text: str


class Timed(App[None]):
    """Notes both clocks at each frame, less the time that the noting takes."""

    _noting = 0.0, 0.0

    def __init__(self) -> None:
        super().__init__()
        self.frames: list[Frame] = []
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)  # milliseconds, by kind of key

    def clocks(self) -> tuple[float, float]:
        return time.perf_counter() - self._noting[0], time.process_time() - self._noting[1]

    def text(self) -> str:
        return "".join(strip.text for strip in self.screen._compositor.render_strips())

    def _display(self, screen: Any, renderable: Any) -> None:
        super()._display(screen, renderable)
        if renderable is not None and not self._batch_count:
            renderable.render_segments(self.console)
            wall, cpu = self.clocks()
            self.frames.append(Frame(wall, cpu, self.text()))
            self._noting = time.perf_counter() - wall, time.process_time() - cpu

    async def timed(self, key: str, name: str, settle: float, finish: bool = True) -> None:
        """To the finished screen; or, where the screen says that it is waiting, to those words and then apart.

        Without `finish`, the time is to the first change, and the next key comes while any work goes on.
        """
        before, self.frames, began = self.steady(self.text()), [], self.clocks()
        self.post_message(Key(key, key if len(key) == 1 else None))
        changed: list[Frame] = []
        while not changed or (finish and WAITING.search(changed[-1].text)):
            assert self.clocks()[0] - began[0] < PATIENCE_SECONDS, f"{name}: nothing came of {key}"
            await asyncio.sleep(settle)
            changed = [frame for frame in self.frames if self.steady(frame.text) != before]

        def note(name: str, frame: Frame) -> None:
            self.times[name].append((1000 * (frame.wall - began[0]), 1000 * (frame.cpu - began[1])))

        if not finish:
            return note(name, changed[0])
        finished = next(one for one in changed if self.steady(one.text) == self.steady(changed[-1].text))
        waiting = next((one for one in changed if WAITING.search(one.text)), None)
        note(name, waiting or finished)
        if waiting:
            note(f"({name}, finished)", finished)

    def steady(self, text: str) -> str:
        """Without what changes by itself."""
        return text

    def report(self) -> None:
        keys = [one for name, own in self.times.items() if not name.startswith("(") for one in own]
        print(
            f"{f'{self.size.width}x{self.size.height}, ms':32}  presses  wall: median  worst   CPU: median  worst"
        )
        for name, own in {**self.times, "every key": keys}.items():
            wall, cpu = zip(*own, strict=True)
            print(
                f"{name:32}{len(own):9}{median(wall):14.0f}{max(wall):7.0f}{median(cpu):14.0f}{max(cpu):7.0f}"
            )


def _serve(home: Home, found: Any) -> None:
    async def forever() -> None:
        async with running(home, 0, lambda: load_kit("balanced")) as address:
            found.put(address)
            await asyncio.Future()

    asyncio.run(forever())


def run(
    about: str | None, measure: Callable[[Home, Address, argparse.Namespace], Coroutine[None, None, None]]
) -> None:
    """Against a real service, in a process of its own."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--settle", type=float, default=0.2, help="seconds after each key; more on a busy machine"
    )
    options = parser.parse_args()
    found: multiprocessing.SimpleQueue[Address] = multiprocessing.SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        service = multiprocessing.Process(target=_serve, args=(home := Home(Path(folder)), found))
        service.start()
        try:
            while found.empty():
                service.join(0.2)
                if not service.is_alive():
                    raise SystemExit("the service did not start")
            asyncio.run(measure(home, found.get(), options))
        finally:
            service.kill()
            service.join()
