"""What one turn shows of the relationship: its projection, its coordination, and its part in the ratings."""

from functools import lru_cache
from typing import Any

from detectors import coordination
from detectors.alliance import SEQUENCE_SIGNAL
from detectors.history import History
from detectors.labels import Role
from detectors.needs import SPAN_TURNS, Embedded, TextModels
from detectors.scores import Scored


class Relationship:
    """It keeps nothing but answers that the models would give again, so a trial or a restart changes no score."""

    def __init__(self, models: TextModels) -> None:
        self._models = models
        self._embed = lru_cache(2 * SPAN_TURNS)(models.embed)
        self._distance = lru_cache(coordination.REMEMBERED_PAIRS)(models.space.distance)

    def read(self, history: History, role: Role, text: str) -> Scored:
        answered = history.recent("client" if role == "therapist" else "therapist", 4)
        distance = self._distance(answered[-1].text, text) if answered else None
        scores: dict[str, Any] = {
            "wmd": None if distance is None else round(distance, 4),
            "coordination": coordination.turn_coordination(history.turns, (role, text), self._distance),
            "inventory": self._models.inventory.project(role, self._embed(text)),
        }
        span = [*coordination.spoken(history.turns[1 - SPAN_TURNS :]), (role, text)]
        estimates = self._models.sequence.last(Embedded.of(span, self._embed))
        return scores, {SEQUENCE_SIGNAL + name: round(value, 4) for name, value in estimates.items()}
