"""Scripted models, so that tests of everything else are exact and quick."""

import zlib

import numpy as np
import sounds

from detectors import labels
from detectors.calibration import Linear
from detectors.events import Speech
from detectors.history import History
from detectors.inventory import OWN_STATEMENTS, Inventory
from detectors.needs import Reading, TextModels
from detectors.policy import POLICIES
from detectors.session import Detectors
from detectors.words import words
from live.pipeline.kit import Kit
from models.text.heads import HEADS

CLEAR = {"rupture": {"1": 0.95, "2": 0.9}, "withdrawal": {"1": 0.95}, "withdrawal_marker": {"minimal": 1}}
UNSUPPORTED = {"interpolation": {"interpolation": 0.95}, "grade": {"none": 0, "unsupported": 0.9}}

# What the scorer makes of a line. Any other line is unremarkable.
SCRIPT = {
    "Fine.": CLEAR,
    "Maybe.": {"rupture": {"1": 0.65}, "withdrawal": {"1": 0.65}},
    "Whatever.": {"rupture": {"1": 0.95, "2": 0.35}, "withdrawal": {"1": 0.9}},
    "You never listen.": {
        "rupture": {"1": 0.95, "2": 0.9},
        "confrontation": {"1": 0.95},
        "confrontation_marker": {"therapist": 1},
    },
    "You are furious.": UNSUPPORTED | {"feeling": "furious"},
    "You are sad.": {"grade": {"none": 0, "stated": 0.9}, "feeling": "sad"},
    "I got that wrong.": {"repairs": {"own": 0.9}},
    "Thanks, it was hard.": {"mend": {"mend": 0.9}},
    "I have given the dog away.": {"risk": {"any": 0.9, "self": 0.9}},
    "Yes, they are watching you.": {"missteps": {"collude": 0.9}},
    "I would never kill myself.": {"risk": {"any": 0.5, "self": 0.5}},
    "Try a bath.": {"missteps": {"advice": 0.9}},
}


class Scorer:
    """Remembers four turns. An attribution is sound if its word is among them."""

    def read(self, role, text, after=None):
        chances = {head.name: dict.fromkeys(head.classes, 0.001) for head in HEADS}
        chances["grade"]["none"] = 0.99
        scripted = dict(SCRIPT.get(text, {}))
        feeling = scripted.pop("feeling", "")
        if feeling and any(f"I am {feeling}" in earlier for earlier in after or ()):
            scripted = {"grade": {"none": 0, "stated": 0.9}}
        for head, values in scripted.items():
            chances[head].update(values)
        return Reading(chances, dict.fromkeys(chances, text), feeling, (*(after or ()), text)[-4:])


class Space:
    def distance(self, first, second):
        one, other = set(words(first)), set(words(second))
        return 1 - len(one & other) / len(one | other) if one and other else None

    def embed(self, text):
        vector = np.bincount([zlib.crc32(word.encode()) % 512 for word in words(text)] or [0], minlength=512)
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    def is_english(self, text):
        return "¿" not in text


class Sequence:
    """Rates a turn 5, less one for each turn in its span that says "never"."""

    def last(self, span):
        return dict.fromkeys(labels.RATINGS, 5.0 - int((span.embeddings @ Space().embed("never") > 0).sum()))


def text_models():
    reads = {"withdrawal": "withdrawal1", "confrontation": "confrontation1", "marker": "rupture1"}
    reads |= {"clear_marker": "rupture2"} | {
        name: name for name in ("risk", "interpolation", "collude", "advice")
    }
    calibration = {name: Linear(0, {feature: 1}) for name, feature in reads.items()}
    calibration |= dict.fromkeys(labels.RATINGS, Linear(5, {"markers": -4}))
    embed = Space().embed
    return TextModels(Scorer(), Space(), calibration, embed, Inventory(OWN_STATEMENTS, embed), Sequence())


def converse(*lines, sensitivity="balanced", models=None):
    """Lines alternate, from the therapist. Returns the detectors and all their events."""
    detectors = Detectors(models or text_models(), POLICIES[sensitivity], History(roles={"a": "therapist"}))
    events = []
    for number, text in enumerate(lines):
        role = "client" if number % 2 else "therapist"
        said = Speech(number, role, role, None, None, text)
        events += detectors.utterance(said) + detectors.turn(said)
    return detectors, events


def kit():
    def sounds_like_therapist(text):
        return 3 if text.endswith("?") or text.startswith("You are") else -3 if text.startswith("I ") else 0

    return Kit(
        text_models(), sounds_like_therapist, sounds.speech, POLICIES["balanced"], {"scorer": "scripted"}
    )


async def each(pieces):
    for piece in pieces:
        yield piece
