import json

import pytest
from fakes import converse

from detectors.events import Particulars, SessionEnded, SessionStarted
from live.archive import outcomes
from live.archive.store import opened
from models.runtime import WEIGHTS
from tui.cli import main
from tui.commands import learn

TALK = {"stayed": "I am glad that I came, thank you.", "left": "I am sick of all this."}


@pytest.fixture
def study(tmp_path):
    rows = [
        {
            "id": f"s{n}",
            "client": n // 2,
            "end": end,
            "turns": [
                {"role": "therapist", "text": "Well?"},
                {"role": "client", "text": f"Day {n}. {TALK[end]}"},
            ],
        }
        for n, end in enumerate(["stayed", "stayed", "left", "left"] * 5)
    ]
    (tmp_path / "study.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return str(tmp_path / "study.jsonl")


def test_a_label_is_learned_and_the_model_applies_to_new_talk(study, tmp_path, capsys):
    pytest.importorskip("torch")
    model, new = tmp_path / "end.onnx", tmp_path / "new.txt"
    assert main(["learn", study, "--label", "end", "-o", str(model), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["clients"], len(found["estimates"])) == (10, 20) and found["auc"]["end=left"]["low"] > 0.9
    new.write_text("Therapist: Well?\nClient: I am so sick of this.\n")
    main(["learn", str(new), "--apply", str(model), "--format", "json"])
    estimates = json.loads(capsys.readouterr().out)["estimates"]["new.txt"]
    assert estimates["end=left"] > estimates["end=stayed"]


def test_a_model_is_applied_without_torch(study, capsys):
    assert main(["learn", study, "--apply", str(WEIGHTS / "alliance.onnx")]) == 0
    names, stayed, _, left, *_ = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert names[:2] == ["session", "rapport"] and float(stayed[1]) > float(left[1])


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ("{} --label end", "pip install 'rupturewatch[train]'"),
        ("{} --label ending", "has no value for ending"),
        ("{0} {0} --label end", "two sessions are called s0"),
        ("{0} --label end -o {0}", "ends in .onnx"),
        ("{0} --apply {0}", "not a model that `rupturewatch learn` wrote"),
        ("--label end", "give them with --labels"),
    ],
)
def test_what_is_missing_is_named_in_one_line(study, given, why, capsys, monkeypatch):
    monkeypatch.setattr(learn, "find_spec", lambda name: None)
    assert main(["learn", *given.format(study).split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert why in line


def test_a_sheet_labels_transcripts_by_their_files_names(tmp_path):
    (tmp_path / "labels.csv").write_text("Outcomes\nSession;Client;PHQ\nmon;K1;4,5\ntue.txt;K2;NA\n")
    cases = [outcomes.Case(name, []) for name in ("mon.txt", "tue.txt", "wed.txt")]
    labelled = outcomes.with_labels(cases, tmp_path / "labels.csv", "PHQ")
    assert [(case.client, case.label) for case in labelled] == [("K1", "4,5"), ("K2", ""), ("", "")]


def test_only_finished_sessions_with_consent_to_research_are_read(home):
    with opened(home, create=True) as store:
        for id, uses, ended in (("yes", ("research",), 1), ("no", ("audio",), 1), ("open", ("research",), 0)):
            started = SessionStarted("room", "", True, {}, Particulars(client="K1", consent_to=uses))
            store.append(id, [started, *converse("Hello.")[1], *[SessionEnded("room", True)] * ended])
        assert list(outcomes.from_archive(store)) == [outcomes.Case("yes", [("therapist", "Hello.")], "K1")]
        assert [row[2:] for row in store.audited()] == [("used for research", "yes")]
