import msgspec
import pytest
from fakes import converse

from detectors.events import numbered
from detectors.events.remarks import Missed, Note, Noticed, Reflection, Starred, Verdict
from detectors.history import History
from detectors.moments import MOST_REFLECTIONS, moments
from live.access import for_trainee

MENDED = (
    *("How was your week?", "I went to work.", "You are furious.", "Fine."),
    *("Go on.", "It rained.", "I got that wrong.", "Thanks, it was hard.", "Go on.", "We walked."),
)


def session(lines, *remarks):
    return History.of([*converse(*lines)[1], *remarks])


def texts(turns):
    return [turn.text for turn in turns]


def reflecting(history, turn, empathy=1.5, **signals):
    was = history.turns[turn]
    scores = was.scores | {"behaviour": "reflection", "empathy": empathy}
    history.turns[turn] = msgspec.structs.replace(was, scores=scores, signals=was.signals | signals)
    return history


def test_a_rupture_has_its_lead_up_the_trainees_answer_and_its_end():
    _, rupture, _ = moments(session(MENDED))
    assert (rupture.title, rupture.standing) == ("Possible withdrawal", "machine guess")
    assert texts(rupture.lead_up) == ["I went to work.", "You are furious."]
    assert texts(rupture.response) == ["Go on.", "I got that wrong."]
    assert texts(rupture.ending) == ["Thanks, it was hard."]
    assert rupture.outcome == "mended (therapist owned their part)"
    assert rupture.reply.turn == 4


def test_a_misstep_is_itself_the_reply_to_try_again():
    misstep = moments(session(MENDED))[0]
    assert (misstep.reply.text, misstep.response, texts(misstep.ending)) == (
        "You are furious.",
        (),
        ["Fine."],
    )


def test_a_repair_that_worked_is_a_good_moment_unless_there_was_no_rupture():
    good = moments(session(MENDED))[-1]
    assert (good.source, good.title, good.turn) == ("good", "A repair that worked", 6)
    dismissed = session(MENDED, Verdict("rupture-3", "dismissed"))
    assert "good" not in [one.source for one in moments(dismissed)]


def test_the_supervisors_label_replaces_the_machines():
    rupture = moments(session(MENDED, Verdict("rupture-3", "relabelled", "pushback", by="Ana")))[1]
    assert (rupture.title, rupture.standing) == ("Confrontation", "relabelled by Ana")
    assert rupture.plainly == "Rejecting what was said, with an edge."


def test_a_faint_sign_that_grew_into_an_alert_is_told_once():
    found = moments(session(["Go on.", "Maybe.", "Go on.", "Fine."]))
    assert [(one.turn, texts(one.lead_up)) for one in found] == [(3, ["Go on.", "Maybe.", "Go on."])]
    assert found[0].response == found[0].ending == () and found[0].reply is None


def test_only_the_most_understanding_reflections_are_picked_out():
    history = session(["Go on.", "It rained."] * 6)
    for turn, empathy in zip(range(0, 12, 2), (1.1, 1.9, 0.5, 1.8, 1.2, 1.7), strict=True):
        reflecting(history, turn, empathy)
    assert [one.turn for one in moments(history)] == [2, 6, 10][:MOST_REFLECTIONS]


@pytest.mark.parametrize(
    ("answer", "signals"),
    [("Fine.", {}), ("It rained.", {"collude": 0.9}), ("Yes.", {"passed_over_risk": 0.9})],
)
def test_a_reflection_that_went_badly_is_not_praised_even_with_its_flag_held_back(answer, signals):
    history = reflecting(session(["Go on.", answer]), 0, **signals)
    history.flags.clear()
    assert moments(history) == []


def test_whatever_anybody_marked_or_wrote_about_becomes_a_moment():
    remarks = Missed(1, "avoid", by="Ana"), Starred(2, True), Note(3, "Look here", True), Reflection(4, "Hm")
    found = moments(session(["Go on.", "It rained."] * 3, *remarks, Starred(99, True), Missed(99, "risk")))
    assert [(one.turn, one.source) for one in found] == [(1, "missed"), *((n, "marked") for n in (2, 3, 4))]
    assert found[0].standing == "marked by Ana" and found[1].starred
    assert texts(found[2].notes) == ["Look here"] and texts(found[3].reflections) == ["Hm"]


@pytest.mark.parametrize(("marked", "matches"), [(3, ["rupture-3"]), (4, ["rupture-3"]), (9, ["marked-9"])])
def test_the_trainees_mark_goes_to_the_nearest_flag_or_stands_alone(marked, matches):
    found = moments(session(MENDED, Noticed(marked, "rupture")))
    assert [one.id for one in found if one.noticed] == matches


def test_a_trainee_gets_the_same_good_moments_and_no_praise_for_collusion_that_is_held_back():
    lines = (
        *MENDED,
        "Go on.",
        "I am sad.",
        "You are sad.",
        "I am.",
        "Yes, they are watching you.",
        "They are.",
    )
    events = numbered(converse(*lines)[1], "s")
    history = History.of(for_trainee(events))
    assert "collusion-14" not in history.flags and "collude" not in history.turns[14].signals
    good = [one for one in moments(reflecting(reflecting(history, 12), 14)) if one.source == "good"]
    assert [texts(one.said + one.ending) for one in good] == [
        ["I got that wrong.", "Thanks, it was hard."],
        ["You are sad.", "I am."],
    ]


def test_a_risk_sign_in_a_turn_that_never_closed_is_still_a_moment():
    history = session(["Go on.", "I have given the dog away."])
    history.turns.pop()
    assert [(one.label, one.said) for one in moments(history)] == [("risk", ())]
