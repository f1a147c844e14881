"""Transcripts with a row for each turn: CSV, TSV and tables in documents."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

from .cues import Cue, Notices
from .fields import find_fields, make_cue
from .records import TranscriptError
from .roles import likely_role, stated_role
from .times import CLOCK

Row = tuple[str, list[str]]  # its place in the file, and its cells
DELIMITERS = ",;\t|"
FORMULA = re.compile(r"'*[=+@-]")  # a spreadsheet would run such a cell, but for an apostrophe put before it
FEWEST_ROWS = 4  # of a table of turns; a smaller one may be a heading that says who is who
HEADER_WITHIN = 50  # lines; room for any title block


def read_delimited(text: str, notices: Notices) -> list[Cue] | None:
    """None if no line near the top names the columns."""
    for delimiter in DELIMITERS:
        for number, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN), 1):
            if _is_header([cell.strip(' "\n') for cell in line.split(delimiter)]):
                return read_rows(_rows(text, delimiter, number), notices, delimiter)
    return None


def read_headerless(text: str) -> list[Cue]:
    """A speaker and words on every row, with or without times, can be read as typed lines."""
    for delimiter in DELIMITERS:
        try:
            rows = [(at, [c for c in cells if c.strip()]) for at, cells in _rows(text, delimiter, 1)]
        except TranscriptError:
            continue
        if any(len(cells) == 2 and all(map(stated_role, cells)) for _, cells in rows[:1]):
            break  # a column for each speaker
        if all(sum(not re.fullmatch(CLOCK, c.strip()) for c in cells) == 2 for _, cells in rows if cells):
            return [Cue(where, "\t".join(cells)) for where, cells in rows]
    raise TranscriptError("no row names the columns; add one with 'speaker', 'text' and, if any, 'start'")


def read_rows(rows: list[Row], notices: Notices, delimiter: str = " ") -> list[Cue] | None:
    """None if no row names the columns."""
    at = next((index for index, (_, cells) in enumerate(rows) if _is_header(cells)), None)
    if at is None:
        return None
    header = rows[at][1]
    fields = find_fields(header)
    cues = []
    for index, (where, cells) in enumerate(rows):
        if cells == header or re.fullmatch(r"[\s:-]*", "".join(cells)):
            continue
        if index < at:
            notices.add("Left out a title above the column names", where)
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            if fields["text"] != len(header) - 1:
                raise TranscriptError(f"{where}: more cells than columns; put the words in double quotes")
            cells = [*cells[: fields["text"]], delimiter.join(cells[fields["text"] :])]
        if not "".join(cells[fields["text"] :][:1]).strip():
            notices.add("Left out a row with no words", where)
            continue
        cells = [cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in cells]
        cues.append(make_cue(where, header, cells, fields))
        _tell_other_columns(cells, fields.values(), notices)
    return cues


def _tell_other_columns(cells: list[str], read: Collection[int], notices: Notices) -> None:
    for column, cell in enumerate(cells):
        if column not in read and cell.strip():
            notices.add(
                "Left out a column not known to hold speakers, words or times", f"column {column + 1}"
            )


def only_speech(rows: list[Row], notices: Notices) -> list[Row]:
    """A document whose table of turns has no known headings, without the comments beside and below it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    times = [i for i, column in enumerate(columns) if _mostly(column, rf"[\[(]?{CLOCK}.{{0,20}}")]
    worded = [i for i, column in enumerate(columns) if i not in times and _mostly(column, r".*[^\W\d].*")]
    labelled = next((i for i in worded if _speakers(columns[i])), None)
    if labelled is None or len(columns[0]) < FEWEST_ROWS:
        return rows
    kept = [*times[:1], labelled]
    if not _mostly(columns[labelled], r".{1,60}?\D:\s*\S.*|.{1,60}?:\s+\S.*"):
        after = [i for i in worded if i > labelled]
        kept += ([i for i in after if not _speakers(columns[i])] or after)[:1]  # codes come back as labels do
    outside = tuple(cells[0] for _, cells in rows if len(cells) == 1)
    speakers = _speakers(columns[labelled])
    goes_on = any(_label(text) in speakers for text in outside) or _speakers(outside)
    speech = []
    for where, cells in rows:
        if len(cells) == width:
            speech.append((where, [cells[i] for i in kept]))
            _tell_other_columns(cells, kept, notices)
        elif goes_on or len(cells) > 1:
            speech.append((where, cells))
        elif cells[0].strip():
            notices.add("Left out text outside the table of turns", where)
    return speech


def _mostly(column: tuple[str, ...], pattern: str) -> bool:
    filled = [cell.strip() for cell in column if cell.strip()]
    return 2 * sum(bool(re.fullmatch(pattern, cell[:200], re.S)) for cell in filled) > len(filled)


def _label(cell: str) -> str:
    return re.sub(CLOCK, "", cell[:200]).partition(":")[0].strip(" []()").casefold()


def _speakers(column: tuple[str, ...]) -> set[str]:
    """Labels that come back, or number turns as T1 and C1 do, if between them they begin most cells."""
    labels = [_label(cell) for cell in column if cell.strip()]
    uses = Counter(labels)
    speakers = {label for label in uses if uses[label] > 1 or (label[-1:].isdigit() and likely_role(label))}
    return speakers if len(speakers) > 1 and 2 * sum(map(uses.__getitem__, speakers)) > len(labels) else set()


def _is_header(cells: list[str]) -> bool:
    fields = find_fields(cells)
    return "text" in fields and len(fields) > 1


def _rows(text: str, delimiter: str, header_line: int) -> list[Row]:
    lines = text.split("\n")
    # Titles are not parsed, as a quotation mark in one would swallow the rows below.
    titles = enumerate(lines[: header_line - 1], 1)
    rows: list[Row] = [(f"line {number}", [line.strip(f'{delimiter}" ')]) for number, line in titles]
    body = (f"{line.rstrip(' ')}\n" for line in lines[header_line - 1 :])
    padded = f"{delimiter} " in lines[header_line - 1]
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=padded, strict=True)
    number = header_line
    try:
        for cells in reader:
            rows.append((f"line {number}", cells))
            number = header_line + reader.line_num
    except csv.Error:
        raise TranscriptError(
            f"line {number}: a quoted cell is not closed properly; double any quotation mark inside it"
        ) from None
    return rows
