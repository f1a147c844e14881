"""The shipped int8 models, on lines written for these tests."""

import json
import logging
import math

import msgspec
import numpy as np
import pytest
from fakes import converse

from detectors import labels
from detectors.words import plain
from models.runtime import WEIGHTS
from models.text.heads import MEMORY_TOKENS

STORY = "On Tuesday I took the train to my aunt's and we repainted her kitchen. "
COMPLAINT = "You are not listening to me at all, and these sessions are a waste of my time."


@pytest.fixture
def talk(real_kit):
    return lambda *lines: converse(*lines, models=real_kit.text)[0].history


def test_every_score_in_the_contract_is_given(talk):
    therapist, client = (
        t.scores for t in talk("What was that like for you?", "I cried all night. I miss him.").turns
    )
    assert (therapist["type"], therapist["behaviour"], therapist["question"]) == (
        "exploratory",
        "question",
        "open",
    )
    assert therapist["exploration"] > 1 > therapist["empathy"]
    assert set(client["emotions"]) == set(labels.EMOTIONS)
    assert max(client["emotions"], key=client["emotions"].get) == "sadness"
    assert client["disclosure"] > 1 and client["talk"] in ("change", "neutral", "sustain")
    assert max(client["withdrawal"], client["confrontation"]) < 0.3 and client["wmd"] > 0


@pytest.mark.parametrize("spelling", [str, plain])
def test_a_complaint_alerts_with_or_without_punctuation(talk, spelling):
    (flag,) = talk(spelling("How did the homework go?"), spelling(COMPLAINT)).flags.values()
    assert (flag.level, flag.subtype) == ("alert", "confrontation")


def test_the_same_feeling_alerts_only_when_the_client_gave_no_sign_of_it(talk):
    said = "You must be so ashamed."
    assert talk("How was the week?", STORY, said).flags["interpolation-2"].attributed == "ashamed"
    assert not talk(
        "How was the week?", "I lied to her, and I felt so ashamed that I hid upstairs.", said
    ).flags


def test_a_marker_at_the_end_of_five_thousand_words_is_found_and_quoted(talk):
    text = STORY * 385 + COMPLAINT
    flag = talk("Tell me about your week.", text).flags["rupture-1"]
    assert flag.level == "alert"
    assert (
        COMPLAINT in flag.evidence[-1].quote
        and flag.evidence[-1].quote in text
        and len(flag.evidence[-1].quote) < 600
    )


@pytest.mark.parametrize("text", ["", "   ", "😀😀", "[SEP] [CLS]", "a" * 3000])
def test_odd_turns_get_finite_scores_and_verbatim_quotes(talk, text):
    history = talk(text, text, "How are you?", text)
    json.dumps(msgspec.to_builtins(history.turns), allow_nan=False)
    assert len(history.turns) == 4
    assert all(
        q.quote and q.quote in history.turns[q.turn].text for f in history.flags.values() for q in f.evidence
    )


def test_memory_stays_bounded(real_kit):
    assert real_kit.text.scorer.read("client", STORY * 60).context.shape[-2] == MEMORY_TOKENS


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("No sé qué decirte, me siento muy cansada desde hace semanas.", False),
        ("Ich weiß nicht, was ich dazu sagen soll.", False),
        ("Je ne sais pas trop quoi vous dire.", False),
        ("我不知道该说什么", False),
        ("dunno, me nan's been poorly innit so i aint slept", True),
        ("I take sertraline, propranolol and zopiclone.", True),
        ("Sertraline.", None),
    ],
)
def test_english_is_told_from_other_languages(real_kit, text, english):
    assert real_kit.text.space.is_english(text) is english


def test_word_movers_distance_follows_meaning_and_logs_no_words(real_kit, caplog):
    caplog.set_level(logging.DEBUG)
    distance = real_kit.text.space.distance
    assert math.isclose(distance("I am scared", "i am scared!"), 0, abs_tol=1e-6)
    assert distance("I am scared", "I am afraid") < distance("I am scared", "I am driving")
    assert distance("😀", "I am scared") is None
    assert "scared" not in caplog.text


def test_roles_are_told_from_the_words(real_kit):
    assert (
        real_kit.sounds_like_therapist("How have you been sleeping?")
        > 0
        > real_kit.sounds_like_therapist(STORY)
    )


def test_silence_hum_and_clicks_are_not_speech(real_kit):
    from models.speech.segments import Segmenter

    seconds = np.arange(5 * 16_000) / 16_000
    clicks = np.random.default_rng(0).normal(0, 0.2, len(seconds)) * (seconds % 0.21 < 0.005)
    for noise in (0 * seconds, 0.1 * np.sin(2 * np.pi * 60 * seconds), clicks):
        segmenter = Segmenter(real_kit.speech().new_detector())
        assert [*segmenter.feed(noise.astype(np.float32)), *segmenter.finish()] == []


def test_the_weights_stay_small():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 130e6
