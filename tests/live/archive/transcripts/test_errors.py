"""Bad input gives one line that names the cause, and never another exception."""

import json
import math
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from live.archive.transcripts import TranscriptError, read_transcripts

SAMPLES = sorted((Path(__file__).parent / "samples").glob("[a-z]*"))
SUFFIXES = sorted({sample.suffix for sample in SAMPLES} | {".jsonl"})
THREE = "Ann: A secret.\nBo: A secret.\nCy: A secret.\n"
CONVERSATION = '{"id": "a", "turns": [{"role": "client", "text": "secret", "start": 1}]}\n'
SPLINTERS = [
    b"",
    b"\n",
    b'"',
    b":",
    b"-",
    b",",
    b"\t",
    b"[",
    b"\0",
    b"\xff",
    b"1e999",
    b"9" * 30,
    b"-->",
    b"\\ud83d",
]
seeded = settings(max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("suffix", "text", "flags", "message"),
    [
        *((suffix, " \n", {}, "empty|not a readable Word") for suffix in SUFFIXES),
        (".txt", "\0\1\2\3\0\0\0secret", {}, "not text"),
        (".txt", "A secret with no label.", {}, "no speakers.*--therapist"),
        (".vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nSecret\na secret", {}, "no speakers.*--therapist"),
        (".txt", "Ann Lee: A secret.\nBo Lee: A secret.", {"therapist": "Lee"}, "'Ann Lee', 'Bo Lee'"),
        (".csv", "Therapist,Client\nA secret,A secret", {}, "no row names the columns"),
        (".eaf", "<secret", {}, "not a readable ELAN file"),
        (".txt", "Ann: A secret.", {}, "only 'Ann' speaks"),
        (".txt", "T:\nC:", {}, "no words"),
        (".txt", THREE, {}, "'Ann', 'Bo', 'Cy'; give --therapist NAME and --client NAME"),
        (".txt", THREE, {"therapist": "ann"}, "'Bo', 'Cy'; give --client NAME$"),
        (".txt", THREE, {"client": "Di"}, "--client 'Di'.*'Ann', 'Bo', 'Cy'"),
        (".txt", THREE, {"therapist": "bo", "client": "Bo"}, "both name 'Bo'"),
        (".pdf", "secret", {}, "save it as .docx"),
        (".csv", "a,b,c\nT,secret,x", {}, "no row names the columns"),
        (".csv", 'speaker,text\nT,"secret\nC,secret', {}, "line 2: a quoted cell"),
        (".csv", "text,speaker\na secret, you see,T", {}, "line 2: more cells"),
        *(
            (".csv", f"start,speaker,text\n{t},T,secret", {}, "line 2: a time")
            for t in ("-1", "inf", "secret")
        ),
        (".srt", "1\n-00:00:02,000 --> 00:00:04,000\nT: secret", {}, "line 2: a caption's times"),
        (".json", '[\n{"text": secret', {}, "line 2: not valid JSON"),
        (".json", '[{"speaker": "T", "text": "secret", "start": NaN}]', {}, "entry 1: a time"),
        (".json", '{"text": "secret"}', {}, "no turns"),
        pytest.param(".json", "[" * 5000, {}, "too deep", id="nested"),
        (".jsonl", CONVERSATION * 2, {}, "line 2 repeats the id of line 1"),
        (".jsonl", CONVERSATION + "[]", {}, "line 2 is not a conversation"),
        (".jsonl", CONVERSATION.replace("1", "-1"), {}, "line 1, turn 0: a time"),
        (".jsonl", CONVERSATION.replace("client", "secret"), {}, "role is unknown"),
        (".jsonl", CONVERSATION.replace("secret", "\\ud83d"), {}, "escape pair"),
    ],
)
def test_an_error_names_the_cause_and_quotes_no_speech(
    suffix: str, text: str, flags: dict[str, str], message: str, tmp_path: Path
) -> None:
    path = tmp_path / f"tape{suffix}"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(TranscriptError, match=message) as raised:
        read_transcripts(path, **flags)
    assert "secret" not in str(raised.value)


def test_a_missing_file_and_a_folder_are_errors(tmp_path: Path) -> None:
    with pytest.raises(TranscriptError, match="no such file"):
        read_transcripts(tmp_path / "tape.txt")
    with pytest.raises(TranscriptError, match="folder"):
        read_transcripts(tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("damaged")


def check_read_or_refused(path: Path, data: bytes) -> None:
    path.write_bytes(data)
    try:
        transcripts = read_transcripts(path)
    except TranscriptError as error:
        assert len(str(error).splitlines()) == 1
        return
    for line in (line for transcript in transcripts for line in transcript.lines):
        assert line.speaker.encode() + line.text.encode()
        assert all(time is None or 0 <= time < math.inf for time in (line.start, line.end))


@seed(1)
@seeded
@given(st.sampled_from(SUFFIXES), st.binary(max_size=200))
def test_any_bytes_are_read_or_refused(folder: Path, suffix: str, data: bytes) -> None:
    check_read_or_refused(folder / f"tape{suffix}", data)


@seed(2)
@seeded
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 20), st.sampled_from(SPLINTERS)), max_size=4),
)
def test_a_damaged_sample_is_read_or_refused(
    folder: Path, sample: Path, edits: list[tuple[int, int, bytes]]
) -> None:
    data = bytearray(sample.read_bytes())
    for position, length, splinter in edits:
        position %= len(data)
        data[position : position + length] = splinter
    check_read_or_refused(folder / sample.name, bytes(data))


KEYS = st.sampled_from(["id", "turns", "messages", "role", "speaker", "text", "start", "end"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["client", "Ann", ""])


@seed(3)
@seeded
@given(
    st.sampled_from([".json", ".jsonl"]),
    st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12),
)
def test_json_of_any_shape_is_read_or_refused(folder: Path, suffix: str, document: object) -> None:
    check_read_or_refused(folder / f"tape{suffix}", json.dumps(document).encode())
