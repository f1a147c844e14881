"""The tidy table: one row for each client turn, beside what came just before it."""

import csv
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from detectors.labels import EMOTIONS
from detectors.problems import Problem
from live.archive.study.sessions import CLIENT, THERAPIST, TURN_FIELDS, Column, Session

# As the published principal components split them.
NEGATIVE = {
    "self_negative": ("sadness", "fear", "anxiety"),
    "outward_negative": ("anger", "contempt", "disgust"),
}
OUTCOMES = ("disclosure", *NEGATIVE)
PREVIOUS = tuple(f"previous_{name}" for name in OUTCOMES)
EMOTIONAL = (*EMOTIONS, *NEGATIVE, *(f"previous_{name}" for name in NEGATIVE))
ROWS_AT_A_TIME = 10_000


@dataclass(frozen=True)
class Table:
    """NaN is a missing value."""

    sessions: list[str]
    clients: list[str]
    session: NDArray[np.intp]  # of each row, as a place in `sessions`
    client: NDArray[np.intp]
    columns: dict[str, Column]
    scorers: list[str]
    notes: list[str]
    emotions: bool = True  # false if emotion scoring is switched off, and their columns are empty


def tabulate(given: Sequence[Session], emotions: bool = True) -> Table:
    """Without `emotions`, those that were scored before the site switched them off are left out too."""
    notes: list[str] = []
    sessions = _once_each(given, notes)
    names = _distinct_names(sessions)
    courses = _courses(sessions, notes)
    clients: dict[tuple[bool, str], int] = {}
    parts, owners = [], []
    for session, name, (number, rapport) in zip(sessions, names, courses, strict=True):
        rows = _client_turns(session.turns())
        size = len(rows["turn"])
        parts.append({"session_number": np.full(size, number), **rows, "rapport": np.full(size, rapport)})
        owners.append(clients.setdefault((bool(session.client), session.client or name), len(clients)))
    sizes = [len(part["turn"]) for part in parts]
    if not any(sizes):
        raise Problem("there is no client turn to study")
    scorers = sorted({session.scorer for session in sessions} - {""})
    if len(scorers) > 1:
        notes.append(
            f"The sessions were scored by {len(scorers)} versions of the model, whose scales may differ."
        )
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    off = sum(session.emotions_off for session in sessions)
    if not (emotions := emotions and off < len(sessions)):
        notes.append("Emotion scoring is switched off, so only disclosure is studied.")
        for name in EMOTIONAL:
            columns[name].fill(math.nan)
    elif off:
        notes.append(f"Emotion scoring was switched off in {off:,} of {len(sessions):,} sessions.")
    return Table(
        names,
        [name for _, name in clients],
        np.repeat(np.arange(len(sessions)), sizes),
        np.repeat(owners, sizes),
        columns,
        scorers,
        notes,
        emotions,
    )


def _once_each(sessions: Sequence[Session], notes: list[str]) -> list[Session]:
    """A session counted twice would narrow every interval. A copy has the same id, roles and turn lengths."""
    spoken = [(one, turns[:, :3].tobytes()) for one in sessions if len(turns := one.turns())]
    once = {(one.id, one.client, shape): one for one, shape in spoken}
    if repeats := len(spoken) - len(once):
        notes.append(f"Sessions given more than once are counted once (copies left out: {repeats}).")
    return list(once.values())


def _distinct_names(sessions: Sequence[Session]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for session in sessions:
        seen[session.id] += 1
        names.append(session.id if seen[session.id] == 1 else f"{session.id} ({seen[session.id]})")
    return names


def _courses(sessions: Sequence[Session], notes: list[str]) -> list[tuple[float, float]]:
    """For each session, its place among its client and trainee's, and the mean rapport of those before it."""
    pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, session in enumerate(sessions):
        if session.client:
            pairs[session.client, session.trainee].append(place)
    courses, unordered = [(1.0, math.nan)] * len(sessions), 0
    for places in pairs.values():
        if all(sessions[place].number is not None for place in places):
            places.sort(key=lambda place: sessions[place].number or 0)
        elif all(sessions[place].started is not None for place in places):
            places.sort(key=lambda place: sessions[place].started or 0)
        else:
            unordered += len(places) > 1
        earlier: list[float] = []
        for number, place in enumerate(places, 1):
            courses[place] = float(number), fmean(earlier) if earlier else math.nan
            if (rapport := sessions[place].rapport) is not None:
                earlier.append(rapport)
    if unordered:
        notes.append(
            f'Sessions with no "session" number or "date" are taken in the order given (clients: {unordered}).'
        )
    return courses


def _client_turns(turns: Column) -> dict[str, Column]:
    runs = _runs(turns)
    runs |= {name: np.mean([runs[one] for one in emotions], axis=0) for name, emotions in NEGATIVE.items()}
    at = np.flatnonzero(runs["role"] == CLIENT)

    def before(name: str, back: int) -> Column:
        return np.concatenate([np.full(back, np.nan), runs[name]])[at]

    answers = before("role", 1) == THERAPIST
    goes_on = answers & (before("role", 2) == CLIENT)
    return {
        **{name: runs[name][at] for name in ("turn", *OUTCOMES, *EMOTIONS)},
        **{name: np.where(answers, before(name, 1), np.nan) for name in ("empathy", "exploration")},
        **{f"previous_{name}": np.where(goes_on, before(name, 2), np.nan) for name in OUTCOMES},
        "client_words": runs["words"][at],
        "therapist_words": np.where(answers, before("words", 1), np.nan),
    }


def _runs(turns: Column) -> dict[str, Column]:
    """A pause splits a spoken turn, so a run by one role is joined. Its highest scores stand for it."""
    fields = dict(zip(TURN_FIELDS, turns.T, strict=True))
    starts = np.flatnonzero(np.diff(fields["role"], prepend=-1))
    joined = {name: np.fmax.reduceat(values, starts) for name, values in fields.items()}
    return joined | {"turn": fields["turn"][starts], "words": np.add.reduceat(fields["words"], starts)}


def write_csv(table: Table, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["client", "session", *table.columns])
    writer.writerows(_rows(table))


def _rows(table: Table) -> Iterator[list[str]]:
    clients, sessions = ([_as_text(name) for name in names] for names in (table.clients, table.sessions))
    for start in range(0, len(table.session), ROWS_AT_A_TIME):
        part = slice(start, start + ROWS_AT_A_TIME)
        numbers = np.column_stack([column[part] for column in table.columns.values()]).tolist()
        for client, session, row in zip(table.client[part], table.session[part], numbers, strict=True):
            yield [clients[client], sessions[session], *("" if math.isnan(x) else f"{x:.6g}" for x in row)]


def _as_text(name: str) -> str:
    """Keeps a spreadsheet from running it as a formula."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
