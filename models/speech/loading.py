"""The models that listen, and their loading. Their libraries are imported only then."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from models.speech.sound import Samples

AUTO = "auto"


@dataclass(frozen=True)
class SpeechModels:
    name: str
    new_detector: Callable[[], Callable[[Samples], float]]
    voiceprint: Callable[[Samples], Samples]
    transcribe: Callable[[Sequence[Samples]], list[str]]


def load_speech(whisper: str, voice_model: str | None) -> SpeechModels:
    from models.speech.vad import SpeechDetector
    from models.speech.voiceprint import VoiceEncoder
    from models.speech.whisper import Whisper

    model = Whisper("base" if whisper == AUTO else whisper)
    return SpeechModels(whisper, SpeechDetector, VoiceEncoder(), lambda many: [model(one) for one in many])
