"""The models that listen, and their loading. Their libraries are imported only then."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from models.runtime import ModelError
from models.speech.batching import Batcher
from models.speech.sound import Samples, Words
from models.speech.speakers import Encoder

if TYPE_CHECKING:
    from models.speech.whisper import Whisper

AUTO = "auto"
# `small` costs about four times as much as `base`. It is chosen where it still answers in time and serves six rooms.
SMALL_IF_ENCODES_IN, SMALL_IF_ENCODES_A_SECOND = 0.2, 12


@dataclass(frozen=True)
class SpeechModels:
    name: str
    device: str
    new_detector: Callable[[], Callable[[Samples], float]]
    encoder: Encoder
    transcribe: Callable[[Sequence[Samples]], list[Words]]
    waiting: Callable[[], int] = lambda: 0  # utterances waiting for recognition
    at_once: int = 1  # utterances that this machine recognises side by side


def load_speech(whisper: str, voice_model: str | None) -> SpeechModels:
    from models.speech.vad import SpeechDetector
    from models.speech.voiceprint import VoiceEncoder
    from models.speech.wespeaker import WeSpeaker
    from models.speech.whisper import Whisper

    encoder = WeSpeaker(Path(voice_model)) if voice_model else VoiceEncoder()
    model = _fitting(Whisper) if whisper == AUTO else Whisper(whisper)
    batcher = Batcher(model, model.workers)
    return SpeechModels(
        Path(model.name).name, model.device, SpeechDetector, encoder, batcher, batcher.waiting, model.workers
    )


def _fitting(load: Callable[[str], "Whisper"]) -> "Whisper":
    base = load("base")
    seconds = base.seconds_to_encode()
    if seconds > SMALL_IF_ENCODES_IN or base.workers / seconds < SMALL_IF_ENCODES_A_SECOND:
        return base
    try:
        return load("small")
    except ModelError:  # not downloaded, and no network
        return base
