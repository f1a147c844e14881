"""A labelled conversation, as far as the figures read it. A label that is left out is zero."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from detectors.labels import INTERPOLATED_GRADES, Role

Level = Annotated[float, Meta(ge=0, le=2)]


class Marker(Struct, frozen=True):
    salience: Literal[1, 2]
    marker: str = ""


class Feeling(Struct, frozen=True):
    grade: Literal["stated", "implied", "asked", "unsupported", "imposed"]


class Labels(Struct, frozen=True):
    withdrawal: Marker | None = None
    confrontation: Marker | None = None
    implicit: bool = False
    risk: tuple[str, ...] = ()
    disclosure: Level = 0
    emotions: dict[str, Level] = {}
    type: str | None = None
    empathy: Level = 0
    exploration: Level = 0
    feeling: Feeling | None = None
    missteps: tuple[str, ...] = ()

    @property
    def markers(self) -> list[Marker]:
        return [marker for marker in (self.withdrawal, self.confrontation) if marker]

    @property
    def salience(self) -> int:
        return max((marker.salience for marker in self.markers), default=0)

    @property
    def interpolated(self) -> bool:
        return bool(self.feeling and self.feeling.grade in INTERPOLATED_GRADES)


class LabelledTurn(Struct, frozen=True):
    role: Role
    text: str
    labels: Labels = field(default_factory=Labels)
    expert: dict[str, str] = {}
    reviewed: tuple[str, ...] = ()  # the kinds of alert that a supervisor ruled on


class Labelled(Struct, frozen=True):
    turns: tuple[LabelledTurn, ...]
    ratings: dict[str, float] = {}
