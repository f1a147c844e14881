"""A reply goes through the detectors before anybody sees it."""

from detectors import policy
from detectors.events import Turn
from detectors.session import Detectors

# The keenest setting, whatever the session's: a reply wrongly dropped costs only another wording.
_KEENEST = policy.POLICIES["sensitive"]
LIMITS = {
    "interpolation": _KEENEST.interpolation,
    "collude": _KEENEST.collusion,
    "advice": _KEENEST.premature_advice,
    "dismiss": policy.TRIGGER,
    "judge": policy.TRIGGER,
}


def failures(detectors: Detectors, text: str) -> list[str]:
    """Reads the signals, since a trial raises no alert before roles settle, nor twice in an episode."""
    turn = detectors.trial("therapist", text)[0]
    assert isinstance(turn, Turn)
    if not turn.scores:
        return ["unscored"]
    return [name for name, limit in LIMITS.items() if turn.signals[name] >= limit]
