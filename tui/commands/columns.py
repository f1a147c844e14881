"""The commands' lists: aligned under headings at a terminal, and separated by tabs for a program."""

import sys
from collections.abc import Iterable, Sequence

from tui.terminal import printable


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = [[printable(cell) for cell in row] for row in rows]
    if not (table and sys.stdout.isatty()):
        lines = ("\t".join(row) for row in table)
    else:
        table.insert(0, list(headings))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)) for row in table)
    for line in lines:
        print(line.rstrip())
