import asyncio
import csv
import html
import json
import stat

import fakes
import numpy as np
import pytest
import webvtt
from msgspec.structs import replace
from pympi import Eaf
from reviewed import AWKWARD, CORRECTED, SAID, WHOSE, alert_ids, remark, store_reviewed, store_session

from detectors.evaluation.tally import tally
from detectors.events import Particulars
from detectors.events.remarks import CueRead, Missed, Released, Verdict
from live.archive.labelled import read_labelled
from live.archive.store import opened
from live.archive.transcripts import Line, TranscriptError, read_logs, read_transcripts
from live.pipeline.analysis import analyse_labelled
from live.protocol import Person
from models.text.heads import COLUMNS
from models.training import corpus
from models.training.targets import target_row
from tui.cli import main


@pytest.fixture
def export(capsys, tmp_path):
    """Gives the file, or None if the command refused; and what it said."""

    def command(name, *arguments):
        status = main(["export", *arguments, "-o", str(tmp_path / name)])
        out, err = capsys.readouterr()
        assert out == "" and (tmp_path / name).exists() == (status == 0)
        return None if status else tmp_path / name, err

    return command


@pytest.fixture
def session(home):
    store_reviewed(home)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def events(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("form", ["jsonl", "csv", "vtt", "eaf"])
def test_every_format_reads_back_as_the_corrected_conversation(session, export, form):
    path, _ = export(f"out.{form}", "s1")
    people = [("Dana", "therapist"), ("Sam <O>", "client")]
    expected = [Line(*people[n % 2], text, 2 + n * 10.5, 9.25 + n * 10.5) for n, text in enumerate(CORRECTED)]
    assert list(read_transcripts(path)[0].lines) == expected
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("form", ["jsonl", "csv", "vtt", "eaf"])
def test_swapped_roles_read_back_swapped(home, export, form):
    changes = list(store_session(home).assign({"Dana": "client", "Sam <O>": "therapist"}))
    with opened(home) as store:
        store.append("s1", changes)
    lines = read_transcripts(export(f"out.{form}", "s1")[0])[0].lines
    assert [(line.speaker, line.role) for line in lines[:2]] == [("Dana", "client"), ("Sam <O>", "therapist")]


def test_jsonl_restores_the_whole_log_under_another_id(session, export, home):
    path, said = export("out.jsonl", "s1", "--format", "jsonl")
    assert "with 2 private notes, 1 dismissed flag, 1 unreleased risk" in said
    (log,) = read_logs(path)
    with opened(home) as store:
        store.append("s2", log)
        assert [replace(event, session="s1") for event in store.log("s2")] == store.log("s1")
        assert store.existing("s2").particulars == WHOSE
        assert store.audited()[-1][1:] == ("owner", f"exported jsonl for the supervisor to {path}", "s1")
    assert read_logs(export("out.csv", "s1")[0]) is None


def test_an_unfinished_session_is_exported_with_a_warning_and_restored_as_cut_short(home, export):
    store_session(home, ended=False)
    path, said = export("out.jsonl", "s1")
    assert "has not ended" in said
    assert "stops before the session's end" in read_transcripts(path)[0].notices[0]
    assert read_logs(path)[0][-1].complete is False


def test_an_unknown_event_is_left_out_with_a_notice_and_a_read_cue_keeps_its_cue(session, export, home):
    with opened(home) as store:
        remark(home, CueRead(store.history("s1").desk.cues[0].seq))
    path, _ = export("out.jsonl", "s1")
    path.write_text(path.read_text().replace('"type": "utterance"', '"type": "new"', 1))
    assert "does not know (line 3)" in read_transcripts(path)[0].notices[0]
    (log,) = read_logs(path)
    assert log[log[-1].cue - 1].text == "private cue"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[1:], "line 1: the start of this session is missing"),
        (lambda lines: lines[:2] + lines[4:], "a turn before this one is missing"),
        (
            lambda lines: [line.replace('"role": "client"', '"role": 1') for line in lines],
            "not a whole event",
        ),
        (lambda lines: [*lines[:3], lines[3][:40]], "line 4: not valid JSON"),
    ],
)
def test_a_damaged_log_is_refused_with_its_place(session, export, damage, message):
    path, _ = export("out.jsonl", "s1")
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(TranscriptError, match=message):
        read_transcripts(path)


@pytest.mark.parametrize("form", ["jsonl", "csv", "eaf"])
def test_only_the_supervisors_copy_has_private_notes_and_held_flags(session, export, form):
    default = [] if form != "jsonl" else ["--for", "trainee"]
    path, said = export(f"trainee.{form}", "s1", *default)
    theirs = path.read_text(encoding="utf-8")
    whole = export(f"whole.{form}", "s1", "--for", "supervisor")[0].read_text(encoding="utf-8")
    assert "without 2 private notes, 1 dismissed flag, 1 unreleased risk" in said
    assert "shared thought" in theirs
    for secret in ("private worry", "private overview", "dismissed"):
        assert secret in whole and secret not in theirs


def test_a_risk_flag_reaches_the_trainees_sheet_once_released(session, export, home):
    assert rows(export("before.csv", "s1")[0])[7]["flag_kind"] == ""
    remark(home, Released(alert_ids(home)["risk"]))
    assert rows(export("after.csv", "s1")[0])[7]["flag_kind"] == "risk"


def test_the_sheet_runs_no_formula_and_its_codebook_defines_every_column(session, export):
    path, _ = export("out.csv", "s1")
    table = rows(path)
    assert table[1]["text"] == f"'{AWKWARD}"
    assert (table[3]["disagreements"], table[4]["reflections"]) == ("'+it was a joke", "'-I rushed[2J")
    assert (table[3]["flag_marker"], table[3]["flag_verdict"]) == ("therapist", "confirmed")
    assert float(table[3]["confrontation"]) > 0.9 > float(table[3]["emotions_anger"])
    assert (table[9]["first_heard"], table[9]["missed"]) == (SAID[9], "avoid")
    assert [row["column"] for row in rows(path.with_name("out.codebook.csv"))] == list(table[0])


def test_captions_keep_arrows_and_tags_as_words(session, export):
    path, _ = export("out.vtt", "s1")
    text = path.read_text(encoding="utf-8")
    assert text.count("-->") == len(SAID) and "<script" not in text
    assert [html.unescape(caption.text) for caption in webvtt.read(path, strict=True)] == CORRECTED


def test_elan_puts_a_flag_on_its_turns_stretch(session, export):
    document = Eaf(export("out.eaf", "s1")[0])
    ((start, end, text),) = document.get_annotation_data_for_tier("rupture")
    assert (start, end, SAID[3]) in document.get_annotation_data_for_tier("client")
    assert text.startswith("RUPTURE (confrontation), confirmed")


@pytest.mark.parametrize("form", ["vtt", "eaf"])
def test_missing_times_are_estimated_in_order_and_said_to_be(home, export, form):
    store_session(home, timed=False)
    path, said = export(f"out.{form}", "s1")
    lines = read_transcripts(path)[0].lines
    assert "estimated" in said and "estimated" in path.read_text(encoding="utf-8")
    assert [line.text for line in lines] == SAID
    assert (lines[0].start, lines[0].end, lines[1].start) == (0, 1.6, 1.6)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("out.csv", ["nobody"], "session nobody does not exist"),
        ("out.xyz", ["s1"], "out.xyz: give --format"),
        ("out.csv", [], "name the session"),
        ("absent/out.csv", ["s1"], "out.csv: No such file"),
        ("out.jsonl", ["--format", "labels", "--for", "trainee"], "not for a trainee"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(session, export, name, arguments, message):
    path, said = export(name, *arguments)
    assert path is None and message in said and said.count("\n") == 1


def test_the_archive_cannot_be_written_over(session, home):
    assert main(["export", "s1", "--format", "csv", "-o", str(home.database)]) == 1
    assert alert_ids(home)


async def test_a_tokens_role_decides_what_it_gets(service, session, export, home, monkeypatch):
    async def by(person, name, *arguments):
        with opened(home) as store:
            store.roll.save(person)
            monkeypatch.setenv("RUPTUREWATCH_TOKEN", store.roll.new_token(person.name))
        return await asyncio.to_thread(export, name, *arguments)

    path, said = await by(Person("Dana", "trainee"), "a.jsonl", "s1")
    assert "shared thought" in path.read_text() and "private" not in path.read_text()
    assert "trainee's copy" in said
    assert "private worry" in (await by(Person("Ana", "supervisor"), "b.jsonl", "s1"))[0].read_text()
    assert (await by(Person("Ana", "supervisor"), "c.jsonl", "--format", "labels"))[0]
    assert (await by(Person("Dana", "trainee"), "d.jsonl", "s1", "--for", "supervisor"))[0] is None
    assert (await by(Person("Eve", "trainee"), "e.jsonl", "s1"))[0] is None


def test_the_owner_needs_no_service_even_with_its_address_set(session, export, monkeypatch, unused_tcp_port):
    monkeypatch.setenv("RUPTUREWATCH_SERVER", f"ws://127.0.0.1:{unused_tcp_port}")
    assert export("out.csv", "s1")[0]


def test_verdicts_become_labels_that_evaluation_and_training_read(session, export):
    path, said = export("labels.jsonl", "s1", "--format", "labels")
    assert "3 of 10 turns" in said and "C-17" not in path.read_text()
    turns = corpus.read([path])[0]["turns"]
    assert {n: (turn["reviewed"], turn["labels"]) for n, turn in enumerate(turns) if turn["reviewed"]} == {
        2: (["interpolation"], {}),
        3: (["rupture"], {"confrontation": {"marker": "therapist", "salience": 2}}),
        9: (["rupture"], {"withdrawal": {"marker": "avoid", "salience": 2}}),
    }
    (conversation,) = read_labelled(path)
    sums = tally(conversation, analyse_labelled(fakes.kit(), conversation)).sums
    assert (sums["rupture", "hits"], sums["interpolation", "false"]) == (1, 1)


def test_a_dismissal_alone_can_be_measured_and_teaches_nothing_else(home, export):
    store_session(home)
    remark(home, Verdict(alert_ids(home)["interpolation"], "dismissed"))
    path, _ = export("labels.jsonl", "--format", "labels")
    assert read_labelled(path)
    targets = np.stack([target_row(turn, None) for turn in corpus.read([path])[0]["turns"]])
    assert np.argwhere(~np.isnan(targets)).tolist() == [[2, COLUMNS["interpolation"].start]]
    assert np.nansum(targets) == 0


def test_a_new_name_replaces_the_machines_and_goes_to_the_person_it_describes(home, export):
    store_session(home)
    ids = alert_ids(home)
    remark(
        home,
        Verdict(ids["rupture"], "relabelled", "giveup"),
        Verdict(ids["interpolation"], "confirmed"),
        Verdict(ids["risk"], "confirmed"),
        Verdict(ids["premature_advice"], "relabelled", "collusion"),
        Missed(8, "minimal"),
    )
    turns = events(export("labels.jsonl", "--format", "labels")[0])[0]["turns"]
    assert {n: turn["labels"] for n, turn in enumerate(turns) if turn["labels"]} == {
        2: {"feeling": {"grade": "unsupported", "words": "furious"}},
        3: {"withdrawal": {"marker": "giveup", "salience": 2}},
        6: {"missteps": ["collude"]},
        7: {"risk": ["self"]},
        9: {"withdrawal": {"marker": "minimal", "salience": 2}},
    }


def test_labels_need_consent_to_research_and_a_verdict(session, export, home):
    store_session(home, "refused", whose=Particulars())
    remark(home, Missed(1, "avoid"), id="refused")
    store_session(home, "unreviewed")
    path, said = export("all.jsonl", "--format", "labels")
    assert [one["id"] for one in events(path)] == ["s1"] and "1 of 3 sessions left out" in said
    for id, why in (("refused", "no consent to research"), ("unreviewed", "no verdict")):
        path, said = export("one.jsonl", id, "--format", "labels")
        assert path is None and why in said


def test_restoring_an_export_does_not_ignore_a_flag_that_swaps_the_roles(session, export, capsys, home):
    path, _ = export("out.jsonl", "s1")
    assert main(["analyze", str(path), "--save", "--consent", "--therapist", "sam"]) == 1
    said = capsys.readouterr().err
    assert "leave out --therapist" in said and said.count(str(path)) == 1
    with opened(home) as store:
        assert len(store.listings()) == 1
