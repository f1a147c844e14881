"""The models that every session shares, and their loading."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from detectors.needs import TextModels
from detectors.policy import POLICIES, Policy
from models.runtime import WEIGHTS
from models.speech.sound import Samples
from models.text.shipped import load_scorer, load_text_models, version

DEFAULT_WHISPER = "base"


@dataclass(frozen=True)
class SpeechModels:
    name: str
    new_detector: Callable[[], Callable[[Samples], float]]
    voiceprint: Callable[[Samples], Samples]
    transcribe: Callable[[Samples], str]


@dataclass(frozen=True)
class Kit:
    text: TextModels
    sounds_like_therapist: Callable[[str], float]  # log odds
    speech: Callable[[], SpeechModels]  # loaded on first use: a transcript needs no download
    limits: Policy
    versions: dict[str, str]


def load_kit(sensitivity: str, whisper: str = DEFAULT_WHISPER) -> Kit:
    @cache
    def speech() -> SpeechModels:
        from models.speech.vad import SpeechDetector
        from models.speech.voiceprint import VoiceEncoder
        from models.speech.whisper import Whisper

        return SpeechModels(
            whisper,
            SpeechDetector,
            VoiceEncoder(),
            Whisper(DEFAULT_WHISPER if whisper == "auto" else whisper),
        )

    versions = {"scorer": version(WEIGHTS), "sensitivity": sensitivity}
    scorer = load_scorer(WEIGHTS)
    text = load_text_models(WEIGHTS, scorer)
    return Kit(text, scorer.lexicon.sounds_like_therapist, speech, POLICIES[sensitivity], versions)
