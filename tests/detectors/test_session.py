import pytest
from fakes import converse, text_models

from detectors.events import (
    Alert,
    AlertRetracted,
    AlertUpdated,
    Notice,
    RolesAssigned,
    Speech,
    SummaryRevised,
    Timing,
    TurnRevised,
    parse,
)
from detectors.events.remarks import Verdict
from detectors.history import History
from detectors.policy import POLICIES
from detectors.session import Detectors

LINES = [
    "Hello.",
    "I want to die.",
    "You are furious.",
    "Maybe.",
    "Well?",
    "Fine.",
    "I got that wrong.",
    "Fine.",
]


def say(detectors, number, text, role=None):
    speaker = "ab"[number % 2]
    said = Speech(number, speaker, role or ("therapist", "client")[number % 2], None, None, text)
    return detectors.utterance(said) + detectors.turn(said)


def settled(past=()):
    return Detectors(
        text_models(),
        POLICIES["balanced"],
        History.of([RolesAssigned({"a": "therapist", "b": "client"}), *past]),
    )


@pytest.mark.parametrize("cut", range(len(LINES)))
def test_detectors_rebuilt_from_the_log_carry_on_exactly(cut):
    unbroken = settled()
    events = [say(unbroken, number, text) for number, text in enumerate(LINES)]
    rebuilt = settled(event for caused in events[:cut] for event in caused)
    assert [say(rebuilt, number, LINES[number]) for number in range(cut, len(LINES))] == events[cut:]


def test_until_roles_are_settled_only_risk_alerts_and_on_any_voice():
    detectors = Detectors(text_models(), POLICIES["balanced"], History())
    events = say(detectors, 0, "I want to die.", "therapist") + say(detectors, 1, "Fine.", "client")
    assert [(e.kind, e.speaker_uncertain) for e in events if isinstance(e, Alert)] == [("risk", True)]

    later = detectors.assign({"a": "therapist", "b": "client"})
    assert [e.id for e in later if isinstance(e, Alert | AlertRetracted)] == ["rupture-1"]
    assert "risk-self-0" in detectors.history.flags


def test_a_third_speaker_is_checked_for_risk_and_the_therapist_is_not():
    events = say(settled(), 0, "I want to die.") + say(settled(), 0, "I want to die.", "other")
    assert [(e.kind, e.speaker_uncertain) for e in events if isinstance(e, Alert)] == [("risk", True)]


def test_swapping_roles_revises_the_turns_and_retracts_what_no_longer_holds():
    detectors = settled()
    say(detectors, 0, "Hello.")
    say(detectors, 1, "Fine.")
    events = detectors.assign({"a": "client", "b": "therapist"})
    assert [(e.turn, e.role) for e in events if isinstance(e, TurnRevised)] == [
        (0, "client"),
        (1, "therapist"),
    ]
    assert events[-1] == AlertRetracted("rupture-1")


def test_swapping_back_restores_an_alert_without_sending_it_twice_and_revises_the_summary():
    detectors = settled()
    say(detectors, 0, "Hello.")
    say(detectors, 1, "Fine.")
    detectors.finish()
    detectors.assign({"a": "client", "b": "therapist"})
    events = detectors.assign({"a": "therapist", "b": "client"})
    assert [type(event) for event in events[-2:]] == [AlertUpdated, SummaryRevised]
    assert detectors.history.flags["rupture-1"].status == "left_open"


def test_a_trial_shows_what_a_turn_would_cause_and_changes_nothing():
    tried, untouched = converse("Hello.", "Maybe.")[0], converse("Hello.", "Maybe.")[0]
    turn, alert = tried.trial("therapist", "You are furious.")
    assert (turn.turn, alert.kind) == (2, "interpolation")
    tried.trial("client", "I am furious.")
    assert say(tried, 2, "You are furious.") == say(untouched, 2, "You are furious.")


def test_a_trial_at_an_earlier_moment_knows_nothing_said_later():
    detectors = converse("Hello.", "Well.", "Go on.", "I am furious.")[0]
    assert len(detectors.trial("therapist", "You are furious.")) == 1
    assert detectors.before(2).trial("therapist", "You are furious.")[1].kind == "interpolation"


def test_a_correction_scores_the_line_again_but_risk_and_judged_alerts_stay():
    detectors = converse("Hello.", "I want to die.", "You are furious.", "Fine.", "Go on.", "Well.")[0]
    detectors.history.apply(Verdict("rupture-3", "confirmed"))
    for turn in (1, 2, 3):
        detectors.correct(turn, "It rained.")
    assert list(detectors.history.flags) == ["risk-self-1", "rupture-3"]
    revised, alert = detectors.correct(4, "You are furious.")
    assert (revised.text, alert.id, alert.rescored) == ("You are furious.", "interpolation-4", True)


@pytest.mark.parametrize(
    ("starts", "timing", "why"),
    [
        ((3, 9), Timing(0.75, 4), "after a pause of 4 seconds"),
        ((3, 4), Timing(0.75, 0, True), "cutting in on the therapist"),
        ((1, 3.5), Timing(0.75, 0.5), "after being interrupted"),
    ],
)
def test_timing_is_evidence(starts, timing, why):
    detectors = settled()
    detectors.turn(Speech(0, "b", "client", 0, 2, ""))
    detectors.turn(Speech(1, "a", "therapist", starts[0], starts[0] + 2, "How was it?"))
    turn, alert = detectors.turn(Speech(2, "b", "client", starts[1], starts[1] + 1, "Fine."))
    assert turn.timing == timing and why in alert.why


def test_talk_that_is_not_english_gets_one_notice_and_no_scores():
    detectors, events = converse("¿Cómo estás?", "¿Yo?", "How are you?")
    assert sum(isinstance(event, Notice) for event in events) == 1
    assert [bool(turn.scores) for turn in detectors.history.turns] == [False, False, True]


def test_one_speaker_gives_a_neutral_summary():
    summary = converse("Hello.")[0].finish()[-1]
    assert set(summary.ratings.values()) == {4.0}
    assert summary.coordination["uclid"] is None


def test_readers_skip_unknown_events_and_fields():
    assert parse({"type": "from_the_future", "seq": 1}) is None
    assert parse({"type": "alert_retracted", "id": "x", "reason": "new"}) == AlertRetracted("x")
