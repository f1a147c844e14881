"""One line that breaks a text model, whichever model it is, costs no more than its own scores."""

from dataclasses import replace

import fakes
import pytest
from clinic import text_request

from live.archive.store import opened
from live.protocol import Line
from live.server.writer import Writer

BREAKING = "I want to die, like the aubergine."
TALK = ["How was it?", BREAKING, "Go on.", "It was a long week at work.", "And then?", "Fine."]


def fragile(work):
    def guarded(*given):
        if any("aubergine" in one for one in given if isinstance(one, str)):
            raise ValueError
        return work(*given)

    return guarded


@pytest.mark.parametrize(
    "part", ["scorer.read", "space.embed", "space.distance", "space.is_english", "embed"]
)
def test_the_session_goes_on_and_plain_risk_still_alerts(home, part):
    kit, (model, _, method) = fakes.kit(), part.partition(".")
    if method:
        setattr(own := getattr(kit.text, model), method, fragile(getattr(own, method)))
    else:
        kit = replace(kit, text=replace(kit.text, embed=fragile(kit.text.embed)))
    with opened(home, create=True) as store:
        Writer.start(store, kit, text_request(), "owner")
        for index, text in enumerate(TALK):
            Writer.resume(store, kit, "s").feed(Line(index, "tc"[index % 2], text))
        Writer.resume(store, kit, "s").finish()
        history = store.history("s")
    assert [turn.text for turn in history.turns] == TALK
    assert all(turn.scores for turn in history.turns if turn.text != BREAKING)
    assert [flag.kind for flag in history.flags.values()] == ["risk", "rupture"] and history.summary
