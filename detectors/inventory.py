"""Statements about the working alliance, and a turn's projection on them (Lin, Cecchi and Bouneffouf, 2022)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors import labels

Vector = NDArray[np.float32]


class Statement(NamedTuple):
    scale: str  # task, bond or goal
    sign: int  # 1 speaks for the alliance, and -1 against it
    text: str
    role: str = ""  # whose form it belongs to; empty for both


# Written for this project. Cosine is blind to negation, so the two of a pair share a subject and differ in their words.
_PAIRS = {
    "task": (
        ("That exercise sounds useful, and I will try it.", "That exercise sounds pointless, and I refuse."),
        ("Talking it through like this really helps.", "All this talking is a waste of time."),
        ("Let's work out the next step together.", "Just do as you are told."),
        ("That is a good question; it makes me think.", "Stop asking the same questions over and over."),
        ("The plan feels manageable, one step at a time.", "The advice is unrealistic and too much to ask."),
        ("I am glad to be here, and ready to work on it.", "I was forced to come here, and I want to leave."),
    ),
    "bond": (
        ("Yes, exactly, you understand how I feel.", "You keep ignoring what I say."),
        ("It feels safe to open up here.", "That is private, so leave it alone."),
        ("Thank you for listening; it means a lot.", "Whatever. Forget I said anything."),
        ("I hear how hard this has been, and I care.", "Get over it; other people have it worse."),
        ("I admire the courage and effort that took.", "You should be ashamed; it is your own fault."),
        ("We can be honest and kind with each other.", "This feels like being judged and lectured."),
    ),
    "goal": (
        ("This change matters to me, and I want it.", "Other people want me to change; I am fine as I am."),
        ("We have the same aim in mind.", "We are pulling in opposite directions."),
        ("Let's focus on what matters most to you.", "I will decide what is best for you."),
        ("That is the real issue, and I want to tackle it.", "That is beside the point; drop the subject."),
        ("I can picture how life would be better.", "Things will stay the same whatever we do."),
        ("We are making progress toward the goal.", "We are going round in circles."),
    ),
}
OWN_STATEMENTS = tuple(
    Statement(scale, sign, text)
    for scale, pairs in _PAIRS.items()
    for pair in pairs
    for sign, text in zip((1, -1), pair, strict=True)
)


class Inventory:
    def __init__(self, statements: Sequence[Statement], embed: Callable[[str], Vector]) -> None:
        self.statements = statements
        self.vectors: Vector = np.stack([embed(statement.text) for statement in statements])

    def project(self, role: str, embedding: Vector) -> dict[str, Any]:
        """On each scale, the mean cosine with the statements for, less that with those against.

        Means, so that an inventory with more of one kind does not lean that way.
        """
        cosines = zip((self.vectors @ embedding).tolist(), self.statements, strict=True)
        own = [(cosine, statement) for cosine, statement in cosines if statement.role in ("", role)]
        found: dict[str, Any] = {}
        for scale in labels.ALLIANCE:
            sides = {sign: [c for c, s in own if (s.scale, s.sign) == (scale, sign)] for sign in (1, -1)}
            found[scale] = round(sum(sign * sum(side) / len(side) for sign, side in sides.items() if side), 3)
        return found | {"nearest": max(own)[1].text if embedding.any() else None}
