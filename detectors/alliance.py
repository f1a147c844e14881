"""The session's ratings, and the trend that a dashboard draws."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from detectors import labels
from detectors.calibration import Calibration
from detectors.events import Ratings, ScoredTurn

NO_EVIDENCE = 4.0
SEQUENCE_SIGNAL = "rating_sequence_"  # and a rating's name
SEQUENCE_SHARE = 0.35  # of a rating, by cross-validation; the rest is from the turn scores
RATED_EVERY_TURNS = 6
SAMPLED_TURNS = 200  # a running rating reads at most twice this many, spread over the session


def session_features(turns: Sequence[ScoredTurn]) -> dict[str, float]:
    scored = [turn for turn in turns if turn.scores]
    later = scored[len(scored) // 2 :]
    clients = [turn for turn in scored if turn.role == "client"]
    therapists = [turn for turn in scored if turn.role == "therapist"]
    series = {
        **{name: [turn.signals[f"rating_{name}"] for turn in scored] for name in labels.RATINGS},
        **{f"later_{name}": [turn.signals[f"rating_{name}"] for turn in later] for name in labels.RATINGS},
        "alliance": [fmean(turn.scores["alliance"].values()) for turn in clients],
        "markers": [turn.signals["marker"] for turn in clients],
        "disclosure": [turn.scores["disclosure"] for turn in clients],
        "empathy": [turn.scores["empathy"] for turn in therapists],
        "missteps": [turn.signals["judge"] + turn.signals["dismiss"] for turn in therapists],
    }
    return {name: fmean(values) for name, values in series.items() if values}


def both_spoke(turns: Sequence[ScoredTurn]) -> bool:
    return len({turn.role for turn in turns if turn.scores}) > 1


def ratings(turns: Sequence[ScoredTurn], calibration: Calibration) -> dict[str, float]:
    if not both_spoke(turns):
        return dict.fromkeys(labels.RATINGS, NO_EVIDENCE)
    features, found = session_features(turns), {}
    for name in labels.RATINGS:
        value, signal = calibration[name].value(features), SEQUENCE_SIGNAL + name
        # Turns that an earlier version stored have no such signal.
        if estimates := [turn.signals[signal] for turn in turns if signal in turn.signals]:
            value += SEQUENCE_SHARE * (fmean(estimates) - value)
        found[name] = round(min(max(value, 1.0), 7.0), 2)
    return found


def running(turns: Sequence[ScoredTurn], at: int, calibration: Calibration) -> Iterator[Ratings]:
    """The ratings as of that turn, if they are due and there is something to rate."""
    if (at + 1) % RATED_EVERY_TURNS == 0:
        stride = at // SAMPLED_TURNS | 1  # odd, so that it meets both speakers
        if both_spoke(sample := turns[: at + 1 : stride]):
            yield Ratings(turn=at, ratings=ratings(sample, calibration))


def leaning(turn: ScoredTurn) -> float | None:
    """From -1, a client pulling away, to 1, a client joining in. None for other turns."""
    if "alliance" not in turn.scores:
        return None
    apart = max(turn.scores[kind] for kind in labels.MARKERS)
    joined = max(turn.scores["alliance"].values()) + turn.scores["disclosure"] / 4
    return float(min(max(joined - apart, -1.0), 1.0))
