"""Other ways in which people and programs write a conversation down."""

import json
from pathlib import Path

import docx
import pytest
from docx.oxml import OxmlElement
from pympi import Eaf

from live.archive.transcripts import Line, Transcript, read_transcripts

SAID = ["How was it?", "Bad, at 10:30.", "Go on.", "She said: no."]
TURNS = list(zip(["Dana", "Sam Ortiz"] * 2, ["0:02", "0:07", "0:15", "1:04"], SAID, strict=True))


def read(folder: Path, text: str, name: str = "tape.txt", **flags: str) -> Transcript:
    (folder / name).write_text(text, encoding="utf-8")
    (transcript,) = read_transcripts(folder / name, **flags)
    return transcript


def written(layout: str) -> str:
    return "".join(layout.format(who=w, at=a, said=s, n=n) + "\n" for n, (w, a, s) in enumerate(TURNS, 1))


@pytest.mark.parametrize(
    ("name", "head", "layout"),
    [
        *(
            ("tape.txt", head, layout)
            for head in ("", "Practicum Tape\nDate: 3 March 2026\nSession 4: intake\n-----\n\n")
            for layout in (
                "{who}: {said}",
                "{who} : {said}",
                "{who}:{said}",
                "{who}:\n{said}\n",
                "{who}\n{said}\n",
                "{who} - {said}",
                "{who}\t{said}",
                "[{who}] {said}",
                "[{who}]: {said}",
                "{n}. {who}: {said}",
                "- **{who}:** {said}",
                "**{who}**: {said}",
                "[{at}] {who}: {said}",
                "{at} - {who}: {said}",
                "{who} ({at}): {said}",
                "{who} [{at}]:\n{said}",
                "{who}: [{at}] {said}",
                "{who}: {at}\n{said}",
                "{who} | {at}\n{said}",
                "{at} {who}\n{said}\n",
                "{at}\n{who}: {said}",
                "{who}\n{at}\n{said}",
                "0:{at}.0 --> 0:{at}.9\n{who}\n{said}",
                "0:{at} From {who} to Everyone:\n\t{said}",
            )
        ),
        ("tape.txt", "Speaker\tTime\tText\n", "{who}\t{at}\t{said}"),
        ("tape.md", "| Speaker | Text |\n|---|---|\n", "| {who} | {said} |"),
        ("tape.csv", "sep=;\nUtterance;Code;Speaker Name;Start (s)\n", "{said};x;{who};{at}\n;;;"),
        ("tape.csv", "speaker,text\n", "{who},{said}"),
        ("tape.csv", "", '{at},{who},"{said}"'),
        ("tape.srt", "", "{n}\n0:{at},000 --> 0:{at},900\n<i>{who}: {said}</i>"),
        ("tape.vtt", "WEBVTT\n\nNOTE x\n\n", "{at}.000 --> {at}.900 align:start\n<v.a {who}>{said}\n"),
        ("tape.jsonl", "", '{{"Speaker": "{who}", "start_time": "{at}", "text": "{said}"}}'),
    ],
)
def test_a_layout_gives_speakers_words_and_times(name: str, head: str, layout: str, tmp_path: Path) -> None:
    lines = read(tmp_path, head + written(layout), name).lines
    assert [(line.speaker, line.text) for line in lines] == [(who, said) for who, _, said in TURNS]
    assert [line.start for line in lines] == ([2, 7, 15, 64] if "{at}" in layout else [None] * 4)


@pytest.mark.parametrize(
    ("speakers", "flags", "roles"),
    [
        ("Counselor,Pt.", {}, "therapist client"),
        ("P,D", {}, "client therapist"),
        ("t,c", {}, "therapist client"),
        ("Dr. Lee,Sam", {}, "therapist client"),
        ("Dr. Lee,Therapist", {}, "client therapist"),
        ("C,Client", {}, "therapist client"),
        ("Dana (Therapist),Sam", {}, "therapist client"),
        ("Dr. Lee,Dr. Kay", {}, "None None"),
        ("C,P", {}, "None None"),
        ("D,S", {}, "None None"),
        ("dana,sam", {}, "None None"),
        ("Speaker 1,Speaker 2", {}, "None None"),
        ("Supervisor,Dana,Sam", {}, "other None None"),
        ("T,C,M", {}, "therapist client other"),
        ("T,C1,C2", {}, "therapist client client"),
        ("Therapist,Client,Client's Mother", {}, "therapist client other"),
        ("Therapist,Client", {"therapist": "client"}, "client therapist"),
        ("Dr. Lee,Pt,Dr Lee,Pt.", {}, "therapist client therapist client"),
        ("Sam Ortiz,Dana Whitlock", {"therapist": "dana"}, "client therapist"),
        ("SPEAKER_00,SPEAKER_01", {"therapist": "01"}, "client therapist"),
        ("Ann,Bo,Cy", {"therapist": "BO", "client": "cy"}, "other therapist client"),
    ],
)
def test_labels_and_flags_settle_roles(
    speakers: str, flags: dict[str, str], roles: str, tmp_path: Path
) -> None:
    text = "".join(f"{speaker}: Well then.\n" for speaker in speakers.split(",")) * 2
    assert [str(line.role) for line in read(tmp_path, text, "tape.txt", **flags).lines] == roles.split() * 2


@pytest.mark.parametrize(
    "line",
    [
        "She said: go.",
        "and then: go",
        "Honestly: I give up.",
        "My Mum: she never calls.",
        "My Therapist: that is how I put it.",
        "The Problem: I do not sleep.",
        "[Laughs] Yes.",
        "- Sleep: less.",
        "0:05] no",
        "0:05]",
        "10:30 was late.",
        "2 days.",
        "Fine",
        "...",
        "-",
    ],
)
def test_a_line_that_only_looks_labelled_continues_the_turn(line: str, tmp_path: Path) -> None:
    lines = read(tmp_path, f"T: Well?\nC: So.\n{line}\nT: Oh.\nC: Yes.").lines
    assert [turn.text for turn in lines] == ["Well?", f"So. {line}", "Oh.", "Yes."]


@pytest.mark.parametrize("speakers", ["Me,My Therapist", "The Therapist,The Client", "T,C,Her Mother"])
def test_a_phrase_that_is_needed_as_a_name_or_comes_back_is_a_speaker(speakers: str, tmp_path: Path) -> None:
    text = "".join(f"{speaker}: Well then.\n" for speaker in speakers.split(",")) * 2
    assert [line.speaker for line in read(tmp_path, text).lines] == speakers.split(",") * 2


def test_two_named_turns_are_enough(tmp_path: Path) -> None:
    lines = read(tmp_path, "Dana  0:02\nWell?\n\n\x1b[32mSam  0:07\x1b[0m\nNo.").lines
    assert lines == (Line("Dana", None, "Well?", 2, None), Line("Sam", None, "No.", 7, None))


def test_a_speaker_is_one_person_however_the_label_is_typed(tmp_path: Path) -> None:
    lines = read(tmp_path, "Therapist: A.\nClient: B.\nCLIENT (crying): C.\nclient - D.\nTherapist: E.").lines
    assert [line.text for line in lines] == ["A.", "B. C. D.", "E."]


def test_headings_and_footers_are_left_out_with_a_notice_that_quotes_nothing(tmp_path: Path) -> None:
    text = "Therapist: Dana Whitlock\nClient: Sam Ortiz\n\nTherapist: Hello\nClient: Hi\nEnd of transcript"
    transcript = read(tmp_path, text)
    assert [line.text for line in transcript.lines] == ["Hello", "Hi"]
    assert set(transcript.notices) == {
        "Left out a title or other text before the first speaker (line 1, line 2).",
        "Left out a heading or note that is not speech (line 6).",
    }


@pytest.mark.parametrize(
    ("heading", "first", "second", "starts"),
    [
        ("time", "23:59:58", "00:00:03", [0, 5]),
        ("time", "11:59 AM", "12:01 PM", [0, 120]),
        ("time", "2026-03-03T14:00:02Z", "2026-03-03T14:00:07.5Z", [0, 5.5]),
        ("time", "1772546402000", "1772546407000", [0, 5]),
        ("time", "1:02:00", "1:02:05", [3720, 3725]),
        ("start_ms", "2000", "7500", [2, 7.5]),
        ("start", "2 s", "", [2, None]),
        ("start", "2", "NA", [2, None]),
    ],
)
def test_only_wall_clock_times_count_from_the_first_turn(
    heading: str, first: str, second: str, starts: list[float], tmp_path: Path
) -> None:
    text = f"{heading},speaker,text\n{first},T,Well?\n{second},C,No."
    assert [line.start for line in read(tmp_path, text, "tape.csv").lines] == starts


def test_a_third_speaker_is_named_with_the_flags_that_change_their_role(tmp_path: Path) -> None:
    (notice,) = read(tmp_path, "T: Well?\nC: No.\nMum: Yes.\nT: Oh.").notices
    assert "'Mum'" in notice and "--client NAME" in notice


def test_an_arrow_in_a_captions_words_stays_there(tmp_path: Path) -> None:
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v T>So, work --> worry?\n\n00:02.000 --> 00:03.000\n<V C>Yes."
    assert [line.text for line in read(tmp_path, text, "tape.vtt").lines] == ["So, work --> worry?", "Yes."]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_stray_control_codes_do_not_confuse_the_encoding(encoding: str, tmp_path: Path) -> None:
    (tmp_path / "tape.txt").write_bytes("T: \x1b[31m½ ñ?\0\nC: £5 é".encode(encoding))
    assert [line.text for line in read_transcripts(tmp_path / "tape.txt")[0].lines] == ["½ ñ?", "£5 é"]


def test_an_elan_file_gives_each_participants_wordiest_tier_and_names_the_others(tmp_path: Path) -> None:
    document = Eaf()
    for tier, who, start, text in [
        ("gaze", "Sam", 0, "down"),
        ("B", "Sam", 3000, "Not so good."),
        ("A", "Dana", 1000, "How was it?"),
        ("comments", None, 0, "A long and wordy comment."),
    ]:
        document.add_tier(tier, part=who)
        document.add_annotation(tier, start, start + 1500, text)
    document.to_file(tmp_path / "tape.eaf")
    (transcript,) = read_transcripts(tmp_path / "tape.eaf")
    assert transcript.lines == (
        Line("Dana", None, "How was it?", 1, 2.5),
        Line("Sam", None, "Not so good.", 3, 4.5),
    )
    assert transcript.notices == ("Left out a tier that is not a speaker's words (gaze, comments).",)


def test_a_message_made_of_parts_keeps_its_text(tmp_path: Path) -> None:
    parts = [{"type": "text", "text": "Look."}, {"type": "image"}]
    transcript = read(tmp_path, json.dumps([{"role": "user", "content": parts}]), "chat.json")
    assert transcript.lines == (Line("user", "client", "Look.", None, None),)
    assert transcript.notices == ("Left out a part of a message that is not text (entry 1).",)


@pytest.mark.parametrize("header", [[], [("Speaker", "Time", "Text")]])
def test_a_word_table_is_read_with_its_tracked_insertions(
    header: list[tuple[str, str, str]], tmp_path: Path
) -> None:
    document = docx.Document()
    table = document.add_table(0, 3)
    for row in header + TURNS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    run, insertion = cell.paragraphs[0].runs[0].element, OxmlElement("w:ins")
    run.addprevious(insertion)
    insertion.append(run)
    document.save(str(tmp_path / "tape.docx"))
    assert [line.text for line in read_transcripts(tmp_path / "tape.docx")[0].lines] == SAID


def test_conversation_files_keep_every_turn_as_given(tmp_path: Path) -> None:
    turns = [{"role": "client", "text": " e\u0301\u2028 x", "start": 20000}, {"role": "client", "text": ""}]
    rows = [json.dumps({"id": name, "turns": turns}, ensure_ascii=False) for name in ("a", 7)]
    (tmp_path / "all.jsonl").write_text("\n\n".join(rows), encoding="utf-8")
    lines = (
        Line("client", "client", " e\u0301\u2028 x", 20000, None),
        Line("client", "client", "", None, None),
    )
    assert read_transcripts(tmp_path / "all.jsonl") == [
        Transcript("a", lines, ()),
        Transcript("7", lines, ()),
    ]
