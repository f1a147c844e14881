"""ELAN annotation files, with a tier for each speaker."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from .cues import Cue, Notices
from .records import TranscriptError
from .roles import stated_role


class Tier(NamedTuple):
    name: str
    participant: str
    dependent: bool  # on another tier, as a translation or a code is
    annotations: list[tuple[int | None, int | None, str]]  # times in milliseconds


def read_elan(path: Path, data: bytes, notices: Notices) -> list[Cue]:
    tiers = [tier for tier in _tiers(path, data) if tier.annotations]
    named = any(tier.participant for tier in tiers)
    by_speaker = defaultdict(list)
    for tier in tiers:
        if not tier.dependent and (tier.participant or not named):
            by_speaker[tier.participant or tier.name].append(tier)
    # Beside their words, a person may have tiers of gestures or gaze.
    spoken = {speaker: max(own, key=_words) for speaker, own in by_speaker.items()}
    for tier in tiers:
        if tier not in spoken.values():
            notices.add("Left out a tier that is not a speaker's words", tier.name)
    cues = []
    for speaker, tier in spoken.items():
        where = f"tier {tier.name}"
        for start, end, text in tier.annotations:
            if start is None or end is None:
                raise TranscriptError(f"{where}: an annotation has no time; align it in ELAN")
            cues.append(Cue(where, text, speaker, start / 1000, end / 1000, stated_role(tier.name) or ""))
    return sorted(cues, key=lambda cue: cue.start or 0)


def _words(tier: Tier) -> int:
    return sum(len(annotation[2].split()) for annotation in tier.annotations)


def _refuse_doctype(*_: object) -> None:
    raise TranscriptError("it has a DOCTYPE, whose entities could unpack without end; save it again in ELAN")


def _tiers(path: Path, data: bytes) -> list[Tier]:
    from pympi import Eaf

    try:
        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.Parse(data, True)
        document = Eaf(str(path.absolute()), suppress_version_warning=True)
        facts = {name: document.get_parameters_for_tier(name) for name in document.get_tier_names()}
        return [
            Tier(
                name,
                own.get("PARTICIPANT", ""),
                "PARENT_REF" in own,
                document.get_annotation_data_for_tier(name),
            )
            for name, own in facts.items()
        ]
    except TranscriptError:
        raise
    except Exception:  # the library raises that very class
        raise TranscriptError("not a readable ELAN file; open it in ELAN and save it again") from None
