import pytest
from fakes import Space, converse

from detectors.coordination import MOST_PAIRS, REPLIES, clid, exchanges


def apart(first, second):
    return abs(first - second)


def test_uclid_and_nclid_follow_the_published_definitions():
    uclid, nclid = clid([0, 10, 20, 30], [4, 1, 18, 31], apart)
    assert uclid == pytest.approx((1 + 8 + 2 + 1) / 4)
    assert nclid == pytest.approx(uclid / (100 / 6 + 104 / 6 + 106 / 10))


def test_a_long_session_is_sampled_to_nearly_the_same_value():
    calls = []
    anchors, replies = list(range(0, 2000, 2)), list(range(1, 2000, 2))
    uclid, nclid = clid(anchors, replies, lambda a, b: calls.append(1) or apart(a, b))
    assert len(calls) <= REPLIES * len(anchors) + 3 * MOST_PAIRS
    assert nclid == pytest.approx(uclid / (3 * 2000 / 3), rel=0.15)


def test_turns_with_no_known_word_give_nothing():
    assert clid(["a"], ["b"], lambda a, b: None) == (None, None)


def test_a_turn_gives_the_anchor_that_it_makes_final_and_its_window():
    lines = ["a b", "x", "c", "a y", "d", "a b c d"]
    turns = converse(*lines)[0].history.turns
    uclid, nclid = clid(lines[0::2], lines[1::2], Space().distance)
    assert turns[5].scores["coordination"] == pytest.approx(
        {"uclid": 0.5, "nclid": 0.5 * nclid / uclid, "window_uclid": uclid, "window_nclid": nclid}, abs=1e-4
    )
    assert turns[4].scores["coordination"]["uclid"] is None  # the therapist has replied only twice
    assert set(turns[0].scores["coordination"].values()) == {None}


def test_a_speakers_run_of_turns_is_one_reply():
    said = [("therapist", "a"), ("client", "b"), ("client", "c"), ("therapist", "d")]
    assert exchanges(said, "client") == (["a"], ["b c"])
    assert exchanges(said, "therapist") == (["b c"], ["d"])
