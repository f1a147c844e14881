"""Models that cost next to nothing, and talk to go with them, so that what is timed is the service."""

import random
import zlib
from typing import Any

import numpy as np

from detectors import labels
from detectors.calibration import Linear
from detectors.inventory import OWN_STATEMENTS, Inventory, Vector
from detectors.needs import Embedded, Reading, TextModels
from detectors.policy import POLICIES
from live.pipeline.kit import Kit
from live.protocol import Line
from models.speech.loading import SpeechModels
from models.text.heads import HEADS
from tui.commands.demo import SCENE

CLIPPED, CLIPPED_EVERY_TURNS = "Fine.", 50  # it raises an alert
_SCRIPT = [row.split(": ", 1)[1] for row in SCENE.with_suffix(".txt").read_text("utf-8").splitlines()]
_VECTORS = np.eye(64, dtype=np.float32)


def line(session: str, index: int) -> Line:
    """From the demo, and numbered so that no cache has seen it."""
    chance = random.Random(f"{session} {index}")
    if index % 2 and chance.randrange(CLIPPED_EVERY_TURNS // 2) == 0:
        return Line(index, "client", CLIPPED)
    text = f"{chance.choice(_SCRIPT[index % 2 :: 2])} That was {chance.randrange(10**6)} days ago."
    return Line(index, ("therapist", "client")[index % 2], text)


class _Models:
    def read(self, role: str, text: str, after: Any = None) -> Reading:
        chances = {head.name: dict.fromkeys(head.classes, 0.001) for head in HEADS}
        chances["grade"]["none"] = 0.99
        if text == CLIPPED:
            chances["rupture"] = chances["withdrawal"] = {"1": 0.95, "2": 0.9}
        return Reading(chances, dict.fromkeys(chances, text), "", None)

    def distance(self, first: str, second: str) -> float:
        return 1 + abs(len(first) - len(second)) / 1000

    def embed(self, text: str) -> Vector:
        vector: Vector = _VECTORS[zlib.crc32(text.encode()) % len(_VECTORS)]
        return vector

    def is_english(self, text: str) -> bool:
        return True

    def last(self, span: Embedded) -> dict[str, float]:
        return dict.fromkeys(labels.RATINGS, 5.0)


def _no_speech() -> SpeechModels:
    raise NotImplementedError


def scripted_kit() -> Kit:
    reads = {kind: f"{kind}1" for kind in labels.MARKERS} | {"marker": "rupture1", "clear_marker": "rupture2"}
    reads |= {name: name for name in ("risk", "interpolation", "collude", "advice")}
    calibration = {name: Linear(0, {feature: 1}) for name, feature in reads.items()}
    calibration |= dict.fromkeys(labels.RATINGS, Linear(5, {}))
    models = _Models()
    inventory = Inventory(OWN_STATEMENTS, models.embed)
    text = TextModels(models, models, calibration, models.embed, inventory, models)
    return Kit(text, lambda text: 0.0, _no_speech, POLICIES["balanced"], {"scorer": "scripted"})
