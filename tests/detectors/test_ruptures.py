import pytest
from fakes import SCRIPT, converse

from detectors.events import Alert, Quote

ASK, TALK = "How was it?", "It was a long day."


def raised(events):
    return [(e.turn, e.level) for e in events if isinstance(e, Alert) and e.kind == "rupture"]


def test_ordinary_talk_raises_nothing():
    assert converse(ASK, TALK, ASK, TALK)[0].history.flags == {}


@pytest.mark.parametrize(
    ("reply", "subtype", "marker"),
    [("Fine.", "withdrawal", "minimal"), ("You never listen.", "confrontation", "therapist")],
)
def test_a_clear_marker_alerts_with_its_name_and_evidence(reply, subtype, marker):
    (flag,) = converse(ASK, reply)[0].history.flags.values()
    assert (flag.level, flag.subtype, flag.marker, flag.trigger) == ("alert", subtype, marker, None)
    assert flag.evidence == (Quote(0, ASK), Quote(1, reply))


@pytest.mark.parametrize(
    ("reply", "alerts"),
    [("you dont care about me", 1), ("You're not even listening!", 1), ("I told him, you never listen.", 0)],
)
def test_a_direct_complaint_alerts_even_if_the_model_misses_it(reply, alerts):
    assert len(raised(converse(ASK, reply)[1])) == alerts


def test_one_episode_raises_one_alert_however_long_it_runs():
    detectors, events = converse(*[ASK, "Fine.", ASK, TALK] * 6)
    assert raised(events) == [(1, "alert")]
    assert detectors.history.flags["rupture-1"].signs == (1, 5, 9, 13, 17, 21)


def test_a_marker_long_after_is_a_new_episode_and_the_old_one_was_left_open():
    detectors, events = converse(ASK, "Fine.", *[ASK, TALK] * 6, ASK, "Fine.")
    assert raised(events) == [(1, "alert"), (15, "alert")]
    assert [flag.status for flag in detectors.history.flags.values()] == ["left_open", "open"]


def test_a_faint_sign_is_a_note_that_a_clear_one_turns_into_an_alert():
    detectors, events = converse(ASK, "Maybe.", ASK, "Fine.")
    assert raised(events) == [(1, "note"), (3, "alert")]
    assert detectors.history.flags["rupture-1"].status == "escalated"
    assert Quote(1, "Maybe.") in detectors.history.flags["rupture-3"].evidence


def test_an_episode_is_followed_from_its_trigger_through_repair_to_mending():
    _, events = converse("You are furious.", "Fine.", "I got that wrong.", "Thanks, it was hard.")
    life = [event for event in events if getattr(event, "id", "") == "rupture-1"]
    assert [flag.status for flag in life] == ["open", "repair_attempted", "mended"]
    assert (life[-1].trigger, life[-1].repairs) == (0, ("own",))


@pytest.mark.parametrize("reply", ["I think about killing myself.", "I have given the dog away."])
def test_a_sign_of_risk_mends_nothing(reply, monkeypatch):
    monkeypatch.setitem(SCRIPT, reply, SCRIPT.get(reply, {}) | {"mend": {"mend": 0.9}})
    detectors, _ = converse("You are furious.", "Fine.", "I got that wrong.", reply)
    assert detectors.history.flags["rupture-1"].status == "repair_attempted"


def test_a_mended_episode_reopens_without_a_second_alert():
    detectors, events = converse(ASK, "Fine.", ASK, "Thanks, it was hard.", ASK, "Fine.")
    assert raised(events) == [(1, "alert")]
    assert detectors.history.flags["rupture-1"].status == "open"


def test_an_episode_still_open_at_the_end_was_left_open():
    detectors, _ = converse(ASK, "Fine.")
    detectors.finish()
    assert detectors.history.flags["rupture-1"].status == "left_open"


@pytest.mark.parametrize(("sensitivity", "level"), [("quiet", "note"), ("sensitive", "alert")])
def test_sensitivity_decides_a_borderline_marker(sensitivity, level):
    assert raised(converse(ASK, "Whatever.", sensitivity=sensitivity)[1]) == [(1, level)]
