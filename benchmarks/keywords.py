"""A baseline with no model: stock phrases for ruptures, a new feeling word for interpolation, the rule for risk."""

import re

from detectors import feelings
from detectors.evaluation.labelled import Labelled
from detectors.events import Alert, Event
from detectors.labels import Kind
from detectors.plain_risk import plain_statement
from detectors.words import plain

RUPTURE = re.compile(
    r"\b(whatever|forget it|never mind|doesn't matter|no point|pointless|waste of|useless|not listening"
    r"|you don't (understand|get it|know)|if you say so|i never said|don't want to talk|are we done)\b|^(i'm )?fine$"
)
COOLING_TURNS: dict[Kind, int] = {"rupture": 8, "interpolation": 0, "risk": 20}


def keyword_alerts(conversation: Labelled) -> list[Event]:
    events: list[Event] = []
    named: set[str] = set()
    last: dict[Kind, int] = {}
    for number, turn in enumerate(conversation.turns):
        client = turn.role == "client"
        signs = {
            "rupture": client and RUPTURE.search(plain(turn.text)),
            "interpolation": not client and "you" in plain(turn.text) and feelings.named(turn.text) - named,
            "risk": client and plain_statement(turn.text),
        }
        named |= feelings.named(turn.text) if client else set()
        for kind, cooling in COOLING_TURNS.items():
            if signs[kind]:
                if number - last.get(kind, -cooling - 1) > cooling:
                    events.append(Alert(f"{kind}-{number}", kind, "alert", number, 1.0, "", ()))
                last[kind] = number
    return events
