"""`rupturewatch doctor`"""

import asyncio
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import cache
from itertools import islice

from detectors.events import Utterance
from detectors.policy import DEFAULT_SENSITIVITY
from detectors.problems import Problem
from live.archive.microphone import microphone_frames
from live.archive.recordings import open_recording
from live.client import asking
from live.home import Address, Home
from live.pipeline.analysis import analyse_audio
from live.pipeline.kit import Kit, load_kit
from live.protocol import Refused
from tui import options as shared
from tui.commands.demo import SCENE
from tui.material import new_request
from tui.pacing import Tap
from tui.terminal import meter, printable, tell

LISTEN_SECONDS = 3
DEAD, FAINT, CLIPPING = 0.0, 0.25, 0.9  # on the level meter
BUSIEST = 0.75  # of the machine: rooms speak in bursts, and the lag climbs well before it is full


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--mic", default="", metavar="DEVICE", help="the input to try (default: the system's)"
    )
    parser.add_argument("--no-mic", action="store_true", help="for a machine that only runs the service")
    shared.hearing(parser)


def run(options: Namespace) -> int:
    kit = cache(lambda: load_kit(DEFAULT_SENSITIVITY, options.model, options.voice_model))
    passed = options.no_mic or _check("microphone", lambda: _microphone(options.mic))
    if (home := Home.of_user()).paired():  # the models run on the service's computer, so none is downloaded
        return int(not (_check("service", lambda: _service(home.address())) and passed))
    return int(
        not (_check("models", lambda: _models(kit())) and _check("rooms", lambda: _rooms(kit())) and passed)
    )


def _check(name: str, finding: Callable[[], str]) -> bool:
    try:
        passed, found = True, finding()
    except Problem as problem:
        passed, found = False, str(problem)
    print(f"{'ok' if passed else 'FAILED':<7}{name:<12}{printable(found)}", flush=True)
    return passed


def _microphone(device: str) -> str:
    tell(f"say something: listening for {LISTEN_SECONDS} seconds, and keeping nothing")
    tap, loudest = Tap(), 0.0
    for frame in islice(microphone_frames(device), 10 * LISTEN_SECONDS):
        loudest = max(loudest, tap.levels[tap.metered(frame).source])
    level = f"level {meter(loudest, 20)}"
    if loudest <= DEAD:
        raise Problem(f"{level} no signal; it may be muted, or the wrong one (`stream --list-mics`)")
    if not FAINT <= loudest <= CLIPPING:
        return f"{level} {'faint: move it closer or turn it up' if loudest < FAINT else 'loud: turn it down'}"
    return level


def _service(address: Address) -> str:
    try:
        asyncio.run(asking.people(address))
    except Refused as refusal:
        if refusal.code != "forbidden":  # which only a good token is told
            raise
    return f"{address.url} answers, and accepts this computer"


def _models(kit: Kit) -> str:
    speech = kit.speech()
    return f"Whisper {speech.name} on {speech.device.upper()}; text models {kit.versions['scorer']}"


def _rooms(kit: Kit) -> str:
    tell("timing a recorded scene; keep the machine quiet")
    scene, began = open_recording(SCENE), time.perf_counter()
    events = list(analyse_audio(kit, new_request("doctor", 1), scene.frames, lambda at: None))
    speed = (scene.seconds or 0) / (time.perf_counter() - began)
    if not any(isinstance(event, Utterance) for event in events):
        raise Problem("the speech model heard no words in the test scene")
    if (rooms := int(speed * BUSIEST)) < 1:
        raise Problem(f"too slow for a live room ({speed:.1f} times real time); try --model base")
    return f"about {rooms} at once ({speed:.1f} times real time)"
