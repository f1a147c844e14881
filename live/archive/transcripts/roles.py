"""Who is the therapist and who the client, as far as labels and flags can say."""

import re
import unicodedata

from detectors.labels import Role

from .cues import listed
from .records import TranscriptError

SPEAKERS_NAMED = 8  # in an error; more means that the wrong column or pattern was read
ROLE_WORDS: dict[Role, str] = {
    "therapist": "therapist|psychotherapist|counsell?or|clinician|psychologist|psychiatrist|practitioner"
    "|trainee|doctor|physician|social worker|interviewer|coach|helper|supporter|assistant|chatbot",
    "client": "client|patient|interviewee|coachee|helpee|seeker|user",
    "other": "supervisor|observer|interpreter",
}
# These count only as a whole label, since they also occur inside names.
SHORT_WORDS: dict[Role, str] = {
    "therapist": "th|ther|co|couns|dr|doc|bot|ai|gpt|model",
    "client": "cl|clt|pt|human",
    "other": "other",
}
# C may be a counsellor, P a psychologist, and any of them somebody's initial.
LETTERS: dict[str, Role] = {"t": "therapist", "d": "therapist", "c": "client", "p": "client"}
USUAL_LABELS = "Therapist|Counsell?or|Client|Patient|THERAPIST|COUNSELL?OR|CLIENT|PATIENT"
OPPOSITE: dict[Role | None, Role] = {"therapist": "client", "client": "therapist"}


def stated_role(label: str) -> Role | None:
    """The role that a label spells out: "Counselor", "Pt.", "Dana (therapist)"."""
    words = " ".join(re.findall(r"[^\W\d_]+(?:['\u2019]s)?", unicodedata.normalize("NFKC", label).casefold()))
    found = [
        role
        for role, long in ROLE_WORDS.items()
        if re.search(f"(?:^| )(?:{long})(?: |$)", words) or re.fullmatch(SHORT_WORDS[role], words)
    ]
    return found[0] if len(found) == 1 else None


def likely_role(label: str) -> Role | None:
    """As `stated_role`, and also from a single letter, numbered or not."""
    return stated_role(label) or LETTERS.get(label.casefold().rstrip("0123456789. "))


def flagged_roles(speakers: list[str], therapist: str | None, client: str | None) -> dict[str, Role]:
    flags: dict[Role, str | None] = {"therapist": therapist, "client": client}
    roles: dict[str, Role] = {}
    for role, name in flags.items():
        if name is None:
            continue
        speaker = _called(name, speakers)
        if speaker is None:
            raise TranscriptError(f"--{role} {name!r} is not a speaker here; use one of {_named(speakers)}")
        if speaker in roles:
            raise TranscriptError(f"--therapist and --client both name {speaker!r}; name two speakers")
        roles[speaker] = role
    return roles


def _called(name: str, speakers: list[str]) -> str | None:
    """By their whole name, or by a part of it that nobody else has."""
    whole = [speaker for speaker in speakers if speaker.casefold().split() == name.casefold().split()]
    parts = [speaker for speaker in speakers if set(_parts(name)) <= set(_parts(speaker))]
    return whole[0] if whole else parts[0] if len(parts) == 1 and _parts(name) else None


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def overridden(
    roles: dict[str, Role | None], therapist: str | None, client: str | None
) -> dict[str, Role | None]:
    """Roles that a file gives outright, unless a flag says otherwise."""
    flagged = flagged_roles(list(roles), therapist, client)
    return settle_roles(roles, flagged) if flagged else roles


def settle_roles(stated: dict[str, Role | None], flagged: dict[str, Role]) -> dict[str, Role | None]:
    """Gives every speaker a role, or None to two who can be told apart only by what they say."""
    roles = {name: None if role in flagged.values() else role for name, role in stated.items()} | flagged
    roles |= _guesses(roles, flagged)
    unknown = [name for name, role in roles.items() if role is None]
    missing = [role for role in OPPOSITE.values() if role not in roles.values()]
    if not missing:
        return roles | dict.fromkeys(unknown, "other")
    if len(unknown) == len(missing) == 1:
        return roles | {unknown[0]: missing[0]}
    if len(unknown) in (0, len(missing)):
        return roles
    flags = [f"--{role} NAME" for role in sorted(missing, reverse=True)]
    if len(unknown) == 1:
        raise TranscriptError(
            f"only {_named(unknown)} speaks; label the other speaker's turns, or give {' or '.join(flags)}"
        )
    raise TranscriptError(f"cannot tell the roles of {_named(unknown)}; give {' and '.join(flags)}")


def _guesses(roles: dict[str, Role | None], flagged: dict[str, Role]) -> dict[str, Role]:
    """Roles from letters and from "Dr", where nothing else in the file speaks against them."""
    unknown = [name for name, role in roles.items() if role is None]
    guesses = {name: role for name in unknown if (role := likely_role(name)) and role not in flagged.values()}
    if len(set(guesses.values())) < 2 and any(len(n) == 1 and n not in guesses for n in unknown):
        guesses = {}  # "D:" beside "S:" is a pair of initials
    doctors = [name for name in unknown if re.match(r"(?i)dr[. ]", name)]
    if len(doctors) == 1 and "therapist" not in (*roles.values(), *guesses.values()):
        guesses[doctors[0]] = "therapist"
    one_role_for_both = len(roles) == 2 and len(set((roles | guesses).values())) == 1
    return {} if one_role_for_both else guesses


def _named(speakers: list[str]) -> str:
    return listed([repr(speaker) for speaker in speakers], SPEAKERS_NAMED)
