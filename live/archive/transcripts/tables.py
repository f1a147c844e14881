"""Transcripts with a row for each turn: CSV, TSV and tables in documents."""

import csv
import io
import re
from itertools import islice

from .cues import Cue, Notices
from .fields import find_fields, make_cue
from .records import TranscriptError
from .roles import stated_role
from .times import CLOCK

Row = tuple[str, list[str]]  # its place in the file, and its cells
DELIMITERS = ",;\t|"
FORMULA = re.compile(r"'*[=+@-]")  # a spreadsheet would run such a cell, but for an apostrophe put before it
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
    return cues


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
