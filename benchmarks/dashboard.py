"""`python -m benchmarks.dashboard`: from a key press to the finished screen, with twelve rooms and 5,000 turns.

Eleven rooms talk, and the twelfth, which is on show, holds the demo scene over and over.
"""

import argparse
import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from itertools import count, cycle
from typing import Any

from msgspec.structs import replace
from tqdm import tqdm

from benchmarks.key_presses import SIZES, Timed, run
from detectors.events import Event, Flag, Quote, Ratings, Speech, Suggestion
from detectors.labels import Role
from live.archive.store import Store
from live.client import asking
from live.client.sending import send_session
from live.home import Address, Home
from live.protocol import Line, Stream
from tui.commands.demo import SCENE
from tui.watch.app import Dashboard

ROOMS, TURNS = 12, 5000
SCRIPT = [line.split(": ", 1) for line in SCENE.with_suffix(".txt").read_text().splitlines()]
CALM_LINES = 8  # the scene's first, which raise no alert
LINE_SECONDS = 8
ROLES: dict[str, Role] = {"Therapist": "therapist", "Client": "client"}
TICKING = re.compile(r"[0-9▁-▇ ]")  # clocks and trends, which move whatever is pressed
# A round of keys that leaves the screen as it found it.
KEYS = [
    *[("cursor", "up")] * 2,
    ("scroll", "pageup"),
    ("scroll", "pagedown"),
    ("another alert", "left"),
    ("verdict", "c"),
    ("another alert", "a"),
    ("start, end", "home"),
    ("start, end", "end"),
    ("next room", "tab"),
    ("next room", "shift+tab"),
    *[("plots", "g")] * 2,
    *[("room list", "o")] * 2,
    ("open a prompt", "n"),
    ("type in it", "w"),
    ("type in it", "backspace"),
    ("close it", "escape"),
    ("open a prompt", "l"),
    ("close it", "escape"),
    *[("keys page", "question_mark")] * 2,
]


class TimedDashboard(Dashboard, Timed):
    def steady(self, text: str) -> str:
        return TICKING.sub("", text)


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


async def measure(home: Home, address: Address, options: argparse.Namespace) -> None:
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
    for size in SIZES:
        app = TimedDashboard(address)
        async with app.run_test(size=size):
            while len(app.board.rooms) < ROOMS or not all(r.status for r in app.board.rooms.values()):
                assert app.return_code is None, "the dashboard stopped"
                await asyncio.sleep(0.2)
            await asyncio.sleep(2)
            await app.run_action("enter('Room-1', True)")
            await asyncio.sleep(options.settle)
            assert app.board.room and len(app.board.room.talk) == TURNS
            for name, key in tqdm(KEYS * options.rounds, leave=False, mininterval=10):
                if key == "c" and app.board.alert in app.board.room.tally.standing:
                    key = "d"  # so that it changes something
                await app.timed(key, name, options.settle)
            await app.timed("T", "theme, to the word of it", options.settle, finish=False)
            app.report()
    for room in rooms:
        room.cancel()


if __name__ == "__main__":
    run(__doc__, measure)
