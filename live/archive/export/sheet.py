"""CSV: a row for each turn, and a codebook that defines the columns."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from detectors import labels
from detectors.events import Flag, ScoredTurn
from detectors.history import History
from detectors.scores import lacks_emotions
from live.archive.export.margins import MARGINS, margins, standing
from live.archive.export.plain import one_line
from live.archive.transcripts.tables import FORMULA

SEVERAL = " | "
SPEECH = {
    "session": "the session's id",
    "turn": "the turn's number, from 0",
    "speaker": "the speaker's name or voice",
    "role": "therapist, client or other",
    "start": "seconds from the start; empty if the transcript has no times",
    "end": "seconds from the start; empty if the transcript has no end times",
    "text": "the words, as last corrected. An apostrophe is put before any text that starts with = + - or @",
    "first_heard": "the words before they were corrected; empty if they never were",
}
# A nested score is named by its path, joined with underscores.
SCORES = {
    "withdrawal": "client: probability of a withdrawal marker, 0 to 1",
    "confrontation": "client: probability of a confrontation marker, 0 to 1",
    "disclosure": "client: 0 none, 1 personal facts, 2 private feelings or painful history",
    **{
        f"emotions_{name}": f"client: {name} in the words: 0 none, 1 mild, 2 strong"
        for name in labels.EMOTIONS
    },
    "emotion_scoring": "client: on, or off if the site had switched it off, which leaves the emotions empty",
    **{
        f"alliance_{name}": f"client: from objecting (-1) to joining in (1), on {name}"
        for name in labels.ALLIANCE
    },
    "talk": "client: change, neutral or sustain talk",
    "empathy": "therapist: 0 none, 1 warmth or restatement, 2 specific understanding",
    "exploration": "therapist: 0 none, 1 a closed or generic question, 2 an open, specific invitation",
    "type": f"therapist: {', '.join(labels.TYPES)}",
    "behaviour": "therapist: question, reflection, therapist_input or other",
    "question": "therapist: open or closed",
    "reflection": "therapist: simple or complex",
    **{f"inventory_{name}": f"likeness to the inventory's statements on {name}" for name in labels.ALLIANCE},
    "wmd": "Word Mover's Distance from the other speaker's last turn; lower is closer",
    "coordination_window_nclid": "how closely this speaker has lately followed the other; lower is closer",
}
FLAGS = {
    "flag_kind": "rupture, interpolation, risk, collusion or premature_advice",
    "flag_level": "alert (it interrupted) or note",
    "flag_subtype": "such as withdrawal, confrontation, unsupported or imposed",
    "flag_marker": "a rupture's marker, such as minimal or pushback",
    "flag_confidence": "the machine's probability that the turn shows such a sign",
    "flag_status": "what became of it, such as mended or left_open",
    "flag_why": "the reason, in a sentence",
    "flag_verdict": "the last supervisor's word: confirmed, dismissed or relabelled; else machine guess",
}
_SOURCES = (
    (SPEECH, "the transcript"),
    (SCORES, "a machine's estimate; empty where it does not apply or was not scored"),
    (
        FLAGS,
        f"flags raised by this turn; several are parted by '{SEVERAL}', in the same order in each column",
    ),
    (MARGINS, f"people; several are parted by '{SEVERAL}'"),
)
COLUMNS = [name for columns, _ in _SOURCES for name in columns]


def as_sheet(history: History) -> str:
    return _csv(COLUMNS, ([row.get(name) for name in COLUMNS] for row in _rows(history)))


def codebook() -> str:
    rows = ([name, means, source] for columns, source in _SOURCES for name, means in columns.items())
    return _csv(["column", "meaning", "comes_from"], rows)


def _rows(history: History) -> Iterator[dict[str, Any]]:
    beside, flags = margins(history), defaultdict(list)
    for flag in history.flags.values():
        flags[flag.turn].append(_flag_cells(history, flag))
    for turn in history.turns:
        corrections = history.desk.corrections.get(turn.turn)
        yield {
            **msgspec.structs.asdict(turn),
            "first_heard": corrections[0].was if corrections else None,
            **_score_cells(turn),
            **{name: SEVERAL.join(cells[name] for cells in flags[turn.turn]) for name in FLAGS},
            **{name: SEVERAL.join(texts[turn.turn]) for name, texts in beside.items()},
        }


def _score_cells(turn: ScoredTurn) -> dict[str, Any]:
    nested = {name: parts for name, parts in turn.scores.items() if isinstance(parts, dict)}
    parts = {f"{name}_{part}": value for name in nested for part, value in nested[name].items()}
    scoring = "off" if lacks_emotions(turn) else "on" if "emotions" in nested else None
    return turn.scores | parts | {"emotion_scoring": scoring}


def _flag_cells(history: History, flag: Flag) -> dict[str, str]:
    fields = msgspec.structs.asdict(flag) | {"verdict": standing(history, flag.id)}
    return {f"flag_{name}": "" if value is None else str(value) for name, value in fields.items()}


def _csv(header: list[str], rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # or Excel takes UTF-8 for the local code page
    csv.writer(text).writerows([header, *([_inert(cell) for cell in row] for row in rows)])
    return text.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if FORMULA.match(text) else text
