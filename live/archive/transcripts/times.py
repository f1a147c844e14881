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

# Only elapsed time is wanted, so it does not matter which number is the month.
LOCAL_DATE = r"(?:\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|\d{4}/\d\d?/\d\d?),? "
CLOCK = (
    rf"(?:(?:\d{{4}}-\d\d-\d\d[T ]|{LOCAL_DATE})?"
    r"\d{1,3}(?::\d\d:\d\d[:;]\d\d|(?::\d{1,2}){1,2})(?:[.,]\d{1,9})?(?: ?(?i:[ap]\.?m\b\.?))?"
    r"|(?<=[\[(])\d\d?\.\d\d\.\d\d"  # outside brackets it may be a date
    r"|\d{1,5}\.\d{1,3}s(?= -+>)|(?<=> )\d{1,5}\.\d{1,3}s)"  # with no arrow, "(2.5s)" is a pause
)
SPAN = re.compile(r"[\[(]?(?P<start>[\d:.,]{4,16}) ?(?:-+>?|\u2013) ?(?P<end>\d+:[\d:.,]{2,16})[\])]?")
_DOTTED = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d)\.(\d\d)$")  # as Nordic spreadsheets write it
_FRAMES = re.compile(r"(?<=\d:\d\d:\d\d)[:;]\d\d$")  # of a video editor's timecode
_WORDED = re.compile(r"(?i)(?:(\d+) ?h ?)?(\d+) ?m(?:in)?(?: ?(\d+(?:\.\d+)?) ?s(?:ec)?)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]?\d(?:\.\d+)?) ?(?:([ap])\.?m\.?)?", re.I)
_UNIT = re.compile(r" ?(?:s|secs?|seconds?)$", re.I)


def seconds(value: object, where: str) -> float | None:
    """Reads a number, a clock time, or a date and time. A blank is None."""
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
    time, dated = re.subn(f"^{LOCAL_DATE}", "", " ".join(text.split()))
    text = _FRAMES.sub("", _DOTTED.sub(r"\1:\2:\3", time)).replace(",", ".")
    if worded := _WORDED.fullmatch(text):
        return int(worded[1] or 0) * 3600 + int(worded[2]) * 60 + float(worded[3] or 0)
    if not (clock := _CLOCK.fullmatch(text)):
        return math.nan if dated else float(_UNIT.sub("", text))
    hours, minutes, rest, half = clock.groups()
    if not half and not dated:
        return int(hours or 0) * 3600 + int(minutes) * 60 + float(rest)
    if not hours:
        hours, minutes, rest = minutes, rest, "0"
    hour = int(hours) % 12 + (12 if half.lower() == "p" else 0) if half else int(hours)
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
