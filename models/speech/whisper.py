"""Transcribes utterances with faster-whisper, on half of Whisper's usual window."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from models.runtime import ModelError, speech_workers
from models.speech.fetch import whisper_folder
from models.speech.sound import RATE, Samples, Words

# Feature frames, 100 a second. 15 s costs no accuracy on `base` and up; at 10 s errors rise.
SHORT_WINDOW, FULL_WINDOW = 1500, 3000
TINY_WIDTH = 384  # `tiny` breaks when its window is cut
TOKENS_A_SECOND, SPARE_TOKENS = 9, 12  # nobody speaks faster, so a longer result is a loop
LOOP_COMPRESSION, NO_SPEECH, UNLIKELY = 2.4, 0.6, -1.0  # Whisper's own thresholds
FEW_WORDS_A_SECOND = 1.8  # ordinary talk has 2.5 to 3
CLEAR = -0.8  # mean log chance of the tokens
FOREIGN_SECONDS, FOREIGN_CHANCE = 3.0, 0.9  # a guess at the language from less than this is ignored
QUIET_PEAK = 0.1  # anything fainter is raised to this
# Whisper tidies speech unless it is shown untidy speech. The false starts are evidence, and it makes fewer errors.
MANNER = " Um, so I, I guess, like, it's, it's been OK. Yeah."
_CREDIT = re.compile(
    r"(?i)^\W*(thanks? (you )?for watching|(sub)?titles by|subtitled by|captions? by)|amara\.org"
)


class Whisper:
    """Safe to call from `workers` threads at once."""

    def __init__(self, name: str) -> None:
        self.name = name
        folder = str(whisper_folder(name))
        if ctranslate2.get_cuda_device_count():
            with suppress(RuntimeError, ValueError):  # a card without CUDA's libraries
                self._load(folder, "cuda", 2, 1)
                return
        try:
            self._load(folder, "cpu", *speech_workers())
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"{folder}: cannot load this speech model: {error}") from None

    def _load(self, folder: str, device: str, workers: int, threads: int) -> None:
        self.device, self.workers = device, workers
        kind = "int8" if device == "cpu" else "auto"
        self._model = WhisperModel(
            folder, device, compute_type=kind, cpu_threads=threads, num_workers=workers
        )
        self._suppressed = list(get_suppressed_tokens(self._tokenizer("en"), [-1]))
        width = self._encode(np.zeros(RATE, np.float32), 200).shape[-1]
        self._window = FULL_WINDOW if width == TINY_WIDTH else SHORT_WINDOW

    def seconds_to_encode(self) -> float:
        """For one utterance of any length, which is about two thirds of its cost."""
        began = time.perf_counter()
        self._encode(np.zeros(RATE, np.float32), self._window)
        return time.perf_counter() - began

    def __call__(self, utterances: Sequence[Samples]) -> list[Words]:
        """They are decoded together, which is quicker, and none affects another's words."""
        encoded = [self._encode(audio, self._window) for audio in utterances]
        languages = [self._language(own, audio) for own, audio in zip(encoded, utterances, strict=True)]
        found: dict[int, Words | None] = {}
        for language in set(languages):
            own = [n for n, spoken in enumerate(languages) if spoken == language]
            results = self._decode([encoded[n] for n in own], [utterances[n] for n in own], language, MANNER)
            found |= zip(own, results, strict=True)
        return [self._mended(found[n], encoded[n], audio, languages[n]) for n, audio in enumerate(utterances)]

    def _mended(self, words: Words | None, encoded: Samples, audio: Samples, language: str) -> Words:
        """Tries again after a loop, or after too few words: Whisper sometimes stops at a sentence's end."""
        if not words:
            (words,) = self._decode([self._encode(audio, FULL_WINDOW)], [audio], language, "", no_repeats=4)
            assert words
        elif 0 < (count := len(words.text.split())) < FEW_WORDS_A_SECOND * (len(audio) / RATE - 2):
            (again,) = self._decode([encoded], [audio], language, "")
            if again and len(again.text.split()) > 1.3 * count + 2:
                return again
        return words

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", language)

    def _encode(self, audio: Samples, window: int) -> Samples:
        raised = audio * max(1.0, QUIET_PEAK / max(float(np.abs(audio).max()), 1e-4))
        features = self._model.feature_extractor(
            np.pad(raised, (0, max(window * RATE // 100 - len(audio), 0)))
        )
        encoded = self._model.model.encode(_stored([features[None, :, :window]]), to_cpu=True)
        return np.array(encoded.to(ctranslate2.DataType.float32))

    def _language(self, encoded: Samples, audio: Samples) -> str:
        """Forced into English, other languages come out as a fluent translation that would then be scored."""
        if not self._model.model.is_multilingual or len(audio) < FOREIGN_SECONDS * RATE:
            return "en"
        token, chance = self._model.model.detect_language(_stored([encoded]))[0][0]
        return str(token.strip("<|>")) if chance >= FOREIGN_CHANCE else "en"

    def _decode(
        self,
        encoded: list[Samples],
        utterances: list[Samples],
        language: str,
        manner: str,
        no_repeats: int = 0,
    ) -> list[Words | None]:
        """None for a loop, unless repeats are already forbidden."""
        tokenizer = self._tokenizer(language)
        shown = [tokenizer.sot_prev, *tokenizer.encode(manner)] if manner and language == "en" else []
        prompt = [*shown, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        limits = [len(audio) * TOKENS_A_SECOND // RATE + SPARE_TOKENS for audio in utterances]
        results = self._model.model.generate(
            _stored(encoded),
            [prompt] * len(encoded),
            beam_size=1,
            max_length=2 * (max(limits) + len(prompt)),  # CTranslate2 generates at most half of this
            no_repeat_ngram_size=no_repeats,
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        found: list[Words | None] = []
        for result, most in zip(results, limits, strict=True):
            tokens, score = result.sequences_ids[0], result.scores[0]
            text = tokenizer.decode(tokens[:most]).strip()
            if (result.no_speech_prob > NO_SPEECH and score < UNLIKELY) or _CREDIT.search(text):
                found.append(Words("", False))
            elif not no_repeats and (len(tokens) >= most or get_compression_ratio(text) > LOOP_COMPRESSION):
                found.append(None)
            else:
                found.append(Words(text, score >= CLEAR and not no_repeats))
        return found


def _stored(arrays: list[Samples]) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(np.concatenate(arrays)))
