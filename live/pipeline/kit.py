"""The models that every session shares, and their loading."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from detectors.needs import TextModels
from detectors.policy import POLICIES, Policy
from models.runtime import WEIGHTS
from models.speech.loading import AUTO, SpeechModels, load_speech
from models.text.choices import AS_SHIPPED, TextChoices
from models.text.shipped import load_scorer, load_text_models, version


@dataclass(frozen=True)
class Kit:
    text: TextModels
    sounds_like_therapist: Callable[[str], float]  # log odds
    speech: Callable[[], SpeechModels]  # loaded on first use: a transcript needs no download
    limits: Policy
    versions: dict[str, str]


def load_kit(
    sensitivity: str, whisper: str = AUTO, voice_model: str | None = None, choices: TextChoices = AS_SHIPPED
) -> Kit:
    speech = cache(lambda: load_speech(whisper, voice_model))
    versions = {"scorer": version(WEIGHTS), "sensitivity": sensitivity} | choices.versions()
    scorer = load_scorer(WEIGHTS)
    text = load_text_models(WEIGHTS, scorer, choices)
    return Kit(text, scorer.lexicon.sounds_like_therapist, speech, POLICIES[sensitivity], versions)
