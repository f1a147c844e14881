"""The faults that streaming recognisers are known for, with the real speech models.

scripts/voice_demo.py made each clip from the transcript beside it.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy import signal
from sounds import frames

from detectors.turns import Heard
from detectors.words import plain
from live.archive.recordings import open_recording
from live.pipeline import reception
from live.pipeline.hearing import Hearing, HearingState
from live.protocol import RATE
from models.speech.sound import from_pcm, to_pcm

QUESTION = "what did you notice when you were out walking by the river"
ANSWER = "my sister is moving to canada in march and i helped her pack"
CLIPS = Path(__file__).with_name("clips")
RANDOM = np.random.default_rng(0)


@cache
def clip(name):
    recording = open_recording(CLIPS / f"{name}.opus")
    return from_pcm(b"".join(frame.pcm for frame in recording.frames()))


def room_tone(seconds):
    return np.random.default_rng(1).normal(0, 3e-4, int(seconds * RATE)).astype(np.float32)


def at(seconds, sound, length=10):
    placed = room_tone(length)
    placed[int(seconds * RATE) :][: len(sound)] += sound
    return placed


@pytest.fixture
def hear(real_kit):
    def listen(*channels):
        hearing = Hearing(real_kit.speech(), HearingState([0] * len(channels)))
        sent = frames(*(np.frombuffer(to_pcm(channel), "<i2") for channel in channels))
        listen.heard = [sign for sign in (*hearing.feed(sent), *hearing.finish()) if isinstance(sign, Heard)]
        listen.trouble = hearing.reception.trouble
        return [plain(one.text) for one in listen.heard]

    return listen


def tones(*pitches, seconds):
    time = np.arange(int(seconds * RATE)) / RATE
    return sum(np.sin(2 * np.pi * pitch * n * time) / n for pitch in pitches for n in (1, 2, 3, 4))


def typing():
    key = RANDOM.normal(0, 0.2, 800) * np.exp(-np.arange(800) / 120)
    return np.convolve(RANDOM.random(8 * RATE) < 7 / RATE, key)


def music():
    chords = [(262, 330, 392), (220, 262, 330), (175, 220, 262), (196, 247, 294)] * 4
    return np.concatenate(
        [0.06 * tones(*chord, seconds=0.5) * np.exp(-np.arange(8000) / 5000) for chord in chords]
    )


@pytest.mark.parametrize(
    "noise",
    [lambda: np.zeros(8 * RATE), lambda: room_tone(8), lambda: 0.1 * tones(50, seconds=8), typing, music],
)
def test_silence_hum_typing_and_music_come_out_as_nothing(hear, noise):
    assert hear(noise()) == []


@pytest.mark.parametrize("word", ["yeah", "no", "fine"])
def test_a_lone_quiet_word_after_a_loud_question_is_kept(hear, word):
    assert hear(np.concatenate([clip("question"), clip(word) / 12 + room_tone(len(clip(word)) / RATE)])) == [
        QUESTION,
        word,
    ]


def test_the_last_words_are_kept_when_the_stream_ends_on_them(hear):
    assert hear(clip("answer")[: -int(1.1 * RATE)]) == [ANSWER]


def breathless(name):
    blocks = clip(name)[: len(clip(name)) // 800 * 800].reshape(-1, 800)
    loud = blocks.std(1) > 0.003
    return blocks[loud | np.roll(loud, 1)].ravel()


def test_a_monologue_with_no_pause_loses_and_doubles_no_word_at_its_cuts(hear):
    heard = hear(breathless("monologue"))
    said = plain((CLIPS / "monologue.txt").read_text())
    assert len(heard) > 1
    for before, after in pairwise(text.split() for text in heard):
        assert " ".join(before[-2:] + after[:2]) in said, heard


def test_an_utterance_is_split_where_the_voice_changes_with_no_pause(hear):
    said = [clip("question"), clip("answer"), breathless("question"), breathless("answer")]
    assert hear(np.concatenate(said)) == [QUESTION, ANSWER] * 2
    assert [one.speaker for one in hear.heard] == ["voice-1", "voice-2"] * 2


def test_a_repeated_word_does_not_run_away_into_a_loop(hear):
    assert 0 < len(" ".join(hear(np.tile(clip("no")[: int(0.45 * RATE)], 20))).split()) <= 30


@pytest.mark.parametrize(
    "spoil",
    [
        lambda sound: sound / 300,
        lambda sound: np.clip(sound * 15, -1, 1),
        lambda sound: signal.resample_poly(signal.resample_poly(sound, 1, 2), 2, 1),
    ],
    ids=["very quiet", "clipped", "8 kHz"],
)
def test_bad_audio_is_still_heard(hear, spoil):
    assert hear(spoil(clip("question"))) == [QUESTION]


@pytest.mark.parametrize(("gain", "delay"), [(0.4, 0.005), (0.1, 0.02), (0.3, 0.2)])
def test_what_each_microphone_picks_up_of_the_other_is_not_said_twice(hear, gain, delay):
    echo = np.r_[
        np.zeros(int(delay * RATE)), 1, RANDOM.normal(0, 0.02, 4000) * np.exp(-np.arange(4000) / 900)
    ]
    left, right = at(0.3, clip("question")), at(4.2, clip("answer"))
    across = [gain * signal.fftconvolve(sound, echo)[: len(sound)] for sound in (left, right)]
    assert hear(left + across[1], right + across[0]) == [QUESTION, ANSWER]
    assert [one.speaker for one in hear.heard] == ["left", "right"]


def test_both_at_once_are_both_heard_though_one_is_much_the_quieter(hear):
    assert hear(at(0.3, clip("question")), at(0.8, clip("answer")) / 8) == [QUESTION, ANSWER]


@pytest.mark.parametrize(
    "misread",
    [
        lambda sound: from_pcm(sound.astype("<f4").tobytes()),
        lambda sound: from_pcm(np.frombuffer(to_pcm(sound), "<i2").byteswap().tobytes()),
        lambda sound: signal.resample_poly(sound, 3, 1),
    ],
    ids=["floats", "big-endian", "48 kHz"],
)
def test_a_wrongly_declared_format_is_not_taken_for_a_quiet_room(hear, misread, monkeypatch):
    monkeypatch.setattr(reception, "WORDLESS_SECONDS", 3)
    hear(misread(np.concatenate([clip("question"), clip("answer")])))
    assert hear.trouble == reception.NO_WORDS


def test_utterances_decoded_together_keep_their_own_words(real_kit):
    names = ["question", "fine", "answer", "no", "question", "answer"]
    found = real_kit.speech().transcribe([clip(name)[: -int(0.8 * RATE)] for name in names])
    assert [plain(words.text) for words in found] == [QUESTION, "fine", ANSWER, "no", QUESTION, ANSWER]
