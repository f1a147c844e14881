"""Fits the session-level models to the int8 scorer's readings of the held-back conversations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from tqdm import tqdm

from detectors import alliance, features, labels, scores
from detectors.calibration import Calibration, Features, Linear
from detectors.events import Turn
from detectors.history import History
from detectors.needs import Reading, Scorer
from models.training.corpus import Conversation
from models.training.targets import is_known, salience
from models.training.windows import RATED_TURNS

Readings = list[tuple[Conversation, list[Reading]]]
Cases = list[tuple[Features, float, float]]  # features, the right answer, its weight

# Written talk is far more eventful than real talk, and the chances should be right for real talk.
REAL_WEIGHT = 3.0
_SESSION = (
    "length",
    "shrinking",
    "closing_up",
    "clipped",
    "misstep",
    "earlier_withdrawal",
    "earlier_confrontation",
)
READS = {
    "withdrawal": ("withdrawal1", "rupture1", *_SESSION),
    "confrontation": ("confrontation1", "rupture1", *_SESSION),
    "marker": ("rupture1", "rupture2", *_SESSION),
    "clear_marker": ("rupture1", "rupture2", *_SESSION),
    "risk": ("risk",),
    "interpolation": ("interpolation", "bad_grade"),
    "collude": ("collude",),
    "advice": ("advice",),
}


def read_all(conversations: list[Conversation], scorer: Scorer) -> Readings:
    found = []
    for conversation in tqdm(conversations, "reading the held-back conversations", mininterval=10):
        context, readings = None, []
        for turn in conversation["lead_in"]:
            context = scorer.read(turn["role"], turn["text"], context).context
        for turn in conversation["turns"]:
            reading = scorer.read(turn["role"], turn["text"], context)
            context = reading.context
            readings.append(replace(reading, context=None))
        found.append((conversation, readings))
    return found


def _replay(
    conversation: Conversation, readings: list[Reading], calibration: Calibration
) -> Iterator[tuple[Features, Turn]]:
    history = History()
    for number, (given, reading) in enumerate(zip(conversation["turns"], readings, strict=True)):
        role, text = given["role"], given["text"]
        if role == "client":
            seen = features.client_features(history, text, reading)
            public, signals = scores.client_scores(reading, seen, calibration)
        else:
            seen = features.therapist_features(reading)
            public, signals = scores.therapist_scores(reading, seen, calibration)
        turn = Turn(number, role, role, None, None, text, public, signals)
        history.apply(turn)
        yield seen, turn


def _answers(turn: Conversation) -> dict[str, bool]:
    given = turn["labels"]
    if turn["role"] == "client":
        marked = {"marker": salience(given) >= 1, "clear_marker": salience(given) == 2}
        return marked | {name: name in given for name in (*labels.MARKERS, "risk")}
    interpolated = given.get("feeling", {}).get("grade") in labels.INTERPOLATED_GRADES
    return {"interpolation": interpolated} | {
        name: name in given.get("missteps", ()) for name in ("collude", "advice")
    }


def cases_of(readings: Readings, calibration: Calibration) -> dict[str, Cases]:
    cases: dict[str, Cases] = defaultdict(list)
    for conversation, own in readings:
        weight = 1.0 if conversation["source"] == "written" else REAL_WEIGHT
        replayed = list(_replay(conversation, own, calibration))
        for (seen, _), given in zip(replayed, conversation["turns"], strict=True):
            for name, answer in _answers(given).items():
                if is_known(given, name):
                    cases[name].append(({key: seen.get(key, 0.0) for key in READS[name]}, answer, weight))
        if len(replayed) >= RATED_TURNS and "ratings" in conversation:
            whole = alliance.session_features([turn for _, turn in replayed])
            for name in labels.RATINGS:
                cases[name].append((whole, conversation["ratings"][name], weight))
    return cases


def fit_linear(name: str, cases: Cases) -> Linear:
    rows, answers, weights = zip(*cases, strict=True)
    table = DictVectorizer(sparse=False)
    matrix = table.fit_transform(rows)
    model = Ridge(0.3) if name in labels.RATINGS else LogisticRegression(C=0.2, max_iter=1000)
    model.fit(matrix, answers, sample_weight=np.array(weights))
    fitted = zip(table.feature_names_, np.ravel(model.coef_), strict=True)
    return Linear(
        round(float(np.ravel(model.intercept_)[0]), 4), {key: round(float(w), 4) for key, w in fitted}
    )


def calibrate(readings: Readings) -> Calibration:
    calibration = dict.fromkeys(READS, Linear(0.0, {}))
    for _ in range(3):  # each round's features use the last round's chances for earlier turns
        calibration = {
            name: fit_linear(name, cases) for name, cases in cases_of(readings, calibration).items()
        }
    return calibration


def save(calibration: Calibration, out: Path) -> None:
    (out / "calibration.json").write_bytes(msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
