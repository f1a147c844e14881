"""Times as transcripts write them, in seconds."""

import math
import re
from dataclasses import replace
from datetime import UTC, datetime

from .cues import Cue
from .records import TranscriptError

DAY = 86_400
# No session's first words come three hours into its recording, so such a time is a time of day or a date.
WALL_CLOCK_FROM = 3 * 3600
EPOCH_MILLISECONDS_FROM = 1e11  # 1973 in milliseconds, the year 5138 in seconds

CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d{1,3}(?::\d{1,2}){1,2}(?:[.,]\d{1,9})?(?: ?(?i:[ap]\.?m\b\.?))?"
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]?\d(?:\.\d+)?) ?(?:([ap])\.?m\.?)?", re.I)
_UNIT = re.compile(r" ?(?:s|secs?|seconds?)$", re.I)


def seconds(value: object, where: str) -> float | None:
    """Reads a number, a clock time or an ISO date and time. A blank is None."""
    text = "" if value is None else str(value).strip().strip("[]()")
    if text.upper() in ("", "NA", "N/A"):  # as R and spreadsheets write a blank
        return None
    try:
        time = _parse(text)
    except (ValueError, OverflowError):
        time = math.nan
    if not 0 <= time < math.inf:
        raise TranscriptError(f"{where}: a time is negative or unreadable; write seconds (62.5) or h:mm:ss")
    return time / 1000 if time >= EPOCH_MILLISECONDS_FROM else time


def _parse(text: str) -> float:
    if re.match(r"\d{4}-\d\d-\d\d[T ]", text):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    text = text.replace(",", ".")
    if not (clock := _CLOCK.fullmatch(text)):
        return float(_UNIT.sub("", text))
    hours, minutes, rest, half = clock.groups()
    if not half:
        return int(hours or 0) * 3600 + int(minutes) * 60 + float(rest)
    if not hours:
        hours, minutes, rest = minutes, rest, "0"
    hour = int(hours) % 12 + (12 if half.lower() == "p" else 0)
    # The extra day marks even 12:05 am as a time of day.
    return DAY + hour * 3600 + float(minutes) * 60 + float(rest)


def count_from_first_turn(cues: list[Cue]) -> list[Cue]:
    """Turns wall-clock times into elapsed ones, and leaves a recording's own times alone."""
    times = [time for cue in cues for time in (cue.start, cue.end) if time is not None]
    if not times or times[0] < WALL_CLOCK_FROM:
        return cues

    def past_midnight(time: float) -> float:
        return time + DAY if DAY / 2 < times[0] - time < DAY else time

    origin = min(map(past_midnight, times))

    def elapsed(time: float | None) -> float | None:
        return None if time is None else round(past_midnight(time) - origin, 3)

    return [replace(cue, start=elapsed(cue.start), end=elapsed(cue.end)) for cue in cues]
