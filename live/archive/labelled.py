"""Reads labelled conversations, one a line."""

from pathlib import Path

import msgspec

from detectors.evaluation.labelled import Labelled, Labels
from live.archive.transcripts import TranscriptError
from live.archive.transcripts.reading import read_records


def read_labelled(path: Path) -> list[Labelled]:
    conversations = []
    for where, record in read_records(path):
        try:
            conversations.append(msgspec.convert(record, Labelled, strict=False))
        except msgspec.ValidationError as error:
            raise TranscriptError(f"{where} is not a labelled conversation: {error}") from None
    turns = [turn for one in conversations for turn in one.turns]
    if all(turn.labels == Labels() and not turn.expert and not turn.reviewed for turn in turns):
        raise TranscriptError('no turn has any "labels", so there is nothing to measure against')
    return conversations
