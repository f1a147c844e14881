"""Finds the speakers' labels in plain lines, without mistaking "she said:" for one."""

import re
from collections import Counter
from dataclasses import replace

from .cues import Cue, Notices, visible
from .lines import MOST, split_run_ons, unnumbered, wrapped
from .roles import USUAL_LABELS, likely_role, stated_role
from .times import CLOCK, seconds

TIME = rf"(?P<bracket>[\[(])?(?P<start>{CLOCK})(?: ?(?:-+>?|\u2013) ?(?P<end>{CLOCK}))?(?(bracket)[\])])"
NAME = r"(?P<name>\w[^:\t\[\]()!?]{0,48}?(?: ?[(\[][^\d()\[\]][^()\[\]]{0,30}[)\]])?)"
THEN_TIME = rf"(?:[\s,|-]{{0,40}}(?<![\d:]){TIME})?"
# A file keeps to one layout. Where two fit equally well, the earlier wins.
LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"{NAME}{THEN_TIME}\s?[:\uff1a](?!//|(?<=\d:)\d)\s*(?P<text>.*)",  # Sam (0:07): words
        rf"\[?{NAME}\]?[\s,|-]{{1,40}}{TIME}(?P<text>)",  # Sam 0:07, with the words below
        rf"\[{NAME}\]{THEN_TIME}:?\s*(?P<text>.*)",  # [Sam] words
        rf"{NAME}{THEN_TIME}(?:\t| [-\u2013\u2014]+ |\u2014)\s*(?P<text>.*)",  # Sam - words
        # Therapist; words, with the colon mistyped or left out. "Client Feedback Form" is a title.
        rf"(?P<name>{USUAL_LABELS})[;.]? (?![^:]{{0,30}}:)(?=.*(?: [a-z]|[.?!]))(?P<text>[A-Z].*)",
        rf"{NAME}(?<![.,])(?P<text>)",  # Sam, with the words below
    )
]
LEADING = re.compile(rf"(?:\d{{1,4}}[.)]?\s+(?=\S)|[-*>#\u2022]+\s*)?(?:{TIME}(?:[\s|:\u2013-]+|$|(?<=\])))?")
STAMP = re.compile(rf"(?=[\[(]|{CLOCK}$){TIME}\s*")
# Around a label. After one, the marks are the speaker's own, as in "*sighs*".
EMPHASIS = re.compile(r"^(?![^*_]{0,30}?[^\W\d][^*_]{0,30}?:\s)([^*]{0,30}?)(\*{1,2}|\b__)([^*]{1,80}?)\2")
ZOOM_CHAT = re.compile(r"From (.{1,48}?) to .{1,48}?(?=:)")
NAME_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al"}
FIELD = re.compile(
    r"(?i)(?:(?:client|patient|therapist|session|meeting|start|end) )?"
    r"(?:date|time|title|name|id|number|session|tape|location|room|duration|length|participants|attendees"
    r"|speakers|present|subject|topic|notes?|summary|keywords|transcript|transcriber|(?:\w+ed) (?:by|on|at))"
    r"[ #\d]*"
)
SIGN_OFF = re.compile(
    r"(?i).{1,60} (?:started|stopped) transcription|transcribed by .{1,60}"
    r"|\W*end of (?:the )?(?:transcript|session|recording|tape)\W*|page \d+(?: of \d+)?"
    r"|(?:meeting|transcription) ended after [\d:]+\W*|this editable transcript was computer generated.*"
)
# "Honestly: I can't" goes on with a turn. As a third speaker's, it would not be checked for risk.
OPENER = re.compile(
    r"(?i)actually|also|and|anyway|basically|but|first(?:ly)?|honestly|like|listen|look|second(?:ly)?"
    r"|seriously|so|then|truthfully|well"
)
# So does "My Mum: she never calls". Only another person's "Her Mother", coming back, may be somebody in the room.
OWN = "my|our|your|i|we|me and"
OWN_PHRASE = re.compile(rf"(?i)(?:{OWN}) [^\W\d].*")
PHRASE = re.compile(rf"(?i)(?:{OWN}|his|her|their|the|this|that|one|another|he|she|they) [^\W\d].*")
RULE = re.compile(r"[-=_*]{3,}")
FULL_NAME = r"(?:Dr\.? )?[A-Z][a-z'-]+(?: [A-Z][a-z'-]+| [A-Z]\.){1,2}|Dr\.? [A-Z][a-z'-]+"
# What a heading gives after "Client:": a name with any degree, a code, initials, or a letter's meaning.
NAMEPLATE = re.compile(
    rf"(?:{FULL_NAME})(?:, [A-Z][a-z]{{0,2}}[A-Z.][\w.]*)?|[A-Z]{{1,4}}-?\d+|(?:[A-Z]\.){{2,3}}|{USUAL_LABELS}"
)
FEW_TIMES = 3  # a file with fewer does not stamp its lines


def find_speakers(cues: list[Cue], notices: Notices, flagged: set[str]) -> list[Cue]:
    """Moves each label, and any time beside it, out of its line's text."""
    cues = unnumbered([cue for cue in cues if not RULE.fullmatch(cue.text.strip())])
    written = [index for index, cue in enumerate(cues) if cue.text.strip()]
    below_a_blank = {new for new, old in enumerate(written) if old and not cues[old - 1].text.strip()}
    cues = [cues[index] for index in written]
    openings = [_opening(cue) for cue in cues]
    readings = [_labelled(layout, openings, flagged) for layout in LAYOUTS]
    if not _fit(readings[-1])[0]:  # a short line that never comes again is speech, not a bare name
        readings.pop()
    best = max(readings, key=_fit)
    uses = Counter(_key(cue.speaker) for cue in best.values())
    # "- Sleep: ..." or an indented "Honestly: ..." is part of a turn, if the real labels are not set off so.
    set_off = {i for i in best if uses[_key(best[i].speaker)] == 1 and not cues[i].text[0].isalpha()}
    if any(cues[i].text[0].isalpha() and uses[_key(cue.speaker)] > 1 for i, cue in best.items()):
        best = {i: cue for i, cue in best.items() if i not in set_off or likely_role(cue.speaker)}
    for reading in readings:  # a typist's odd "Client - " among the "Client:" lines
        best = {i: c for i, c in reading.items() if _key(c.speaker) in uses and stated_role(c.speaker)} | best
    going_on = _going_on(cues, openings, best, wrapped(cues, best) - below_a_blank, flagged)
    headings = _headings(openings, best, uses)

    found: list[Cue] = []
    begun, stamp = False, None
    for index, (cue, opening) in enumerate(zip(cues, openings, strict=True)):
        label = best.get(index)
        field, colon, _ = opening.text.partition(":")
        if begun and index in going_on:
            notices.add("Read a line that only looks labelled as part of the turn above", cue.where)
            found.append(cue)
        elif label is None and (_is_field(opening) or SIGN_OFF.fullmatch(opening.text)):
            notices.add("Left out a heading or note that is not speech", cue.where)
        elif index in headings:
            found.append(cue)
        elif label:
            if stamp and label.start is None:
                label = replace(label, start=stamp.start, end=stamp.end)
            found.append(label)
            begun, stamp = True, None
        elif not opening.text and opening.start != cue.start:
            stamp = opening  # a time on a line of its own belongs to what follows
        elif stamp and begun:
            found.append(replace(cue, start=stamp.start, end=stamp.end))
            stamp = None
        else:
            if begun and colon and field.istitle() and PHRASE.fullmatch(field):
                notices.add("Read a line that only looks labelled as part of the turn above", cue.where)
            found.append(_unstamped(cue))
    return split_run_ons(found, notices)


def _is_field(opening: Cue) -> bool:
    field, colon, _ = opening.text.partition(":")
    return bool(colon and field[:1].isupper() and FIELD.fullmatch(field))


def _going_on(
    cues: list[Cue], openings: list[Cue], labels: dict[int, Cue], mid_sentence: set[int], flagged: set[str]
) -> set[int]:
    """The lines that look like a label, a heading or a time stamp, but go on with the turn above."""
    uses = Counter(_key(label.speaker) for label in labels.values())
    strays = {
        index
        for index, label in labels.items()
        if uses[name := _key(label.speaker)] == 1
        and not (likely_role(label.speaker) or name in flagged or label.start is not None)
    }
    found = {index for index, opening in enumerate(openings) if index not in labels and _is_field(opening)}
    if sum(cue.start is not None for cue in (*openings, *labels.values())) < FEW_TIMES:
        found |= {index for index, cue in enumerate(cues) if re.fullmatch(CLOCK, cue.text.strip())}
    found = (found | strays) & mid_sentence
    if sum(label.text[:1].isupper() for label in labels.values()) > MOST * len(labels):
        found |= {index for index in strays if labels[index].text[:1].islower()}  # "Plan: take them all."
    return found


def _headings(openings: list[Cue], labels: dict[int, Cue], uses: Counter[str]) -> set[int]:
    """The labelled lines above the first turn."""
    found: set[int] = set()
    named: set[str] = set()
    for index, label in sorted(labels.items()):
        # "Therapist: Dana" could be a greeting, but not among other headings.
        below = labels.get(index + 1)
        among = index - 1 in found or any(map(_is_field, openings[index + 1 : index + 2]))
        among = among or bool(below and NAMEPLATE.fullmatch(below.text))
        new = _key(label.speaker) not in named
        first_name = stated_role(label.speaker) and label.text.isalpha() and label.text.istitle()
        if not (_introduces(label, uses) or (first_name and new and among)):
            break
        found.add(index)
        named.add(_key(label.speaker))
    return found


def _opening(cue: Cue) -> Cue:
    """The line without what may come before a label: a bullet, a line number, a time, bold marks."""
    text = re.sub(r"[^\S\t]+", " ", visible(cue.text).strip())
    text = EMPHASIS.sub(r"\1\3", text)
    leading = LEADING.match(text)
    assert leading is not None  # every part is optional
    text = text[leading.end() :]
    if leading["start"] and (chat := ZOOM_CHAT.match(text)):
        text = chat[1] + text[chat.end() :]
    return _timed(replace(cue, text=text), leading)


def _timed(cue: Cue, match: re.Match[str]) -> Cue:
    start, end = match.groupdict().get("start"), match.groupdict().get("end")
    if start is None or cue.start is not None:
        return cue
    return replace(cue, start=seconds(start, cue.where), end=seconds(end, cue.where))


def _unstamped(cue: Cue) -> Cue:
    stamp = STAMP.match(cue.text) if cue.start is None else None
    return _timed(replace(cue, text=cue.text[stamp.end() :]), stamp) if stamp else cue


def _labelled(layout: re.Pattern[str], cues: list[Cue], flagged: set[str]) -> dict[int, Cue]:
    """The lines that begin a turn in this layout, by their index."""
    matches = {i: match for i, cue in enumerate(cues) if (match := layout.fullmatch(cue.text))}
    names = [name for m in matches.values() if not FIELD.fullmatch(name := m["name"].strip())]
    times = Counter(map(_key, names))
    speakers = {_key(name) for name in names if _key(name) in flagged or _is_name(name, times[_key(name)])}
    if len(speakers) < 2:  # all in lower case, perhaps; a name comes back, and a phrase seldom does
        uses = Counter(_key(name) for name in names if len(name.split()) <= 2)
        speakers |= {name for name, count in uses.items() if count > 1}
    labels = {
        i: _timed(replace(cues[i], speaker=match["name"].strip(), text=match["text"]), match)
        for i, match in matches.items()
        if _key(match["name"]) in speakers
    }
    # With no words below it, "Client: 10:30" is an answer and not a time stamp.
    alone = {i for i in labels if i + 1 in labels or i + 1 == len(cues)}
    return {
        i: cue if i in alone and re.fullmatch(CLOCK, cue.text) else _unstamped(cue)
        for i, cue in labels.items()
    }


def _key(name: str) -> str:
    return re.split(r"[(\[]", name)[0].strip().casefold()


def _is_name(label: str, times: int) -> bool:
    words = re.split(r"[(\[]", label)[0].split()
    if len(words) <= 2 and all(likely_role(word) or word.isdigit() for word in words):
        return True
    if re.fullmatch(r"(?i)(?:speaker|spk|participant)[ _-]?\w{1,2}", label):
        return True
    if OPENER.fullmatch(label) or OWN_PHRASE.fullmatch(label):
        return False
    if PHRASE.fullmatch(label) and times == 1 and not stated_role(label):
        return False
    return len(words) <= 5 and all(
        not word[0].islower() or word in NAME_PARTICLES or word == "iPhone" for word in words
    )


def _fit(labels: dict[int, Cue]) -> tuple[int, bool]:
    """How many turns a layout finds whose speaker has a role or speaks again; then whether it finds any."""
    uses = Counter(_key(cue.speaker) for cue in labels.values())
    return sum(count for name, count in uses.items() if count > 1 or likely_role(name)), bool(labels)


def _introduces(label: Cue, uses: Counter[str]) -> bool:
    """Whether a labelled line above the first turn is a heading, such as "Client: Sam Ortiz"."""
    if likely_role(label.speaker) and NAMEPLATE.fullmatch(label.text):
        return True
    others_converse = sum(count > 1 for count in uses.values()) >= 2 or (
        not likely_role(label.speaker) and {"therapist", "client"} <= set(map(likely_role, uses))
    )
    return others_converse and uses[_key(label.speaker)] == 1 and not label.text.endswith(tuple(".?!"))
