"""ELAN: a tier for each speaker, each kind of flag, and each kind of remark."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from pympi.Elan import Eaf, to_string

from detectors import wording
from detectors.history import History
from live.archive.export.margins import margins, standing
from live.archive.export.plain import one_line
from live.archive.export.spans import ESTIMATED, are_estimated, spans

Texts = dict[int, list[str]]  # by turn


def as_elan(history: History) -> str:
    document, times = Eaf(author="Rupturewatch"), spans(history.turns)
    document.remove_tier("default")
    if are_estimated(history.turns):
        document.add_property("note", ESTIMATED)
    for name, participant, texts in _tiers(history):
        document.add_tier(name, part=participant)
        turns = [turn for turn in sorted(texts) if turn < len(times)]
        for turn, following in zip_longest(turns, turns[1:]):
            start, end = times[turn]
            # Annotations on one tier may not overlap.
            end = end if following is None else min(end, times[following].start)
            document.add_annotation(name, start, end, one_line(" | ".join(texts[turn])))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(document)}'


def _tiers(history: History) -> Iterator[tuple[str, str | None, Texts]]:
    with_role = Counter[str]()
    for speaker, role in {turn.speaker: turn.role for turn in history.turns}.items():
        with_role[role] += 1
        name = role if with_role[role] == 1 else f"{role} {with_role[role]}"
        yield name, one_line(speaker), {t.turn: [t.text] for t in history.turns if t.speaker == speaker}
    flags: dict[str, Texts] = defaultdict(lambda: defaultdict(list))
    for flag in history.flags.values():
        flags[flag.kind][flag.turn].append(f"{wording.title(flag)}, {standing(history, flag.id)}: {flag.why}")
    yield from ((name, None, texts) for name, texts in (flags | margins(history)).items() if texts)
