"""Files past the stated limits are refused with the limit named, and long real ones are read."""

import json
import struct
import zipfile
from pathlib import Path

import pytest

from detectors.problems import Problem
from live import limits
from live.archive.sheets import read_sheet
from live.archive.transcripts import TranscriptError, read_transcripts

WORD = Path(__file__).parent / "samples" / "typed.docx"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LONG = "secret " * (limits.MOST_TURN_CHARACTERS // 7 + 1)


def conversation(*turns):
    return json.dumps({"id": "a", "turns": [{"role": "client", "text": "secret"} | turn for turn in turns]})


def test_five_thousand_turns_and_a_turn_of_five_thousand_words_are_read(tmp_path):
    (tmp_path / "tape.txt").write_text("T: Well?\nC: No.\n" * 2500 + "T: " + "afterwards " * 5000)
    lines = read_transcripts(tmp_path / "tape.txt")[0].lines
    assert len(lines) == 5001 and len(lines[-1].text.split()) == 5000


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".txt", f"T: Well?\nC: {LONG}", "line 2 is past the limit of 100,000 characters"),
        (".txt", f"T: Well?\nC: {LONG[:60_000]}\n{LONG[:60_000]}", "turn 2 of the session is past the limit"),
        (".txt", "secret\n" * 200_001, "200,000 lines"),
        (".jsonl", conversation({"text": LONG}), "100,000 characters"),
        (".jsonl", conversation(*[{}] * 20_001), "20,000 turns"),
        (".jsonl", conversation(*({"role": f"client {n}"} for n in range(201))), "200 speakers"),
        (".jsonl", conversation({"start": 3e9}), "a time is out of range"),
        (".eaf", f'<!DOCTYPE a [<!ENTITY e0 "secret">{ENTITIES}]><a>&e9;</a>', "DOCTYPE"),
    ],
    ids=lambda value: value[:30],
)
def test_content_past_a_limit_is_refused(suffix, text, message, tmp_path):
    (path := tmp_path / f"tape{suffix}").write_text(text, encoding="utf-16" if suffix == ".eaf" else "utf-8")
    with pytest.raises(TranscriptError, match=message) as raised:
        read_transcripts(path)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("suffix", "most"), [(".csv", 10), (".eaf", 50), (".docx", 50), (".jsonl", 250)])
def test_a_file_too_large_for_its_type_is_refused(suffix, most, tmp_path):
    with (path := tmp_path / f"tape{suffix}").open("wb") as file:
        file.truncate(most * 2**20 + 1)
    for read in (read_transcripts, lambda path: read_sheet(path, ["session"])):
        with pytest.raises(Problem, match=f"past the limit of {most} MiB"):
            read(path)


def padded(path, padding):
    with (
        zipfile.ZipFile(WORD) as sample,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        for name in sorted(sample.namelist(), key="word/document.xml".__eq__):
            copy.writestr(name, sample.read(name).replace(b"</w:body>", padding + b"</w:body>"))
    return path


def test_a_word_file_is_judged_by_what_it_unpacks_to_whatever_it_declares(tmp_path):
    with pytest.raises(TranscriptError, match="200,000 lines"):
        read_transcripts(padded(tmp_path / "tape.docx", b"<w:p/>" * 200_000))
    path = padded(tmp_path / "tape.docx", b" " * limits.MOST_DOCUMENT_BYTES)
    with pytest.raises(TranscriptError, match="unpacked, the document is past the limit of 50 MiB"):
        read_transcripts(path)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)  # the last part's size, in the index
    path.write_bytes(data)
    with pytest.raises(TranscriptError, match="not a readable Word document"):
        read_transcripts(path)
