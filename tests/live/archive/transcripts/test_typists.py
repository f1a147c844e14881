"""A typist's slips and habits lose no words, and give none to the wrong person."""

from pathlib import Path

import docx
import pytest

from live.archive.transcripts import Transcript, read_transcripts

SAID = ["How was it?", "Not great.", "Go on.", "I stayed in."]
TURNS = list(zip(["Therapist", "Client"] * 2, SAID, strict=True))
TYPED = [f"{who}: {said}" for who, said in TURNS]


def read(folder: Path, *lines: str, name: str = "tape.txt") -> Transcript:
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return read_transcripts(folder / name)[0]


def saved(folder: Path, document: docx.document.Document) -> Transcript:
    document.save(str(folder / "tape.docx"))
    return read_transcripts(folder / "tape.docx")[0]


def turns(transcript: Transcript) -> list[tuple[str, str]]:
    return [(line.speaker, line.text) for line in transcript.lines]


@pytest.mark.parametrize(
    "more",
    [
        "I told\nMum: I want out.",
        "I left a\nNote: I want out.",
        "I woke at\n3:30\nor so.",
        "Plan: take them.",
    ],
)
def test_a_wrapped_line_stays_in_its_turn(more: str, tmp_path: Path) -> None:
    transcript = read(tmp_path, *TYPED, more)
    assert turns(transcript) == [*TURNS[:3], ("Client", " ".join([SAID[3], *more.split()]))]
    assert "only looks labelled" in transcript.notices[0]


def test_where_no_sentence_is_ended_a_third_speaker_is_still_one(tmp_path: Path) -> None:
    lines = [line.rstrip(".?").lower() for line in TYPED]
    assert turns(read(tmp_path, *lines, "Mum: he did"))[-1] == ("Mum", "he did")


@pytest.mark.parametrize("slip", ["\nClient; ", "\nClient. ", "\nClient ", "\nCleint: ", " Client: "])
def test_a_mistyped_label_still_begins_the_clients_turn(slip: str, tmp_path: Path) -> None:
    assert turns(read(tmp_path, *TYPED, f"Therapist: And?{slip}I want out.")) == [
        *TURNS,
        ("Therapist", "And?"),
        ("Client", "I want out."),
    ]


def test_turns_run_together_on_one_line_are_parted(tmp_path: Path) -> None:
    assert turns(read(tmp_path, " ".join(TYPED))) == TURNS


@pytest.mark.parametrize(
    "head",
    [
        "Client: AB123\nTherapist: Dana\nDate: 3 March",
        "Therapist: Dana\nClient: S.O.",
        "Client ID: 12\nTherapist: Dana Lee, MSc\nSupervisor: Dr. Kim",
        "T: Therapist\nC: Client",
        "Client Feedback Form",
    ],
)
def test_a_heading_that_says_who_is_who_is_not_speech(head: str, tmp_path: Path) -> None:
    transcript = read(tmp_path, head, "", *TYPED, "Meeting ended after 00:05:12")
    assert turns(transcript) == TURNS and transcript.notices


def test_line_numbers_are_not_words(tmp_path: Path) -> None:
    lines = "\n".join(TYPED).replace("was ", "was\n").replace("stayed ", "stayed\n\n").split("\n")
    assert turns(read(tmp_path, *(f"{number} {line}" for number, line in enumerate(lines, 1)))) == TURNS


@pytest.mark.parametrize(
    ("stamp", "first"),
    [
        ("[00:00:0{}:12]", 2),
        ("[00.00.0{}]", 2),
        ("[{}.00s -> 9.50s]", 2),
        ("[13/03/2026, 14:00:0{}]", 0),
        ("3/13/26, 2:00:0{} PM -", 0),
    ],
)
def test_a_stamp_of_another_shape_is_a_time(stamp: str, first: int, tmp_path: Path) -> None:
    transcript = read(tmp_path, *(f"{stamp.format(at)} {line}" for at, line in enumerate(TYPED, 2)))
    assert turns(transcript) == TURNS
    assert [line.start for line in transcript.lines] == [first, first + 1, first + 2, first + 3]


def test_the_length_of_a_pause_is_not_a_time(tmp_path: Path) -> None:
    assert turns(read(tmp_path, *TYPED[:3], "Client: (2.5s) No."))[-1] == ("Client", "(2.5s) No.")


@pytest.mark.parametrize(
    ("heading", "first", "second", "starts"),
    [
        ("Time (min)", "0,5", "2", [30, 120]),
        ("Time (min)", "0:30", "2:00", [30, 120]),
        ("Time", "0:02 - 0:05", "0:07-0:09", [2, 7]),
        ("Time", "0.00.02", "0.01.07", [2, 67]),
        ("Time", "2s", "1m7s", [2, 67]),
        ("Time", "03.02.2026 14:00", "03.02.2026 14:01", [0, 60]),
    ],
)
def test_a_spreadsheets_times_are_read_in_their_own_unit(
    heading: str, first: str, second: str, starts: list[float], tmp_path: Path
) -> None:
    transcript = read(
        tmp_path, f"{heading};Speaker;Text", f"{first};T;Well?", f"{second};C;No.", name="a.csv"
    )
    assert [line.start for line in transcript.lines] == starts and not transcript.notices


def test_an_unread_column_and_unlikely_times_are_pointed_out(tmp_path: Path) -> None:
    rows = ["Time,Speaker,Text,Code", "00:02:00,T,Well?,", "25:21:00,C,No.,x"]
    column, times = read(tmp_path, *rows, name="a.csv").notices
    assert "(column 4)" in column and "pass three hours" in times


@pytest.mark.parametrize(
    ("head", "layout"),
    [
        ("", "{n}|{who}|{said}|I felt lost at {n}"),
        ("Dialogue|Skill|My feelings", "{who}: {said}|question|I felt lost at {n}"),
        ("", "[0:0{n}] {who}: {said}|I felt lost at {n}"),
        ("Who is it|When|Skill|What", "{who}|0:0{n}|{who}'s skill|{said}"),
        ("Speaker|Verbatim|Comments", "{who}|{said}|I felt lost at {n}"),
    ],
)
def test_comments_beside_and_below_a_word_table_are_not_speech(
    head: str, layout: str, tmp_path: Path
) -> None:
    rows = [layout.format(n=n, who=who, said=said) for n, (who, said) in enumerate(TURNS)]
    document = docx.Document()
    table = document.add_table(0, layout.count("|") + 1)
    for row in filter(None, [head, *rows]):
        for cell, text in zip(table.add_row().cells, row.split("|"), strict=True):
            cell.text = text
    document.add_paragraph("Looking back, I rushed.")
    transcript = saved(tmp_path, document)
    assert turns(transcript) == TURNS
    assert all(any(place in notice for notice in transcript.notices) for place in ("column", "paragraph"))


@pytest.mark.parametrize("label", ["{} ", "{}: "])
def test_a_bold_name_needs_no_colon(label: str, tmp_path: Path) -> None:
    document, named = docx.Document(), list(zip(["Dana", "Sam Ortiz"] * 2, SAID, strict=True))
    for who, said in named:
        paragraph = document.add_paragraph()
        paragraph.add_run(label.format(who)).bold = True
        paragraph.add_run(said)
    assert turns(saved(tmp_path, document)) == named
