"""A label is read as it was meant or refused, and never counted as zero."""

import json

import pytest

from live.archive.labelled import read_labelled
from live.archive.transcripts import TranscriptError


def conversation(labels, role="client", **ratings):
    return {"id": "a", "ratings": ratings, "turns": [{"role": role, "text": "Fine.", "labels": labels}]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (conversation({"withdrawl": {"salience": 2}}), "turn 0: 'withdrawl' is not a label.*use withdrawal"),
        (conversation({"risk": ["self"]}, "therapist"), "'risk' is not a label on the therapist's turn"),
        (conversation({"risk": ["suicide"]}), "'suicide' is not a risk; use self"),
        (conversation({"emotions": {"sad": 1}}), "'sad' is not an emotion"),
        (conversation({"missteps": ["collusion"]}, "therapist"), "is not a misstep"),
        (conversation({"type": "question"}, "therapist"), "is not a type"),
        (conversation({"withdrawal": {"marker": "method", "salience": 1}}), "not a marker of withdrawal"),
        (conversation({"disclosure": 1}, bond=float("nan")), "from 1 to 7"),
        (conversation({"disclosure": 1}, goals=3), "'goals' is not a rating"),
    ],
)
def test_a_name_that_no_figure_reads_is_refused_with_its_place(record, message, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    with pytest.raises(TranscriptError, match=f"line 1.*{message}"):
        read_labelled(tmp_path / "a.jsonl")


def test_what_a_data_frame_writes_is_read(tmp_path):
    labels = {"withdrawal": {"salience": 2.0}, "risk": None, "empathy": 0}
    (tmp_path / "a.jsonl").write_text(json.dumps([conversation(labels, "Patient", bond=None)], indent=1))
    (read,) = read_labelled(tmp_path / "a.jsonl")
    assert (read.turns[0].role, read.turns[0].labels.salience, read.ratings) == ("client", 2, {})
