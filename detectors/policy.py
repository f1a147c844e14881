"""When to speak up. Models give chances; everything that turns one into an alert is here.

Chances are calibrated probabilities. docs/accuracy.md says how the balanced values were chosen; counts of
turns follow the definitions of an episode in docs/evaluating.md.
"""

from dataclasses import dataclass

RISK = 0.25  # no setting moves this
RISK_DESPITE_DENIAL = 0.7  # for words that the rule has found to be a denial, an idiom or hearsay
RISK_EPISODE_TURNS = 20
RISK_TAKE_UP_TURNS = 6  # how long the therapist has to take a sign up
RUPTURE_EPISODE_TURNS = 8  # since the last sign; the labels' six, and two for a sign that we missed
RUPTURE_FOLLOW_TURNS = 14  # with no sign and no mending for this long, it was left open
RUPTURE_GOES_ON = 0.3  # a weaker sign than would open an episode keeps one going
MISSTEP_EPISODE_TURNS = 6
ATTRIBUTION = 0.5
TRIGGER = 0.25
REPAIR = 0.3
MEND = 0.3


@dataclass(frozen=True)
class Policy:
    rupture_alert: float  # chance of a clear marker
    rupture_note: float  # chance of any marker
    interpolation: float
    collusion: float
    premature_advice: float


POLICIES = {
    "quiet": Policy(0.65, 0.7, 0.65, 0.55, 0.55),
    "balanced": Policy(0.5, 0.5, 0.4, 0.3, 0.3),
    "sensitive": Policy(0.25, 0.35, 0.2, 0.15, 0.15),
}
DEFAULT_SENSITIVITY = "balanced"
