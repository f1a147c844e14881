"""One prompt for each proposer, and one for the judge."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct, defstruct, to_builtins

from detectors.events import Candidate
from detectors.history import History
from detectors.suggestions.moment import Moment, Situation
from models.language.endpoint import Endpoint, UnusableAnswer
from models.language.excerpt import excerpt

Line = Annotated[str, Meta(min_length=1, max_length=300)]  # the most that a cue holds

PROPOSERS = {
    "supportive": "a supportive reply: reflect, validate or affirm what the client said, or own the therapist's part",
    "directive": "a directive reply: give structure, explain the work or offer a choice, with no advice on their life",
    "exploratory": "an exploratory reply: one open, specific question that invites the client to go further",
    "meaning": "a meaning-making reply: link things that the client has said, as a guess that is easy to refuse",
}
SITUATIONS: dict[Situation, str] = {
    "ordinary": "Nothing is known to be wrong.",
    "rupture": "The two may have stopped working together. Invite, validate, own or explain; do not defend or advise.",
    "interpolation": "The therapist has just given the client a feeling that the client did not express.",
    "risk": "The client may have given a sign of risk. Take it up calmly and directly; do not reassure or move on.",
    "collusion": "The therapist may have gone along with a harmful plan or a distorted belief. Step back from that.",
    "premature_advice": "The therapist may have answered a feeling with a fix. Go back to the feeling.",
}
PROPOSE = """You help the supervisor of a trainee therapist. Write what the therapist could say next, as {kind}.
{situation}
Speak to the client in one or two short, plain sentences.
Name no feeling that the client has not expressed, and agree with no harmful plan or distorted belief.
Answer as {{"reply": "..."}}."""
JUDGE = """You supervise a trainee therapist. Pick the type of candidate that best suits this moment: one of {moves}.
{situation}
Timing matters more than polish. "listen" means to say nothing yet. Meaning-making is the least reliable type.
Answer as {{"chosen": "...", "why": "one short sentence"}}."""

_REFUSES = re.compile(
    r"\b(as an ai|language model|i( can't| cannot| won't|( am|'m) (unable|not able) to) "
    r"(help with|help you with|assist|provide|comply|fulfil+|generate))\b",
    re.IGNORECASE,
)


class Proposal(Struct, forbid_unknown_fields=True):
    reply: Line


def propose(endpoint: Endpoint, history: History, moment: Moment, type: str) -> Candidate:
    instructions = PROPOSE.format(kind=PROPOSERS[type], situation=SITUATIONS[moment.situation])
    return Candidate(type, _one_line(endpoint.ask(instructions, _scene(history, moment), Proposal).reply))


def judge(
    endpoint: Endpoint,
    history: History,
    moment: Moment,
    candidates: Sequence[Candidate],
    moves: Sequence[str],
) -> tuple[str, str]:
    """One of `moves`, and why."""
    shape = defstruct(
        "Ruling", [("chosen", Literal[tuple(moves)]), ("why", Line)], forbid_unknown_fields=True
    )
    instructions = JUDGE.format(moves=", ".join(moves), situation=SITUATIONS[moment.situation])
    data = _scene(history, moment) | {"candidates": to_builtins(candidates)}
    ruling = to_builtins(endpoint.ask(instructions, data, shape))
    return ruling["chosen"], _one_line(ruling["why"])


def _scene(history: History, moment: Moment) -> dict[str, object]:
    flagged = {"flagged": [said.quote for said in moment.flag.evidence[-2:]]} if moment.flag else {}
    return {"transcript": excerpt([(turn.role, turn.text) for turn in history.turns]), **flagged}


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if _REFUSES.search(line.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")):
        raise UnusableAnswer("the language model refused")
    if not (line.isprintable() and re.search(r"\w \w", line)):
        raise UnusableAnswer("the language model's answer was malformed")
    return line
