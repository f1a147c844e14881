"""Small tables that people keep in a spreadsheet: an inventory, or the labels of sessions."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from detectors.problems import Problem
from live.archive.transcripts import TranscriptError
from live.archive.transcripts.cues import visible
from live.archive.transcripts.reading import decode_text, load
from live.archive.transcripts.tables import DELIMITERS

Row = tuple[str, dict[str, str]]  # the file and line, and the cells by their column's name in lower case


def read_sheet(path: Path, needs: Sequence[str]) -> list[Row]:
    """The rows below the first one that names all of `needs`."""
    try:
        data = load(path)
    except TranscriptError as error:
        raise Problem(f"{path}: {error}") from None
    try:
        text = decode_text(data)
    except TranscriptError:
        raise Problem(f"{path}: empty, or not text; save it as CSV in UTF-8") from None
    for delimiter in DELIMITERS:
        lines = io.StringIO(text)
        for above, line in enumerate(lines, 1):
            names = [cell.strip(' "\n').casefold() for cell in line.split(delimiter)]
            if {name.casefold() for name in needs} <= set(names):
                return _rows(path, lines, above, names, delimiter)
    raise Problem(f"{path}: expected a CSV file with the columns {', '.join(needs)}")


def _rows(path: Path, lines: io.StringIO, above: int, names: list[str], delimiter: str) -> list[Row]:
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), []
    try:
        for cells in reader:
            where, cells = (
                f"{path}: line {above + reader.line_num}",
                [visible(cell).strip() for cell in cells],
            )
            if any(cells[len(names) :]):
                raise Problem(f"{where} has more cells than columns; put text with a comma in double quotes")
            if any(cells) and [cell.casefold() for cell in cells] != names:
                rows.append((where, dict(zip(names, cells + [""] * len(names), strict=False))))
    except csv.Error:
        raise Problem(
            f"{path}: line {above + reader.line_num} has a quoted cell that is not closed"
        ) from None
    return rows
