"""Reads labelled conversations, one a line."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import msgspec

from detectors import labels
from detectors.evaluation.labelled import Labelled, Labels
from live.archive.transcripts import TranscriptError
from live.archive.transcripts.reading import read_records
from live.archive.transcripts.roles import likely_role

# A name that no figure reads would count as zero, and so as a false alert.
LABELS = {
    "client": (*labels.MARKERS, "implicit", "mend", "risk", "disclosure", "emotions", "alliance"),
    "therapist": ("type", "empathy", "exploration", "feeling", "missteps", "repairs"),
    "other": (),
}
LOWEST_RATING, HIGHEST_RATING = 1, 7


def read_labelled(path: Path) -> list[Labelled]:
    conversations = [_conversation(where, record) for where, record in read_records(path)]
    turns = [turn for one in conversations for turn in one.turns]
    if all(turn.labels == Labels() and not turn.expert and not turn.reviewed for turn in turns):
        raise TranscriptError('no turn has any "labels", so there is nothing to measure against')
    return conversations


def _conversation(where: str, record: object) -> Labelled:
    plain = _plain(record)
    try:
        conversation = msgspec.convert(plain, Labelled, strict=False)
    except msgspec.ValidationError as error:
        raise TranscriptError(f"{where} is not a labelled conversation: {error}") from None
    _check(where, "a rating", conversation.ratings, labels.RATINGS)
    if not all(LOWEST_RATING <= rating <= HIGHEST_RATING for rating in conversation.ratings.values()):
        raise TranscriptError(f"{where}: a rating must be from {LOWEST_RATING} to {HIGHEST_RATING}")
    for number, (turn, given) in enumerate(zip(conversation.turns, plain["turns"], strict=True)):
        at, own = f"{where}, turn {number}", turn.labels
        used = [name for name, value in given.get("labels", {}).items() if value]
        _check(at, f"a label on the {turn.role}'s turn", used, LABELS[turn.role])
        _check(at, "an emotion", own.emotions, labels.EMOTIONS)
        _check(at, "a risk", own.risk, (*labels.RISKS, "unspecified"))
        _check(at, "a misstep", own.missteps, labels.MISSTEPS)
        _check(at, "a type", [own.type] if own.type else [], labels.TYPES)
        for family, marker in (("withdrawal", own.withdrawal), ("confrontation", own.confrontation)):
            if marker and marker.marker:
                _check(at, f"a marker of {family}", [marker.marker], labels.MARKERS[family])
    return conversation


def _plain(value: object, depth: int = 6) -> Any:
    """As the format has it, from what pandas and R write: null for a blank, and 2.0 for 2."""
    match value:
        case dict() if depth:
            plain = {key: _plain(inner, depth - 1) for key, inner in value.items() if inner is not None}
            if isinstance(role := plain.get("role"), str):
                plain["role"] = likely_role(role) or role
            return plain
        case list() if depth:
            return [_plain(inner, depth - 1) for inner in value]
        case float() if value.is_integer():
            return int(value)
    return value


def _check(where: str, what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            fix = f"use {', '.join(known)}" if known else "take it out"
            raise TranscriptError(f"{where}: {name[:30]!r} is not {what}; {fix}")
