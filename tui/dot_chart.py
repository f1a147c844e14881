"""A few series over numbered sessions, drawn in plain text."""

from collections.abc import Iterator, Mapping, Sequence

ROWS, WIDEST_STEP, MARGIN = 7, 6, 9
BOTH = "◉"  # where two series meet


def dot_chart(
    series: Mapping[str, Sequence[float | None]], bottom: float, top: float, decimals: int, width: int
) -> Iterator[str]:
    """`series` are keyed by their marks. Sessions that do not fit go on in a further chart."""
    count, room = max(map(len, series.values())), max(width - MARGIN - 3, WIDEST_STEP)
    step = min(max(room // count, 1), WIDEST_STEP)
    for first in range(0, count, room // step):
        shown = range(first, min(first + room // step, count))
        grid = [[" "] * len(shown) for _ in range(ROWS)]
        for mark, values in series.items():
            for at in shown:
                if (value := values[at]) is not None:
                    row = grid[round(min(max((top - value) / (top - bottom), 0), 1) * (ROWS - 1))]
                    row[at - first] = mark if row[at - first] == " " else BOTH
        for number, row in enumerate(grid):
            level = top + (bottom - top) * number / (ROWS - 1)
            yield f"{level:>{MARGIN - 2}.{decimals}f} ┤{''.join(mark.rjust(step) for mark in row)}".rstrip()
        yield "└".rjust(MARGIN) + "─" * (step * len(shown) + 1)
        every = -(-(len(str(count)) + 1) // step)
        numbers = (str(at + 1).rjust(step * every) for at in shown[every - 1 :: every])
        yield "session".ljust(MARGIN) + "".join(numbers)
