"""What the turn network reads in each epoch."""

from dataclasses import dataclass, field
from typing import Literal

from models.training.corpus import Conversation
from models.training.windows import Copies

# Real talk; the corpus's written talk; ours; and ours in the manner of real talk.
Kind = Literal["real", "written", "own", "lifelike"]
Epoch = dict[Kind, Copies]


@dataclass(frozen=True)
class Stage:
    """The learning rate warms up and falls to nothing in each stage."""

    epochs: tuple[Epoch, ...]
    rate: float = 1.0  # as a share of the top rate
    stress: dict[str, float] = field(default_factory=dict)  # multiplies these heads' loss


def kind_of(conversation: Conversation) -> Kind:
    if conversation["source"] != "written":
        return "real"
    id = conversation["id"]
    return "lifelike" if id.startswith("lifelike-") else "own" if id.startswith("own-") else "written"


_WHOLE, _REMINDER = Copies(1, 1, 2), Copies(0.15, 0.3, 0.4)
_FIRST: Epoch = {"real": Copies(0.6, 1, 1), "written": _WHOLE}
_BROAD: Epoch = {**_FIRST, "own": _WHOLE}
_LIFELIKE: Epoch = {
    "real": Copies(0.25, 1, 1),
    "written": _REMINDER,
    "own": _REMINDER,
    "lifelike": Copies(1, 1, 1),
}

STAGES = (
    Stage((_FIRST, _BROAD, _BROAD, {**_BROAD, "real": Copies(1, 2, 2)})),
    Stage(
        (_LIFELIKE, {**_LIFELIKE, "real": Copies(0.4, 1.5, 1.5), "written": Copies(0.2, 0.4, 0.5)}),
        rate=0.7,
        stress={"rupture": 1.5, "withdrawal": 1.5, "confrontation": 1.2},
    ),
)
