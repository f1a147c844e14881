"""The CPU time from a key press to its redrawn screen, in the review of a 5,000-turn session."""

import asyncio
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from detectors.events import Event, Quote, SessionEnded, SessionStarted, Speech, Turn, updated
from detectors.history import History
from detectors.session import Detectors
from live.archive.store import Store
from live.home import Home
from live.pipeline.kit import Kit, load_kit
from live.server.service import running
from tui.review.app import Review
from tui.review.reviewer import Reviewer

TURNS, PRESSES = 5000, 20
SCENE = Path(__file__).parent.parent / "tui" / "demo" / "scene.txt"


def long_session(kit: Kit) -> list[Event]:
    """The demo's scene, scored once and repeated."""
    scene = History(roles={"therapist": "therapist", "client": "client"})
    detectors = Detectors(kit.text, kit.limits, scene)
    for number, line in enumerate(SCENE.read_text("utf-8").splitlines()):
        speaker, _, text = line.partition(": ")
        role = scene.roles[speaker.lower()]
        detectors.turn(Speech(number, role, role, None, None, text))
    events: list[Event] = [SessionStarted("Room", "", True, {})]
    for at in range(0, TURNS, len(scene.turns)):
        events += [replace(turn, turn=turn.turn + at) for turn in scene.turns if isinstance(turn, Turn)]
        for flag in scene.flags.values():
            evidence = tuple(Quote(said.turn + at, said.quote) for said in flag.evidence)
            signs = tuple(sign + at for sign in flag.signs)
            events.append(
                updated(flag, id=f"{flag.id}-{at}", turn=flag.turn + at, evidence=evidence, signs=signs)
            )
    return [*events, SessionEnded("Room", True)]


async def measure(home: Home) -> None:
    kit = load_kit("balanced")
    async with running(home, 0, lambda: kit) as address:
        with closing(Store(home)) as store:
            store.append("long", long_session(kit))
        reviewer = await Reviewer.at(address)
        app = Review(reviewer, await reviewer.find("long"))
        async with app.run_test(size=(80, 24)) as pilot:

            async def timed(key: str) -> float:
                began = time.process_time()
                app.simulate_key(key)
                await pilot.pause(0.1)
                await app.workers.wait_for_complete()
                await pilot.pause(0.1)
                return 1000 * (time.process_time() - began)

            await timed("z")
            steps = [
                ("z", "no action", PRESSES),
                ("down", "next moment", PRESSES),
                ("w", "first transcript", 1),
            ]
            steps += [
                ("down", "next turn", PRESSES),
                ("pagedown", "next page", PRESSES),
                ("s", "star, stored", 3),
            ]
            for key, name, presses in [*steps, ("ctrl+r", "read it all", 1)]:
                times = [await timed(key) for _ in range(presses)]
                print(f"{name:18} median {median(times):5.0f} ms, worst {max(times):5.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Home(Path(folder))))
