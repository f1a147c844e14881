import math

import pytest

from detectors.turns import Heard, TurnBuilder

STORY, MORE = Heard("c", 0, 4, "I went home."), Heard("c", 5.5, 8, "Then I slept.")
MURMUR = Heard("t", 4.5, 5, "Mm-hmm.")


def build(*heard):
    builder = TurnBuilder()
    placed = [piece for one in heard for piece in builder.hear(one)] + list(builder.quiet_until(math.inf))
    return [p.heard.text for p in placed if p.closes], [p.turn for p in placed if not p.closes]


@pytest.mark.parametrize(
    ("heard", "turns", "numbers"),
    [
        ([STORY, Heard("c", 5, 6, "Yes.")], ["I went home. Yes."], [0, 0]),
        ([STORY, MORE], ["I went home.", "Then I slept."], [0, 1]),
        ([STORY, Heard("t", 4.2, 6, "And then?")], ["I went home.", "And then?"], [0, 1]),
        ([STORY, MURMUR, MORE], ["I went home. Then I slept."], [0, 0, 0]),
        ([STORY, Heard("t", 2, 2.5, "Right.")], ["I went home."], [0, 0]),
        ([STORY, MURMUR], ["I went home.", "Mm-hmm."], [0, 1]),
        ([STORY, MURMUR, Heard("c", 7, 8, "So.")], ["I went home.", "Mm-hmm.", "So."], [0, 1, 2]),
        ([STORY, MURMUR, Heard("t", 5.5, 7, "Go on.")], ["I went home.", "Mm-hmm. Go on."], [0, 1, 1]),
        ([Heard("c", 0, 4, "Is it?"), MURMUR, MORE], ["Is it?", "Mm-hmm.", "Then I slept."], [0, 1, 2]),
        (
            [STORY, Heard("t", 4.9, 5.2, "Mm-hmm."), MORE],
            ["I went home.", "Mm-hmm.", "Then I slept."],
            [0, 1, 2],
        ),
        ([Heard("c", 0, 4, "Is it?"), Heard("c", 5, 6, "Yes.")], ["Is it?", "Yes."], [0, 1]),
        ([STORY, Heard("t", 4.5, 5, "No."), MORE], ["I went home.", "No.", "Then I slept."], [0, 1, 2]),
    ],
    ids=[
        "a short pause goes on",
        "a silence yields",
        "the other speaker takes over",
        "a backchannel stays out of the turn",
        "a backchannel talked over",
        "a last murmur is a turn",
        "a murmur that nobody follows at once is a turn",
        "a murmur may open a turn",
        "after a question it is an answer",
        "after a long pause it is a reply",
        "a question yields sooner",
        "no is never a backchannel",
    ],
)
def test_utterances_gather_into_turns(heard, turns, numbers):
    assert build(*heard) == (turns, numbers)


def test_a_turn_closes_as_soon_as_the_other_is_well_under_way():
    builder = TurnBuilder()
    list(builder.hear(STORY))
    assert not list(builder.speaking("c", 4.5))
    assert [piece.closes for piece in builder.speaking("t", 4.5)] == [True]
