"""The models that every session shares, and their loading."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from detectors.labels import EMOTIONS_OFF
from detectors.needs import TextModels
from detectors.policy import POLICIES, Policy
from live.home import Home
from models.runtime import WEIGHTS
from models.speech.loading import AUTO, SpeechModels, load_speech
from models.text.choices import AS_SHIPPED, TextChoices
from models.text.shipped import load_scorer, load_text_models, version, without_emotions


@dataclass(frozen=True)
class Kit:
    text: TextModels
    sounds_like_therapist: Callable[[str], float]  # log odds
    speech: Callable[[], SpeechModels]  # loaded on first use: a transcript needs no download
    limits: Policy
    versions: dict[str, str]

    def without_emotions(self) -> "Kit":
        return replace(self, text=without_emotions(self.text), versions=self.versions | EMOTIONS_OFF)


def load_kit(
    sensitivity: str, whisper: str = AUTO, voice_model: str | None = None, choices: TextChoices = AS_SHIPPED
) -> Kit:
    """It reads the site's `emotions` setting itself, so that no command can forget to."""
    speech = cache(lambda: load_speech(whisper, voice_model))
    versions = {"scorer": version(WEIGHTS), "sensitivity": sensitivity} | choices.versions()
    scorer = load_scorer(WEIGHTS)
    text = load_text_models(WEIGHTS, scorer, choices)
    kit = Kit(text, scorer.lexicon.sounds_like_therapist, speech, POLICIES[sensitivity], versions)
    return kit if Home.of_user().settings.emotions else kit.without_emotions()
