"""Where a page's lines and a conversation's turns part ways: numbered, wrapped and run-on lines."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from live.limits import MOST_SPEAKERS

from .cues import Cue, Notices
from .roles import USUAL_LABELS

LINE_NUMBER = re.compile(r"\s*(\d{1,5})[.)]?(?:\s+|$)")
MOST = 0.7  # the share of a file's lines or turns that makes something its habit


def unnumbered(cues: list[Cue]) -> list[Cue]:
    """Without the numbers that count a page's lines, which would fall in the middle of a sentence."""
    numbers = {i: match for i, cue in enumerate(cues) if (match := LINE_NUMBER.match(cue.text))}
    steps = [(i, j) for i, j in pairwise(numbers) if int(numbers[j][1]) == int(numbers[i][1]) + 1]
    counted = {index for step in steps for index in step}
    if len(counted) <= MOST * sum(bool(cue.text.strip()) for cue in cues):
        return cues
    return [replace(c, text=c.text[numbers[i].end() :]) if i in counted else c for i, c in enumerate(cues)]


def wrapped(cues: list[Cue], labels: dict[int, Cue]) -> set[int]:
    """The lines that begin in the middle of a sentence. None, where the typist does not end sentences."""
    above = {i + 1: labels.get(i, cue).text.rstrip() for i, cue in enumerate(cues)}
    unended = {i for i, text in above.items() if text[-1:].isalpha() or text.endswith(",")}
    ends = [*sorted(labels)[1:], len(cues)]
    return unended if sum(end not in unended for end in ends) > MOST * len(ends) else set()


def split_run_ons(cues: list[Cue], notices: Notices) -> list[Cue]:
    """Begins a turn at a label that follows the end of a sentence, as in "T: Well? C: No."."""
    uses = Counter(cue.speaker for cue in cues if cue.speaker)
    names = [re.escape(name) for name, count in uses.most_common(MOST_SPEAKERS) if count > 1]
    label = re.compile(rf"(?<=[.?!\u2026])(?<!\bDr\.) ({'|'.join([USUAL_LABELS, *names])}): (?=\S)")
    split, begun = [], False
    for cue in cues:
        begun = begun or bool(cue.speaker)
        first, *rest = label.split(cue.text) if begun else [cue.text]
        split.append(replace(cue, text=first))
        for speaker, text in zip(rest[::2], rest[1::2], strict=True):
            notices.add("Began a new turn at a label in the middle of a line", cue.where)
            split.append(Cue(cue.where, text, speaker, end=cue.end))
    return split
