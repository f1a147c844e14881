"""A session's trends as lines to draw."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from detectors import labels, trends
from detectors.events import ScoredTurn
from detectors.trends import Series
from live.archive.report.axis import Axis

HEIGHT = 80  # in the drawings' own units
MOST_BENDS = 40  # a long session is smoothed over more turns, or its line would be a smear
FEWEST_POINTS = 2
# The least that each scale spans, so that noise looks like noise. Set by eye.
FEELING, LIKENESS, NCLID = (0.0, 1.0), (-0.1, 0.1), (0.25, 0.35)
NAMES = {
    "self_negative": "sad, afraid or anxious",
    "outward_negative": "angry, scornful or disgusted",
    "enjoyment": "glad, hopeful or relieved",
}


class Line(NamedTuple):
    name: str
    points: str  # as SVG writes them


class Plot(NamedTuple):
    title: str
    means: str
    top: str
    bottom: str
    lines: list[Line]


def plots(turns: Sequence[ScoredTurn], axis: Axis) -> Iterator[Plot]:
    """Only those with something to draw."""

    def plot(
        title: str,
        means: str,
        ends: tuple[str, str],
        series: Mapping[str, Series],
        least: tuple[float, float],
    ) -> Iterator[Plot]:
        if lines := _lines(series, least, axis):
            yield Plot(title, means, *ends, lines)

    client = trends.trajectory(turns)
    yield from plot(
        "The client's emotion",
        "From the words, never the voice. Painful feeling often rises when the work goes well.",
        ("stronger", "none"),
        {name: client[key] for key, name in NAMES.items()},
        FEELING,
    )
    yield from plot(
        "The client's disclosure",
        "From small talk, through personal facts, to private feelings.",
        ("deeper", "none"),
        {"client": client["disclosure"]},
        FEELING,
    )
    yield from plot(
        "Working alliance",
        "How much the client's words resemble those of somebody who shares the task, bond and goal.",
        ("more", "less"),
        {scale: trends.alliance(turns, scale)["client"] for scale in labels.ALLIANCE},
        LIKENESS,
    )
    following = trends.coordination(turns)
    yield from plot(
        "Coordination",
        "How closely each takes up the other's words. It is a weak signal.",
        ("closer", "further"),
        {
            f"{role} follows": [trends.Point(at, -value) for at, value in own]
            for role, own in following.items()
        },
        (-NCLID[1], -NCLID[0]),
    )


def _lines(series: Mapping[str, Series], least: tuple[float, float], axis: Axis) -> list[Line]:
    smooth = {
        name: trends.smoothed(own, max(trends.GAP_TURNS, len(own) // MOST_BENDS))
        for name, own in series.items()
        if len(own) >= FEWEST_POINTS
    }
    values = [*least, *(point.value for own in smooth.values() for point in own)]
    low, high = min(values), max(values)
    return [
        Line(name, " ".join(f"{axis.middle(at)},{HEIGHT * (high - y) / (high - low):.1f}" for at, y in own))
        for name, own in smooth.items()
    ]
