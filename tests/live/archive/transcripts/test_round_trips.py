"""Generated conversations, written down in each form, read back as they were."""

import csv
import html
import io
import json
from argparse import Namespace

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi import Eaf

from live.archive.transcripts import read_transcripts
from tui.material import read_file

PAIRS = [
    ("Therapist", "Client"),
    ("T", "C"),
    ("Dana", "Sam Ortiz"),
    ("Dr. Lee", "Zoë"),
    ("Speaker 1", "Speaker 2"),
]
WORDS = [
    *[
        "I",
        "you",
        "no",
        "fine",
        "Well",
        "Mum",
        "work",
        "really",
        "it's",
        "naïve",
        "你好",
        "🙂",
        "42",
        "3.5",
        "at",
        "10:30",
        "NA",
        "None",
        "true",
    ],
    *(
        "said:",
        "Note:",
        "a,b",
        "x;y",
        "this|that",
        '"so"',
        "'ok'",
        "(sighs)",
        "[pause]",
        "-",
        "--",
        "-->",
        "...",
    ),
    *("<", "<inaudible>", "&", "&amp;", "*", "=1", "#", "\\n", "{x}", "100%", "text", "speaker", "?", "!"),
]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
conversations = st.builds(
    lambda pair, said: [(pair[n % 2], 5 * n + 1, text) for n, text in enumerate(said)],
    st.sampled_from(PAIRS),
    st.lists(sentences, min_size=4, max_size=8),
)


def clock(seconds, mark="."):
    return f"00:00:{seconds:02}{mark}000"


def typed(turns, path):
    path.write_text("".join(f"{who}: {text}\n" for who, _, text in turns), encoding="utf-8")


def stamped(turns, path):
    lines = (f"[0:{at:02}] {who}: {text}\r\n" for who, at, text in turns)
    path.write_bytes("".join(lines).encode("utf-16"))


def sheet(turns, path):
    rows = io.StringIO()
    csv.writer(rows, delimiter=",\t"[path.suffix == ".tsv"]).writerows([("speaker", "start", "text"), *turns])
    path.write_bytes(rows.getvalue().encode("utf-8-sig"))


def voices(turns, path):
    cues = (f"{clock(at)} --> {clock(at + 4)}\n<v {who}>{html.escape(text)}\n\n" for who, at, text in turns)
    path.write_text("WEBVTT\n\n" + "".join(cues), encoding="utf-8")


def subtitles(turns, path):
    cues = (
        f"{n}\n{clock(at, ',')} --> {clock(at + 4, ',')}\n{who}: {text.replace('&', '&amp;')}\n\n"
        for n, (who, at, text) in enumerate(turns, 1)
    )
    path.write_text("".join(cues), encoding="utf-8")


def segments(turns, path):
    path.write_text(json.dumps({"segments": [{"speaker": w, "start": a, "text": t} for w, a, t in turns]}))


def word(turns, path):
    document = docx.Document()
    for who, _, text in turns:
        document.add_paragraph(f"{who}: {text}")
    document.save(str(path))


def elan(turns, path):
    document = Eaf()
    for who in dict.fromkeys(who for who, *_ in turns):
        document.add_tier(who, part=who)
    for who, at, text in turns:
        document.add_annotation(who, 1000 * at, 1000 * at + 4000, text)
    path.unlink(missing_ok=True)
    document.to_file(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forms")


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        *((".txt", typed), (".txt", stamped), (".csv", sheet), (".tsv", sheet), (".vtt", voices)),
        *((".srt", subtitles), (".json", segments), (".docx", word), (".eaf", elan)),
    ],
)
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(turns=conversations)
def test_a_conversation_comes_back_from_any_form(folder, suffix, write, turns):
    write(turns, path := folder / f"tape{suffix}")
    (transcript,) = read_transcripts(path)
    assert [(line.speaker, line.text) for line in transcript.lines] == [(who, text) for who, _, text in turns]
    if write not in (typed, word):
        assert [line.start for line in transcript.lines] == [at for _, at, _ in turns]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(st.sampled_from(["therapist", "client"]), st.text()), max_size=6),
    st.sampled_from(["", "K7", 12]),
    st.booleans(),
)
def test_a_conversation_file_keeps_any_text_and_its_clients_code(folder, turns, code, escaped):
    record = {"id": "a", "client": code, "turns": [{"role": role, "text": text} for role, text in turns]}
    (path := folder / "all.jsonl").write_text(json.dumps(record, ensure_ascii=escaped), encoding="utf-8")
    (material,) = read_file(path, "Room", Namespace(therapist=None, client=None))
    assert [(line.speaker, line.text) for line in material.content] == turns
    assert material.request.particulars.client == str(code)
