"""What was said or typed, made fit for any format."""

import re

from live.archive.transcripts.cues import visible

# XML forbids some of these, and the rest would reorder the text around them.
_UNSAFE = re.compile("[\x80-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def harmless(text: str) -> str:
    return _UNSAFE.sub("", visible(text))


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())
