import csv
import io
import json
import sys

import fakes
import numpy as np
import pytest

from benchmarks.study import as_events, simulate
from detectors.events import Particulars, SessionEnded, SessionStarted
from detectors.events.remarks import Reassigned
from live.archive.store import opened
from tui.cli import main
from tui.commands import study

ENDED = SessionEnded(room="r", complete=True)
LINES = ["How was your week?", "I went to work as usual.", "What was that like?", "Fine."]


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(study, "load_kit", lambda *_: fakes.kit())

    def command(*arguments):
        return main(["study", *map(str, arguments)]), *capsys.readouterr()

    return command


@pytest.fixture
def events(tmp_path):
    random = np.random.default_rng(0)
    lines = [json.dumps(event) for one in simulate(random, 5, 2, 10) for event in as_events(one, random)]
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    return tmp_path / "events.jsonl"


def conversations(path, *fields):
    turns = [{"role": "client" if n % 2 else "therapist", "text": text} for n, text in enumerate(LINES)]
    path.write_text("\n".join(json.dumps({"id": n, "turns": turns} | own) for n, own in enumerate(fields)))
    return path


def first_rows(out):
    return [row for row in csv.DictReader(io.StringIO(out)) if row["turn"] == "1"]


def refused(result, *parts):
    status, out, err = result
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert all(part in err for part in parts), err


def test_json_has_eight_shares_and_the_nine_paths(run, events):
    status, out, err = run(events, "--format", "json")
    found = json.loads(out)
    assert (status, len(found["pca"]["explained"])) == (0, 8)
    assert [(path["from"], path["to"]) for path in found["paths"]] == [
        (cause, outcome)
        for cause in ("empathy", "exploration", "rapport")
        for outcome in ("disclosure", "self_negative", "outward_negative")
    ]
    assert all(path["low"] < path["beta"] < path["high"] and 0 < path["p"] < 1 for path in found["paths"])
    assert "only 5 clients" in err


def test_one_run_writes_every_output_for_its_owner_alone_and_without_any_words(run, events, tmp_path):
    outputs = [tmp_path / name for name in ("a.html", "a.csv", "a.json")]
    outputs[1].touch(0o644)
    status, out, _ = run(events, *(f"--output={path}" for path in outputs))
    assert status == 0 and "empathy -> disclosure" in out
    assert [path.read_text().lstrip()[:5] for path in outputs] == ["<!doc", "clien", '{\n "s']
    assert all(path.stat().st_mode & 0o77 == 0 and "word word" not in path.read_text() for path in outputs)


@pytest.mark.parametrize("order", [{"session": (10, "9")}, {"date": ("2026-02-01", "2026-01-31T09:00Z")}])
def test_a_conversation_file_says_whose_sessions_they_are_and_in_what_order(run, tmp_path, order):
    ((field, values),) = order.items()
    talks = conversations(tmp_path / "a.jsonl", *({"client": 7, field: value} for value in values), {})
    (tmp_path / "b.txt").write_text("Therapist: How was your week?\nClient: Fine.\n")
    rows = first_rows(run(talks, tmp_path / "b.txt", "--format", "csv")[1])
    assert [(row["client"], row["session_number"], bool(row["rapport"])) for row in rows] == [
        ("7", "2", True),
        ("7", "1", False),
        ("2", "1", False),
        ("b.txt", "1", False),
    ]


@pytest.mark.parametrize("fields", [{"date": "01/02/2026"}, {"session": "second"}, {"client": ["k"]}])
def test_an_order_that_cannot_be_read_is_not_guessed(run, tmp_path, fields):
    refused(run(conversations(tmp_path / "a.jsonl", {}, {"client": "k"} | fields)), "a.jsonl: line 2")


def test_too_little_talk_is_explained_and_an_earlier_page_is_kept(run, tmp_path):
    (tmp_path / "a.html").write_text("earlier")
    refused(run(conversations(tmp_path / "a.jsonl", {}), "-o", tmp_path / "a.html"), "a.jsonl: too little")
    assert (tmp_path / "a.html").read_text() == "earlier"


def test_bad_files_and_outputs_are_found_before_any_scoring(run, tmp_path, monkeypatch):
    monkeypatch.delattr(study, "load_kit")
    talks = conversations(tmp_path / "a.json", {})
    refused(run(talks, tmp_path / "gone.txt"), "gone.txt", "no such file")
    refused(run(talks, "-o", tmp_path / "gone" / "a.html"), "a.html", "cannot be written")
    refused(run(talks, "-o", tmp_path / "a.pdf"), "a.pdf", "--format")
    refused(run(talks, "-o", talks), "one of the files to study")


def test_without_statsmodels_it_says_what_to_install_and_still_gives_the_rows(run, events, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels", None)
    refused(run(events), "rupturewatch[study]")
    assert len(first_rows(run(events, "--format", "csv")[1])) == 10


def store_session(home, id, *consent_to, then=(ENDED,)):
    particulars = Particulars(client="k", consent_to=consent_to)
    started = SessionStarted(
        room="r", started_at="2026-01-01T09:00:00+00:00", consent=True, models={}, particulars=particulars
    )
    detectors, talk = fakes.converse(*LINES)
    with opened(home, create=True) as store:
        store.append(id, [started, *talk, *detectors.finish(), *then])


def test_the_archive_gives_only_finished_sessions_with_consent_to_research_and_audits_them(run, home):
    store_session(home, "first", "research")
    store_session(home, "refused", "audio")
    store_session(
        home, "withdrawn", "research", then=[ENDED, Reassigned(particulars=Particulars(client="k"))]
    )
    store_session(home, "running", "research", then=[])
    store_session(home, "second", "research")
    _, out, err = run("--format", "csv")
    assert [(row["session"], bool(row["rapport"])) for row in first_rows(out)] == [
        ("first", False),
        ("second", True),
    ]
    assert "2 of 5 sessions left out, with no consent" in err and "1 of 5 sessions left out, as still" in err
    with opened(home) as store:
        assert [entry[2:] for entry in store.audited()] == [("studied", "first"), ("studied", "second")]


def test_an_archive_with_no_consent_to_research_says_how_to_record_it(run, home):
    refused(run(), "no sessions are stored")
    store_session(home, "a")
    refused(run(), "1 of 1", "--consent-to research")


def test_the_archive_is_never_written_over(run, home):
    store_session(home, "a", "research")
    refused(run("--format", "csv", "-o", home.database), "this is the archive")
