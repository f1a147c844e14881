import csv
import io
import json

import numpy as np
import pytest

from detectors.labels import EMOTIONS
from detectors.problems import Problem
from live.archive.study import sources
from live.archive.study.table import tabulate, write_csv


def therapist(empathy, text="Go on."):
    return {"role": "therapist", "text": text, "scores": {"empathy": empathy, "exploration": 0}}


def client(disclosure, text="I see it now.", **emotions):
    scores = {"disclosure": disclosure, "emotions": dict.fromkeys(EMOTIONS, 0) | emotions}
    return {"role": "client", "text": text, "scores": scores}


def log(*turns, id="s", rapport=4, day=1, then=(), **particulars):
    events = [
        {"type": "session_started", "started_at": f"2026-01-{day:02}T09:00:00Z", "particulars": particulars},
        *({"type": "turn", "turn": n} | turn for n, turn in enumerate(turns or [client(1)])),
        {"type": "summary", "ratings": {"rapport": rapport}},
        *then,
    ]
    return [json.dumps(event | {"session": id}) for event in events]


def session(*turns, id="s", **rest):
    return sources.from_log(id, log(*turns, id=id, **rest))


def rows(*sessions):
    file = io.StringIO()
    write_csv(tabulate(sessions), file)
    return list(csv.DictReader(io.StringIO(file.getvalue())))


def column(name, *sessions):
    return [row[name] for row in rows(*sessions)]


def test_a_reply_stands_beside_the_turns_before_it_and_never_a_later_one():
    first, second = rows(
        session(client(1, sadness=1.5), therapist(2), client(0.5, anger=0.9, disgust=0.3), therapist(1))
    )
    assert (first["empathy"], first["previous_disclosure"], first["self_negative"]) == ("", "", "0.5")
    expected = {"turn": "2", "empathy": "2", "outward_negative": "0.4", "previous_self_negative": "0.5"}
    assert second.items() >= (expected | {"client_words": "4", "therapist_words": "2"}).items()


def test_a_turn_split_by_pauses_counts_once():
    (row,) = rows(session(therapist(2), therapist(0), client(0), client(1), client(0.5)))
    assert (row["turn"], row["empathy"], row["disclosure"], row["client_words"]) == ("2", "2", "1", "12")


def test_nothing_carries_over_a_third_person_or_into_the_next_session():
    other = {"role": "other", "text": "Tea?", "scores": {}}
    one = session(client(1), therapist(2), other, client(1), other, therapist(1), client(1), therapist(2))
    both = one, session(client(1), id="next")
    assert column("empathy", *both) == ["", "", "1", ""]
    assert column("previous_disclosure", *both) == [""] * 4


def test_revisions_replace_what_they_revise():
    then = [
        {"type": "turn_revised", "turn": 0} | client(2),
        {"type": "summary_revised", "ratings": {"rapport": 7}},
        {"type": "reassigned", "particulars": {"client": "k"}},
        {"type": "of_a_later_version", "turn": None, "scores": "anything"},
    ]
    both = session(client(0), then=then), session(id="later", day=2, client="k")
    assert column("disclosure", *both) == ["2", "1"]
    assert column("rapport", *both) == ["", "7"]


def test_rapport_is_the_mean_of_the_same_pairs_earlier_sessions():
    given = [
        session(id="third", client="k", day=3, rapport=7),
        session(id="first", client="k", day=1, rapport=2),
        session(id="second", client="k", day=2, rapport=5),
        session(id="handed over", client="k", trainee="new", day=4),
        session(id="nobody's", day=5),
        session(id="nobody's either", day=6),
    ]
    assert column("rapport", *given) == ["3.5", "", "2", "", "", ""]
    assert column("session_number", *given) == ["3", "1", "2", "1", "1", "1"]
    assert tabulate(given).client.tolist() == [0, 0, 0, 0, 1, 2]


def test_a_session_given_twice_counts_once_and_a_namesake_is_kept():
    table = tabulate([session(client(1)), session(client(1)), session(client(1, "Other words."))])
    assert table.sessions == ["s", "s (2)"]
    assert "counted once" in table.notes[0]


def test_a_name_cannot_run_as_a_formula():
    (row,) = rows(session(id="=1+1", client="\t@x"))
    assert (row["session"], row["client"][0]) == ("'=1+1", "'")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_interleaved_sessions_are_read_from_a_file_of_any_name(tmp_path, encoding):
    both = zip(log(client(1), id="a"), log(client(2), id="b"), strict=True)
    path = tmp_path / "rooms.log"
    path.write_text(
        "\n" + "\n".join(line for pair in both for line in pair) + "\n\n", encoding, newline="\r\n"
    )
    assert sources.holds_events(path)
    assert np.array_equal(tabulate(sources.read_events(path)).columns["disclosure"], [1, 2])


@pytest.mark.parametrize("damage", [lambda line: line[:-20], lambda line: line.replace("1.5", '"secret"')])
def test_a_damaged_event_is_named_by_its_line_and_not_quoted(tmp_path, damage):
    started, turn, _ = log(client(1.5, "secret"))
    (tmp_path / "a.jsonl").write_text(f"{started}\n{damage(turn)}\n")
    with pytest.raises(Problem, match=r"a\.jsonl: line 2") as raised:
        sources.read_events(tmp_path / "a.jsonl")
    assert "secret" not in str(raised.value)
