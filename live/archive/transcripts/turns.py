"""From cues to turns: one name for each speaker, a role for each name, and runs merged."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from itertools import groupby, pairwise

from detectors.labels import Role

from .cues import Cue, Notices, visible
from .records import Line, TranscriptError
from .roles import flagged_roles, likely_role, settle_roles, stated_role
from .times import WALL_CLOCK_FROM, count_from_first_turn

LONGEST_NAME = 60  # characters; anything longer is speech in the wrong place, which no message may quote
OVERRIDE = "--therapist NAME or --client NAME overrides this"
ASIDE = re.compile(r"(?<=\S) ?[(\[][^()\[\]]*[^\W\d][^()\[\]]*[)\]]$")
MISTYPED = 0.8  # difflib's ratio; two letters swapped in "client" give 0.83
NUMBERED = re.compile(r"(\D+?)[ ._-]*\d+")


def join_turns(cues: list[Cue], notices: Notices, therapist: str | None, client: str | None) -> list[Line]:
    cues = count_from_first_turn(_spoken(_respelled(_one_name_each(cues, notices), notices), notices))
    stated: dict[str, Role | None] = {}
    for cue in cues:
        stated[cue.speaker] = stated.get(cue.speaker) or stated_role(cue.role) or stated_role(cue.speaker)
    therapist, client = (name and ASIDE.sub("", _tidy(name)) for name in (therapist, client))
    roles = settle_roles(stated, flagged_roles(list(stated), therapist, client))

    for cue in cues:
        if roles[cue.speaker] == "other":
            notices.add(f"Read {cue.speaker!r} as neither therapist nor client; {OVERRIDE}", cue.where)
    for (earlier, _), (later, where) in pairwise((c.start, c.where) for c in cues if c.start is not None):
        if later < earlier:
            notices.add("Kept the file's order where its times run backwards", where)
    # As when Excel takes 14:05 for hours and minutes, or a recogniser counts milliseconds.
    if late := next((cue for cue in cues if (cue.start or 0) > WALL_CLOCK_FROM), None):
        notices.add("Its times pass three hours, so check that they are seconds or h:mm:ss", late.where)

    lines = []
    for speaker, group in groupby(cues, lambda cue: cue.speaker):
        run = list(group)
        start = next((cue.start for cue in run if cue.start is not None), None)
        end = run[-1].end
        if end is not None and end < (start or 0):
            notices.add("Left out an end time that comes before its start", run[-1].where)
            end = None
        lines.append(Line(speaker, roles[speaker], " ".join(cue.text for cue in run), start, end))
    return lines


def _tidy(text: str) -> str:
    return " ".join(visible(text).split())


def _one_name_each(cues: list[Cue], notices: Notices) -> list[Cue]:
    """Makes "CLIENT", "Client (crying)" and the "Client 7" of numbered turns one speaker."""
    labels = [_tidy(cue.speaker).removesuffix(":") for cue in cues]
    uses = Counter(label.casefold() for label in labels)
    numbered = {n: m[1] for n in uses if (m := NUMBERED.fullmatch(n)) and likely_role(m[1])}
    # A couple's C1 and C2 speak again and again; a turn's number is used once, slips aside.
    counts_turns = sum(uses[name] for name in numbered) < 1.5 * len(numbered)
    spellings: dict[str, str] = {}
    named = []
    for cue, label in zip(cues, labels, strict=True):
        if len(label) > LONGEST_NAME:
            raise TranscriptError(f"{cue.where}: the speaker's name is too long; check that it holds a name")
        name = ASIDE.sub("", label)
        if name != label and (stated_role(name) or not stated_role(label)):  # or else it gave the role
            notices.add("Left out a note in brackets after a speaker's name", cue.where)
        if counts_turns and (match := NUMBERED.fullmatch(name)) and likely_role(match[1]):
            name = match[1]
        role = cue.role or (label if stated_role(name) is None else name)
        speaker = spellings.setdefault(name.casefold().replace(".", ""), name)
        named.append(replace(cue, speaker=speaker, text=_tidy(cue.text), role=role))
    return named


def _respelled(cues: list[Cue], notices: Notices) -> list[Cue]:
    """A rare "Cleint" is the client. As a third speaker's, the words would not be checked for risk."""
    uses = Counter(cue.speaker for cue in cues)
    roles = {name.casefold(): name for name in uses if name.isalpha() and stated_role(name)}
    meant = {
        name: roles[close]
        for name in uses
        if name.isalpha() and not likely_role(name)
        for close in get_close_matches(name.casefold(), roles, 1, MISTYPED)
        if uses[name] < uses[roles[close]]
    }
    for cue in cues:
        if cue.speaker in meant:
            notices.add(f"Read {cue.speaker!r} as {meant[cue.speaker]!r}", cue.where)
    return [replace(cue, speaker=meant.get(cue.speaker, cue.speaker)) for cue in cues]


def _spoken(cues: list[Cue], notices: Notices) -> list[Cue]:
    """The cues with words in them, each with a speaker: one that names nobody continues the last."""
    if not any(cue.speaker for cue in cues):
        raise TranscriptError(
            "no speakers found; start each turn with 'Therapist:' or 'Client:', or with a name "
            "that --therapist NAME or --client NAME gives"
        )
    turns: list[list[Cue]] = []
    for cue in cues:
        if cue.speaker:
            turns.append([cue])
        elif turns:
            turns[-1].append(cue)
        elif cue.text:
            notices.add("Left out a title or other text before the first speaker", cue.where)
    spoken = []
    for label, *rest in turns:
        said = [replace(c, speaker=label.speaker, role=label.role) for c in (label, *rest) if c.text]
        if not said:
            notices.add("Left out a turn with no words", label.where)
        elif not label.text and label.start is not None:
            end = label.end if said[-1].end is None else said[-1].end
            said = [replace(cue, start=label.start, end=end) for cue in said]
        spoken += said
    if not spoken:
        raise TranscriptError("there are speakers but no words; export the transcript again with its text")
    return spoken
