"""The shipped embedder and Working Alliance Transformer, on lines written for these tests."""

from dataclasses import replace
from statistics import fmean

import fakes
import numpy as np
import pytest

from detectors.alliance import SEQUENCE_SIGNAL
from detectors.inventory import OWN_STATEMENTS, Inventory
from detectors.needs import Embedded
from models.runtime import WEIGHTS
from models.text import sequence
from models.text.embedder import SentenceEmbedder

WARM = [
    *("What would you like to work on today?", "I really want to sort things out with my daughter."),
    *("She matters a great deal to you.", "She does. Thank you, it helps so much to say it out loud."),
]
COLD = [
    *("You need to stop making excuses.", "I only came because they made me."),
    *("Well, you have to do what I tell you.", "This is useless. Can I go now?"),
]


@pytest.fixture(scope="module")
def models():
    embed, model = SentenceEmbedder(WEIGHTS), sequence.OnnxSequenceModel(WEIGHTS / "alliance.onnx")
    return replace(
        fakes.text_models(), embed=embed, inventory=Inventory(OWN_STATEMENTS, embed), sequence=model
    )


def embedded(lines, models):
    return Embedded.of(zip(["therapist", "client"] * len(lines), lines, strict=False), models.embed)


def test_warm_talk_is_rated_above_cold_talk(models):
    assert (
        models.sequence.whole(embedded(WARM, models)) > models.sequence.whole(embedded(COLD, models)) + 1
    ).all()


def test_a_turn_is_projected_by_its_meaning(models):
    warm, cold, empty = (
        models.inventory.project("client", models.embed(t)) for t in (WARM[3], COLD[1], "😀")
    )
    assert warm["bond"] > 0 > cold["task"] and "forced" in cold["nearest"]
    assert empty == {"task": 0, "bond": 0, "goal": 0, "nearest": None}


def test_turn_by_turn_gives_the_same_estimate_as_the_whole_session_at_once(models, monkeypatch):
    lines = WARM * 2 + COLD * 2 + WARM
    live = fmean(
        t.signals[SEQUENCE_SIGNAL + "rapport"] for t in fakes.converse(*lines, models=models)[0].history.turns
    )
    session = embedded(lines, models)
    assert models.sequence.whole(session)[0] == pytest.approx(live, abs=1e-3)
    monkeypatch.setattr(sequence, "STRETCH_TURNS", 9)
    assert models.sequence.whole(session)[0] == pytest.approx(live, abs=1e-3)


def test_a_long_turn_is_read_at_both_ends(models):
    middle = "We drove up the coast and had lunch. " * 100
    plain, *marked = (
        models.embed(text) for text in (middle, f"I hate you. {middle}", f"{middle} I hate you.")
    )
    assert all(np.dot(own - plain, models.embed("I hate you.")) > 0.02 for own in marked)
