"""What a reply would score and raise: a program's draft, or a trainee's second try."""

import msgspec

from detectors import labels, policy
from detectors.events import Alert, Turn
from detectors.session import Detectors
from live.pipeline.advice import built_in
from live.protocol import Checked


def checked(detectors: Detectors, text: str, id: int = 0) -> Checked:
    turn, *caused = detectors.trial("therapist", text)
    assert isinstance(turn, Turn)
    repairs = [move for move in labels.REPAIRS if turn.signals.get(f"repair_{move}", 0) >= policy.REPAIR]
    return Checked(
        id,
        msgspec.structs.replace(turn, signals={}),
        [event for event in caused if isinstance(event, Alert)],
        repairs,
    )


def practised(detectors: Detectors, text: str) -> Checked:
    """`detectors` stand just before the turn that is tried again."""
    now = len(detectors.history.turns)
    answering = [flag for flag in detectors.history.flags.values() if flag.turn >= now - 2]
    suggestion = built_in(detectors, max(answering, key=lambda flag: flag.kind == "risk", default=None))
    return msgspec.structs.replace(checked(detectors, text), suggestion=suggestion)
