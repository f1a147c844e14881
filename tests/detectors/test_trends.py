import pytest

from detectors import labels, trends
from detectors.events import Turn


def session(*said):
    return [Turn(n, role, role, None, None, "", scores, {}) for n, (role, scores) in enumerate(said)]


def bond(role, value):
    return role, {"inventory": {"task": 0, "bond": value, "goal": 0}}


def felt(disclosure=0, **emotions):
    return "client", {"disclosure": disclosure, "emotions": dict.fromkeys(labels.EMOTIONS, 0) | emotions}


def test_the_gap_is_the_therapists_side_less_the_clients_once_both_have_spoken():
    turns = session(bond("therapist", 0.4), ("other", {}), bond("client", 0.1), bond("client", -0.3))
    sides = trends.alliance(turns, "bond")
    assert sides["client"] == [(2, 0.1), (3, -0.3)]
    assert sides["gap"] == [(2, pytest.approx(0.3)), (3, pytest.approx(0.5))]
    assert trends.gaps(turns) == {"task": 0, "bond": 0.5, "goal": 0}
    assert trends.gaps(turns[:2]) == {}


def test_coordination_is_split_by_who_follows_and_skips_what_is_unknown():
    turns = session(
        ("therapist", {"coordination": {"window_nclid": None}}),
        ("client", {"coordination": {"window_nclid": 0.3}}),
        ("therapist", {"wmd": 1.0}),
    )
    assert trends.coordination(turns) == {"therapist": [], "client": [(1, 0.3)]}


def test_negative_emotion_is_split_into_self_directed_and_outward():
    found = trends.trajectory(session(("therapist", {}), felt(2, sadness=2, fear=1, anger=0.6, surprise=2)))
    assert {name: round(series[0].value, 3) for name, series in found.items()} == {
        "self_negative": 1,
        "outward_negative": 0.2,
        "enjoyment": 0,
        "disclosure": 2,
    }


def test_a_move_needs_the_client_on_both_sides_of_the_therapist():
    asks = ("therapist", {})
    (move,) = trends.moves(session(asks, felt(0), felt(1, enjoyment=1), asks, felt(2), asks))
    assert (move.turn, move.change["disclosure"], move.change["enjoyment"]) == (3, 1, -1)


def test_with_emotion_switched_off_only_disclosure_is_drawn():
    found = trends.trajectory(session(("client", {"disclosure": 1})))
    assert [name for name, series in found.items() if series] == ["disclosure"]
