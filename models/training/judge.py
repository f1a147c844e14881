"""Fits the judge's habits to the labels of the train files: what good therapists did next, and when."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from detectors import labels
from detectors.calibration import Features, Linear
from detectors.evaluation.labelled import Labelled, LabelledTurn
from detectors.events import Turn
from detectors.suggestions.circumstances import circumstances
from detectors.suggestions.examples import good_replies
from detectors.suggestions.judge import Habits
from models.training.corpus import Conversation


def _as_scored(number: int, turn: LabelledTurn) -> Turn:
    scores = msgspec.structs.asdict(turn.labels)
    scores |= {kind: float(scores[kind] is not None) for kind in labels.MARKERS}
    return Turn(number, turn.role, turn.role, None, None, turn.text, scores, {})


def cases(conversation: Conversation) -> Iterator[tuple[Features, str]]:
    labelled = msgspec.convert(conversation, Labelled)
    turns = [_as_scored(*numbered) for numbered in enumerate(labelled.turns)]
    return ((circumstances(turns[:number]), move) for number, move in good_replies(labelled))


def fit_habits(conversations: list[Conversation]) -> Habits:
    rows, moves = zip(*(case for one in conversations for case in cases(one)), strict=True)
    table = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.2, max_iter=1000).fit(table.fit_transform(rows), moves)
    return {
        str(move): Linear(
            round(float(bias), 3),
            {name: round(float(w), 3) for name, w in zip(table.feature_names_, weights, strict=True)},
        )
        for move, bias, weights in zip(model.classes_, model.intercept_, model.coef_, strict=True)
    }


def export_judge(conversations: list[Conversation], out: Path) -> None:
    encoded = msgspec.json.encode(fit_habits(conversations))
    (out / "judge.json").write_bytes(msgspec.json.format(encoded) + b"\n")
