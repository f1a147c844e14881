"""WebVTT and SubRip captions."""

import html
import re

from .cues import Cue, Notices
from .records import TranscriptError
from .roles import stated_role

CUE_NUMBER = re.compile(r"^ *\d+ *$(?=\n.*-->)", re.M)
# Any other arrow was spoken or typed.
TIMES = re.compile(r"[\W\d]{0,40}(?:\d:\d[\d:.,]{0,20}\s*-->|-->\s*\d+:\d)")
BLOCK = re.compile(r"(?:^.*\S.*(?:\n|\Z))+", re.M)
VOICE = re.compile(r"(?i)<v(?:\.([^\s<>]*))?\s++([^<>\n]*)>")
# Only the formats' own tags, so that a spoken "<inaudible>" or "< 5" stays.
TAG = re.compile(r"(?i)</?(?:[biucv]|font|lang|ruby|rt)(?:[.\s][^<>\n]*)?>|<[\d:.]+>|\{\\an\d\}")


def read_captions(text: str, notices: Notices) -> list[Cue]:
    import webvtt

    text = re.sub(
        r"(?m)^.*-->.*", lambda m: m[0] if TIMES.match(m[0]) else m[0].replace("-->", "--&gt;"), text
    )
    # Without its numbers, and with full stops in its times, SubRip is WebVTT.
    text = re.sub(r"(?m)^.*-->", lambda m: m[0].replace(",", "."), CUE_NUMBER.sub("", text))
    text = re.sub(r"(-->\s*[\d:]+),", r"\1.", text)
    cues = []
    number, position = 1, 0
    # Block by block, since the library skips what it cannot read without saying where.
    for block in BLOCK.finditer(text):
        number += text.count("\n", position, block.start())
        position, where = block.start(), f"line {number}"
        if "-->" not in block[0] or block[0].startswith("NOTE"):
            if not block[0].lstrip().startswith(("WEBVTT", "STYLE", "REGION")):
                notices.add("Left out text that is in no caption", where)
            continue
        captions = webvtt.from_string(f"WEBVTT\n\n{block[0]}").captions
        if len(captions) != block[0].count("-->"):
            raise TranscriptError(
                f"{where}: a caption's times are unreadable; write them as 00:01:04.000 --> 00:01:06.000"
            )
        for caption in captions:
            start, end = (time.in_milliseconds() / 1000 for time in (caption.start_time, caption.end_time))
            parts = ["", "", *VOICE.split(caption.raw_text)]
            for classes, voice, said in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                role = stated_role(classes or "") or ""  # as in <v.client Sam>
                for line in html.unescape(TAG.sub("", said)).strip().splitlines():
                    cues.append(Cue(where, line, html.unescape(voice), start, end, role))
    return cues
