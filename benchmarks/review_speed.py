"""`python -m benchmarks.review_speed`: from a key press to the finished screen, reviewing 5,000 turns."""

import argparse
import asyncio
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from benchmarks.key_presses import SIZES, Timed, run
from detectors.events import Event, Quote, SessionEnded, SessionStarted, Speech, Turn, updated
from detectors.history import History
from detectors.session import Detectors
from live.archive.store import Store
from live.home import Address, Home
from live.pipeline.kit import Kit, load_kit
from tui.review.app import Review
from tui.review.reviewer import Reviewer

TURNS = 5000
SCENE = Path(__file__).parent.parent / "tui" / "demo" / "scene.txt"
# A round of keys, from a session's moments and back.
KEYS = [
    *[("next moment", "down")] * 4,
    ("star", "s"),
    ("the transcript, and back", "w"),
    ("next turn, or page", "down"),
    ("next turn, or page", "pagedown"),
    ("the transcript, and back", "w"),
    ("open a prompt", "r"),
    ("type in it", "w"),
    ("type in it", "backspace"),
    ("close it", "escape"),
    ("open a prompt", "enter"),
    ("close it", "escape"),
    ("open a prompt", "m"),
    ("store a mark", "enter"),
    *[("keys page", "question_mark")] * 2,
    ("another page", "p"),
    ("back from it", "escape"),
    ("another page", "k"),
    ("back from it", "escape"),
]


class TimedReview(Review, Timed):
    pass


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


async def measure(home: Home, address: Address, options: argparse.Namespace) -> None:
    with closing(Store(home)) as store:
        store.append("long", long_session(load_kit("balanced")))
    for size in SIZES:
        app = TimedReview(await Reviewer.at(address))
        async with app.run_test(size=size):
            await asyncio.sleep(1)
            for name, key in [("open the session", "enter"), *KEYS * options.rounds]:
                await app.timed(key, name, options.settle)
            await app.timed("s", "star", 0.1, finish=False)
            await app.timed("w", "a key while that is saved", 1.5, finish=False)
            await app.timed("escape", "back to the list", options.settle)
            await app.timed("T", "theme, to the word of it", options.settle, finish=False)
            app.report()


if __name__ == "__main__":
    run(__doc__, measure)
