"""A reading as the public `scores` of a turn, and the `signals` that later turns need from it."""

from typing import Any

from msgspec.structs import replace

from detectors import labels
from detectors.calibration import Calibration, Features
from detectors.events import Event, ScoredTurn, SessionStarted
from detectors.needs import Reading

Scored = tuple[dict[str, Any], dict[str, float]]

PLAIN_COMPLAINT = 0.7  # set by judgement: the labelled data has too few of them to fit it


def _level(reading: Reading, head: str) -> float:
    return round(sum(reading.chances[head].values()), 3)


def _rounded(signals: dict[str, float], reading: Reading) -> dict[str, float]:
    ratings = {f"rating_{name}": value for name, value in reading.chances["ratings"].items()}
    return {name: round(value, 4) for name, value in (signals | ratings).items()}


def client_scores(
    reading: Reading, features: Features, calibration: Calibration, emotions: bool = True
) -> Scored:
    def chance(name: str) -> float:
        backed = features["plain_complaint"] and name in ("confrontation", "marker", "clear_marker")
        return max(calibration[name].chance(features), PLAIN_COMPLAINT * backed)

    chances = reading.chances
    scores = {
        **{kind: round(chance(kind), 5) for kind in labels.MARKERS},
        "disclosure": _level(reading, "disclosure"),
        **({"emotions": {name: _level(reading, name) for name in labels.EMOTIONS}} if emotions else {}),
        "talk": reading.likeliest("talk"),
        "alliance": {name: round(chances[name]["up"] - chances[name]["down"], 3) for name in labels.ALLIANCE},
    }
    signals = {
        **{kind: chances[kind]["1"] for kind in labels.MARKERS},
        **{name: chance(name) for name in ("marker", "clear_marker", "risk")},
        "mend": chances["mend"]["mend"],
    }
    return scores, _rounded(signals, reading)


def lacks_emotions(turn: ScoredTurn) -> bool:
    """Whether it was scored as a client's with emotion scoring switched off."""
    return "disclosure" in turn.scores and not turn.scores.get("emotions")


def without_emotions(event: Event) -> Event:
    """For a log that was scored elsewhere."""
    if isinstance(event, SessionStarted):
        return replace(event, models=event.models | labels.EMOTIONS_OFF)
    if isinstance(event, ScoredTurn):
        return replace(event, scores={name: own for name, own in event.scores.items() if name != "emotions"})
    return event


def therapist_scores(reading: Reading, features: Features, calibration: Calibration) -> Scored:
    chances, behaviour = reading.chances, reading.likeliest("behaviour")
    scores = {
        "empathy": _level(reading, "empathy"),
        "exploration": _level(reading, "exploration"),
        "type": reading.likeliest("type"),
        "behaviour": behaviour,
        **({behaviour: reading.likeliest(behaviour)} if behaviour in ("question", "reflection") else {}),
    }
    signals = {
        **{name: calibration[name].chance(features) for name in ("interpolation", "collude", "advice")},
        **{name: chances["missteps"][name] for name in ("dismiss", "judge")},
        **{f"repair_{name}": chance for name, chance in chances["repairs"].items()},
        "passed_over_risk": chances["missteps"]["risk"],
        "opening": chances["exploration"]["2"],
    }
    return scores, _rounded(signals, reading)
