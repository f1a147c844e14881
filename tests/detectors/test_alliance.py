from collections import Counter
from dataclasses import replace

import msgspec
import pytest
from fakes import Space, converse, text_models

from detectors import alliance
from detectors.course import course
from detectors.events import Ratings, Speech
from detectors.events.remarks import Verdict
from detectors.history import History
from detectors.inventory import Inventory, Statement
from detectors.policy import POLICIES
from detectors.session import Detectors

CALM, STRAINED = ("Go on.", "It rained."), ("Go on.", "You never listen.")


def ratings(events):
    return {event.turn: event.ratings["bond"] for event in events if isinstance(event, Ratings)}


def inventory(*statements):
    return Inventory([Statement(*one) for one in statements], Space().embed)


def test_an_inventory_with_more_statements_for_than_against_does_not_lean():
    own = inventory(("bond", 1, "warm"), ("bond", 1, "warm"), ("bond", -1, "cold"), ("goal", 1, "aim"))
    assert own.project("client", Space().embed("warm cold"))["bond"] == 0
    assert own.project("client", Space().embed("cold")) == {
        "task": 0,
        "bond": -1,
        "goal": 0,
        "nearest": "cold",
    }


def test_each_speaker_is_projected_on_their_own_form():
    own = inventory(("task", 1, "useful", "client"), ("task", -1, "useful work", "therapist"))
    assert own.project("client", Space().embed("useful"))["task"] == 1
    assert own.project("therapist", Space().embed("useful"))["nearest"] == "useful work"


def test_the_summary_gives_the_gap_between_the_two_sides():
    models = replace(text_models(), inventory=inventory(("bond", 1, "warm"), ("bond", -1, "cold")))
    assert converse("warm", "cold", models=models)[0].finish()[-1].gaps["bond"] == 2


def test_running_ratings_follow_the_session_and_end_at_the_summarys():
    detectors, events = converse(*CALM * 3, *STRAINED * 3)
    running = ratings(events)
    assert list(running) == [5, 11] and running[5] > running[11]
    assert detectors.finish()[-1].ratings["bond"] == running[11]


def test_the_sequence_model_has_its_share_of_a_rating():
    calm, other = (converse(line, "It rained.")[0].finish()[-1].ratings for line in ("Go on.", "I never."))
    assert calm["task"] - other["task"] == pytest.approx(alliance.SEQUENCE_SHARE, abs=0.011)


def test_turns_stored_without_the_sequence_model_are_still_rated():
    turns = [
        msgspec.structs.replace(turn, signals={k: v for k, v in turn.signals.items() if "sequence" not in k})
        for turn in converse(*STRAINED)[0].history.turns
    ]
    assert alliance.ratings(turns, text_models().calibration)["bond"] == pytest.approx(1.2, abs=0.05)


def test_a_correction_sends_the_later_ratings_again():
    detectors, events = converse(*CALM * 9)
    revised = ratings(detectors.correct(9, "You never listen."))
    assert list(revised) == [11, 17] and revised[11] < ratings(events)[11]


def test_a_trial_or_a_restart_changes_no_later_score_or_rating():
    lines = [f"We never spoke of {n}." if n % 5 == 0 else f"Then came {n % 7}." for n in range(29)]
    (unbroken, _), (tried, events) = converse(*lines), converse(*lines)
    assert not ratings(tried.trial("client", "I never did."))
    tried.before(20).trial("therapist", "Never mind.")
    restarted = Detectors(text_models(), POLICIES["balanced"], History.of(events))
    said = Speech(29, "client", "client", None, None, "Then came 3.")
    expected = unbroken.turn(said)
    assert ratings(expected) and tried.turn(said) == expected == restarted.turn(said)


def test_each_turn_asks_the_models_for_the_same_work_however_late_it_comes():
    calls, models = Counter(), text_models()
    models.space.distance = lambda first, second: calls.update(["distance"]) or 1.0
    models = replace(models, embed=lambda text: calls.update(["embed"]) or Space().embed(text))
    converse(*(f"Line {n}." for n in range(100)), models=models)
    assert calls["embed"] == 100 and calls["distance"] <= 9 * 100


def test_a_long_sessions_running_rating_is_near_its_whole_rating():
    turns = converse(*CALM * 4, *STRAINED * 3)[0].history.turns * 72
    calibration = text_models().calibration
    (sampled,) = alliance.running(turns, len(turns) - 1, calibration)
    assert sampled.ratings == pytest.approx(alliance.ratings(turns, calibration), abs=0.05)


def finished(*lines):
    detectors = converse(*lines)[0]
    detectors.finish()
    return detectors.history


def test_rapport_accumulates_over_the_sessions_in_which_both_spoke():
    first, silent, last = course([finished(*CALM), finished("Hello?"), finished(*STRAINED)])
    assert (silent.rapport, silent.cumulative_rapport) == (None, first.rapport)
    assert last.cumulative_rapport == pytest.approx((first.rapport + last.rapport) / 2, abs=0.01)


@pytest.mark.parametrize(
    ("verdict", "still_open"),
    [
        (None, 1),
        (("confirmed",), 1),
        (("dismissed",), 0),
        (("relabelled", "avoid"), 1),
        (("relabelled", "risk"), 0),
    ],
)
def test_a_rupture_stays_open_unless_a_supervisor_says_that_it_was_none(verdict, still_open):
    history = finished("Well?", "Fine.")
    if verdict:
        history.apply(Verdict("rupture-1", *verdict))
    assert len(course([history])[0].open_ruptures) == still_open


def test_a_mended_rupture_is_counted_and_is_not_open():
    (meeting,) = course([finished("Well?", "Fine.", "I got that wrong.", "Thanks, it was hard.")])
    assert (meeting.ruptures, meeting.open_ruptures) == (1, [])
