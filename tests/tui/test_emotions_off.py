"""The `emotions = false` setting, from the settings file to all that is stored, sent and written."""

import csv
import io
import json
import re

import fakes
import numpy as np
import pytest
from clinic import hold_session
from language_server import instructions, serving, wanted

from benchmarks.study import as_events, simulate
from detectors.history import History
from detectors.labels import EMOTIONS
from detectors.session import Detectors
from live.archive.store import opened
from live.archive.study import sources
from live.archive.study.findings import find
from live.archive.study.page import as_page
from live.archive.study.table import tabulate
from live.client.following import follow
from live.pipeline.advice import scored_by
from live.pipeline.checking import practised
from live.protocol import Subscribe
from live.server.service import running
from tui.cli import main

LINES = [
    "How was it?",
    "I went to work.",
    "You are furious.",
    "Fine.",
    "Go on.",
    "I have given the dog away.",
]
AN_EMOTION = re.compile(rf"\b({'|'.join(EMOTIONS)})\b")


@pytest.fixture
def switch_off(home):
    def write():
        home.create()
        (home.folder / "settings.toml").write_text("emotions = false\n")

    return write


@pytest.fixture
def run(capsys):
    def command(*arguments):
        assert main([*map(str, arguments)]) == 0
        return capsys.readouterr()

    return command


@pytest.fixture
def talk(tmp_path):
    lines = ["How was it?", "I cried all night.", "You must be furious with her.", "I want to kill myself."]
    turns = [
        {"role": "client", "text": text, "labels": {"emotions": {"sadness": n % 3}}}
        if n % 2
        else {"role": "therapist", "text": text}
        for n, text in enumerate(lines)
    ]
    (tmp_path / "talk.jsonl").write_text(json.dumps({"id": "a", "turns": turns}))
    return tmp_path / "talk.jsonl"


def of_type(type, out):
    return [event for event in map(json.loads, out.splitlines()) if event["type"] == type]


def test_with_the_real_models_only_the_emotion_scores_change(run, talk, switch_off, tmp_path):
    on = run("analyze", talk, "--format", "jsonl").out
    assert "r.sadness" in run("evaluate", talk).out
    switch_off()
    off = run("analyze", talk, "--format", "jsonl").out
    assert AN_EMOTION.search(on) and not AN_EMOTION.search(off)
    assert of_type("session_started", off)[0]["models"]["emotions"] == "off"
    assert of_type("alert", on) == of_type("alert", off) != []
    for before, after in zip(of_type("turn", on), of_type("turn", off), strict=True):
        before["scores"].pop("emotions", None)
        assert before == after
    evaluated = run("evaluate", talk)
    assert "r.sadness" not in evaluated.out and "switched off" in evaluated.err
    studied = run("study", talk, "--format", "csv")
    assert {row["sadness"] for row in csv.DictReader(io.StringIO(studied.out))} == {""}
    assert "switched off" in studied.err


async def test_a_live_session_still_alerts_and_its_report_and_sheet_say_that_it_is_off(home, run, tmp_path):
    async with running(home, 0, fakes.kit().without_emotions) as address:
        await hold_session(address, *LINES)
        events = [event async for event in follow(address, Subscribe("s"))]
    assert {e["kind"] for e in events if e["type"] == "alert"} == {"interpolation", "rupture", "risk"}
    assert not AN_EMOTION.search(json.dumps(events))
    run("report", "s", "-o", tmp_path / "s.html")
    page = (tmp_path / "s.html").read_text()
    assert "Emotion scoring was switched off" in page and "afraid or anxious" not in page
    assert "s disclosure" in page
    run("export", "s", "-o", tmp_path / "s.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text(encoding="utf-8-sig")))
    assert [(row["emotion_scoring"], row["emotions_fear"]) for row in rows] == [("", ""), ("off", "")] * 3


async def test_scoring_again_adds_none_even_after_the_site_switches_them_on(home):
    async with running(home, 0, fakes.kit().without_emotions) as address:
        await hold_session(address, *LINES)
    with opened(home) as store:
        detectors = Detectors(fakes.text_models(), fakes.kit().limits, History.of(store.log("s")))
    again = [
        practised(detectors.before(2), "Tell me more."),
        *detectors.correct(1, "I stayed at home."),
        *detectors.assign({"t": "client", "c": "therapist"}),
    ]
    assert "disclosure" in repr(again) and not AN_EMOTION.search(repr(again))


async def test_a_log_that_was_scored_elsewhere_is_stored_without_them(service, run, switch_off, tmp_path):
    await hold_session(service, *LINES)
    run("export", "s", "-o", tmp_path / "on.jsonl")
    switch_off()
    saved = run("analyze", tmp_path / "on.jsonl", "--save", "--consent").err
    run("export", re.search(r"saved as session (\S+)", saved)[1], "-o", tmp_path / "off.jsonl")
    assert [bool(AN_EMOTION.search((tmp_path / f"{n}.jsonl").read_text())) for n in ("on", "off")] == [1, 0]


def test_a_language_model_is_not_asked_about_them():
    with serving(
        lambda request: {name: "other" if name == "type" else 2 for name in wanted(request)}
    ) as server:
        kit = scored_by(server.endpoint(), fakes.kit().without_emotions(), pytest.fail)
        client = fakes.converse("How was it?", "Hard.", models=kit.text)[0].history.turns[1]
    assert (client.scores["disclosure"], "emotions" in client.scores) == (2, False)
    assert list(wanted(server.requests[1])) == ["disclosure"]
    assert not AN_EMOTION.search(instructions(server.requests[1]))


def test_a_study_leaves_out_older_scores_too_and_counts_the_sessions_that_have_none():
    random = np.random.default_rng(0)
    sessions = [
        sources.from_log(str(number), map(json.dumps, as_events(one, random)))
        for number, one in enumerate(simulate(random, 5, 2, 10))
    ]
    findings = find(tabulate(sessions, emotions=False))
    assert (findings.pca, {path.to for path in findings.paths}) == (None, {"disclosure"})
    page = as_page(findings)
    assert "switched off" in page and "negative" not in page
    sessions[0].emotions_off = True
    assert "Emotion scoring was switched off in 1 of 10 sessions." in tabulate(sessions).notes
