"""The names that spreadsheets and JSON exports give to a turn's parts."""

import re
from collections.abc import Sequence

from .cues import Cue
from .times import SPAN, seconds

# Best name first, in lower case and without separators.
NAMES = {
    "text": "text utterance utterancetext content message transcript transcription speech dialogue said "
    "sentence statement body value words verbatim whatwassaid",
    "speaker": "speaker speakername speakerlabel speakerid interlocutor who name participant person sender "
    "author from",
    "role": "role speakerrole",
    "start": "start starttime begin begintime onset timestamp time timecode createdat",
    "end": "end endtime stop stoptime",
}
LONGEST_HEADING = 200  # characters; a line of speech is tried as a heading too, and may be very long
UNIT = re.compile(r"\(.*\)|\[.*\]|[ _-](?:ms|s|secs?|seconds|mins?|minutes)$")
NUMBER = re.compile(r"[\d.,eE+]+")
MILLISECONDS = re.compile(r"(?i:[\W_](?:ms|milliseconds)\W*)$|Ms$")
MINUTES = re.compile(r"(?i)(?:[ _-]|[(\[])(?:mins?|minutes)[)\]]?\s*$")


def find_fields(headings: Sequence[str]) -> dict[str, int]:
    """Which heading holds each part."""
    short = (heading if len(heading) <= LONGEST_HEADING else "" for heading in headings)
    plain = [re.sub(r"[\W_]", "", UNIT.sub("", re.sub("Ms$", "", h).strip().lower())) for h in short]
    found = {part: [plain.index(n) for n in names.split() if n in plain] for part, names in NAMES.items()}
    return {part: indexes[0] for part, indexes in found.items() if indexes}


def make_cue(where: str, headings: Sequence[str], values: Sequence[object], fields: dict[str, int]) -> Cue:
    def text(part: str) -> str:
        value = values[fields[part]] if part in fields and fields[part] < len(values) else None
        return "" if value is None else str(value).strip()

    def time(part: str) -> float | None:
        if not text("end") and (span := SPAN.fullmatch(text("start"))):
            return seconds(span[part], where)
        value = seconds(text(part), where)
        if not value or not NUMBER.fullmatch(text(part)):
            return value
        heading = headings[fields[part]]
        return (
            value / 1000 if MILLISECONDS.search(heading) else value * 60 if MINUTES.search(heading) else value
        )

    return Cue(where, text("text"), text("speaker") or text("role"), time("start"), time("end"), text("role"))
