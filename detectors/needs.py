"""What the detectors need from the models."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from detectors.calibration import Calibration
from detectors.inventory import Inventory, Vector
from detectors.labels import Role

SPAN_TURNS = 8  # what the sequence model reads for one turn, that turn included

Distance = Callable[[str, str], float | None]


@dataclass(frozen=True)
class Reading:
    """What the scorer made of one turn, before the session is taken into account."""

    chances: Mapping[str, Mapping[str, float]]  # by head, then by class
    passages: Mapping[str, str]  # by head: the verbatim part of the turn where it was strongest
    feeling: str  # the words most like a feeling given to the client, verbatim
    context: Any  # pass as `after` to read the next turn

    def likeliest(self, head: str, among: tuple[str, ...] = ()) -> str:
        return max(among or self.chances[head], key=self.chances[head].__getitem__)


class Scorer(Protocol):
    def read(self, role: Role, text: str, after: Any = None) -> Reading: ...


class WordSpace(Protocol):
    def distance(self, first: str, second: str) -> float | None:
        """Word Mover's Distance, or None if either text has no known word."""

    def embed(self, text: str) -> NDArray[np.float32]:
        """A vector of length one, or of zeros."""

    def is_english(self, text: str) -> bool | None:
        """None when the text is too short to tell."""


class Embedded(NamedTuple):
    """Turns as the sequence model reads them, a row each."""

    embeddings: Vector
    is_client: NDArray[np.bool_]

    @classmethod
    def of(cls, said: Iterable[tuple[str, str]], embed: Callable[[str], Vector]) -> "Embedded":
        """From each turn's role and text."""
        roles, texts = zip(*said, strict=True)
        return cls(np.stack([embed(text) for text in texts]), np.array(roles) == "client")


class SequenceModel(Protocol):
    def last(self, span: Embedded) -> dict[str, float]:
        """The estimates that the last of these turns gives. A session's are the mean over its turns."""


@dataclass(frozen=True)
class TextModels:
    scorer: Scorer
    space: WordSpace
    calibration: Calibration
    embed: Callable[[str], Vector]  # a whole turn, to a vector of length one, or of zeros
    inventory: Inventory
    sequence: SequenceModel
    emotions: bool = True  # whether a client's turn gets emotion scores
