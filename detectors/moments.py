"""A finished session as the moments worth going back to, for the review and the report.

It shows whatever the history holds, so a trainee's must come through `access.for_trainee`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from detectors import features, labels, policy, wording
from detectors.events import Flag, ScoredTurn
from detectors.events.remarks import Note, Noticed, Reflection
from detectors.history import History
from detectors.labels import Label, Role

# `marked` is any other turn that somebody starred, noticed or wrote about.
Source = Literal["flagged", "missed", "good", "marked"]
Turns = tuple[ScoredTurn, ...]

MACHINE_GUESS = "machine guess"
LEAD_UP_TURNS = 2  # one exchange
NEAR_TURNS = 1  # people mark the misstep or the reply to it, and mean the same moment
UNDERSTANDING = 1.0  # empathy: at least a warm restatement, on the labels' scale
MOST_REFLECTIONS = 3  # set by judgement: enough to learn from, and few enough to read


@dataclass(frozen=True)
class Moment:
    id: str  # a flag's own, if it has one
    source: Source
    turn: int
    title: str  # a few words
    plainly: str  # what that means here; empty if there is nothing to explain
    standing: str  # whose word it is: "machine guess", "confirmed by Ana"
    lead_up: Turns
    said: Turns  # the turn itself, then the episode's later signs
    response: Turns  # what the trainee did; empty where `said` is the trainee's own turn
    ending: Turns  # what the client said then
    outcome: str = ""  # how it ended, where the detectors followed it
    label: Label | None = None  # the supervisor's, where they gave one
    flag: Flag | None = None
    starred: bool = False
    noticed: Noticed | None = None  # the trainee's own mark, on it or beside it
    notes: tuple[Note, ...] = ()
    reflections: tuple[Reflection, ...] = ()

    @property
    def turns(self) -> list[ScoredTurn]:
        """Every turn that it shows, in the order spoken."""
        shown = {turn.turn: turn for turn in (*self.lead_up, *self.said, *self.response, *self.ending)}
        return [shown[number] for number in sorted(shown)]

    @property
    def reply(self) -> ScoredTurn | None:
        """The trainee's turn, which they may try again."""
        return next((turn for turn in (*self.said, *self.response) if turn.role == "therapist"), None)


def moments(history: History) -> list[Moment]:
    """In the order spoken. Remarks on the session as a whole are in `history.desk`, with no turn."""
    desk, spoken = history.desk, range(len(history.turns))
    concerns = [*_flagged(history), *(_missed(history, turn) for turn in desk.missed if turn in spoken)]
    for mark in desk.noticed.values():
        nearest = min((_distance(one, mark.turn) for one in concerns), default=0)
        concerns = [
            replace(one, noticed=mark) if _distance(one, mark.turn) == nearest <= NEAR_TURNS else one
            for one in concerns
        ]
    found = [*concerns, *_repairs(history)]
    found += [*_reflections(history, found)]
    written = {one.turn for one in desk.notes} | {one.turn for one in desk.reflections}
    unmatched = desk.noticed.keys() - {one.noticed.turn for one in concerns if one.noticed}
    loose = (written | desk.starred | unmatched) - {one.turn for one in found}
    found += [at_turn(history, turn) for turn in spoken if turn in loose]
    return sorted((_with_remarks(history, one) for one in found), key=lambda one: one.turn)


def at_turn(history: History, turn: int) -> Moment:
    """Any turn as a moment."""
    mark = history.desk.noticed.get(turn)
    if mark and mark.label:
        words = name_of(mark.label), _meaning(mark.label), "the trainee's own mark"
    else:
        words = "Starred" if turn in history.desk.starred else "A moment to go back to", "", ""
    return _with_remarks(history, _moment(history, "marked", turn, *words))


def name_of(label: Label) -> str:
    """A marker goes by the kind of rupture that it shows."""
    kind = next((kind for kind, markers in labels.MARKERS.items() if label in markers), label)
    return kind.replace("_", " ").capitalize()


def _meaning(label: Label) -> str:
    meaning = wording.LABELS[label].rpartition(": ")[2]
    return f"{meaning[0].upper()}{meaning[1:]}."


def _moment(history: History, source: Source, turn: int, title: str, plainly: str, standing: str) -> Moment:
    said = tuple(history.turns[turn : turn + 1])
    response = () if said and said[0].role == "therapist" else _next(history, "therapist", turn)
    lead_up = tuple(history.turns[max(turn - LEAD_UP_TURNS, 0) : turn])
    ending = _next(history, "client", response[0].turn if response else turn)
    return Moment(f"{source}-{turn}", source, turn, title, plainly, standing, lead_up, said, response, ending)


def _flagged(history: History) -> Iterator[Moment]:
    for flag in history.flags.values():
        verdict = history.desk.verdict(flag.id)
        if flag.status == "escalated" and not verdict and flag.id not in history.desk.disagreements:
            continue  # the alert that it grew into tells its story
        label: Label = next((one for one in wording.LABELS if one == flag.marker), flag.kind)
        title, plainly = name_of(label), flag.why
        if verdict and verdict.label:
            label, title, plainly = verdict.label, name_of(verdict.label), _meaning(verdict.label)
        elif not verdict or verdict.verdict == "dismissed":
            faint = flag.kind == "rupture" and flag.level == "note"
            title = f"{'Faint' if faint else 'Possible'} {title.lower()}"
        standing = f"{verdict.verdict} by {verdict.by}" if verdict else MACHINE_GUESS
        moment = _moment(history, "flagged", flag.turn, title, plainly, standing)
        yield _followed(history, replace(moment, id=flag.id, label=label, flag=flag), flag)


def _followed(history: History, moment: Moment, flag: Flag) -> Moment:
    """Widened to the whole episode."""
    earlier = [one.turn for one in flag.evidence if one.turn < flag.turn] + [
        one.turn for one in moment.lead_up
    ]
    later = [one.turn for one in flag.evidence if one.turn > flag.turn and one.turn in flag.signs]
    moment = replace(
        moment,
        lead_up=_numbered(history, earlier),
        said=_numbered(history, [flag.turn, *later]),
        outcome=wording.outcome(flag),
    )
    if flag.kind != "rupture":
        return moment
    response = _numbered(history, [one.turn for one in (*moment.response, *_repair(history, flag))])
    last = max((one.turn for one in (*moment.said, *response)), default=flag.turn)
    return replace(moment, response=response, ending=_mend(history, flag) or _next(history, "client", last))


def _missed(history: History, turn: int) -> Moment:
    mark = history.desk.missed[turn]
    words = name_of(mark.label), _meaning(mark.label), f"marked by {mark.by}"
    return replace(_moment(history, "missed", turn, *words), label=mark.label)


def is_rupture(history: History, flag: Flag) -> bool:
    """Whether it is a rupture episode that no supervisor has called something else."""
    verdict = history.desk.verdict(flag.id)
    still = ("rupture", *(marker for markers in labels.MARKERS.values() for marker in markers))
    stands = not verdict or verdict.verdict == "confirmed" or verdict.label in still
    return flag.kind == "rupture" and flag.status != "escalated" and stands


def _repairs(history: History) -> Iterator[Moment]:
    for flag in history.flags.values():
        if flag.status == "mended" and is_rupture(history, flag):
            for turn in _repair(history, flag):
                moves = ", ".join(wording.REPAIRS.get(move, move) for move in flag.repairs)
                plainly = f"The therapist {moves}, and the client came back to the work."
                moment = _moment(history, "good", turn.turn, "A repair that worked", plainly, MACHINE_GUESS)
                ending = _mend(history, flag) or moment.ending
                yield replace(moment, id=f"repair-{flag.id}", ending=ending, outcome="mended")


def _reflections(history: History, others: list[Moment]) -> Iterator[Moment]:
    told = {turn.turn for one in others for turn in one.said}
    sound = [
        turn
        for turn in history.turns
        if turn.scores.get("behaviour") == "reflection"
        and turn.scores["empathy"] >= UNDERSTANDING
        and told.isdisjoint((turn.turn, turn.turn + 1))
        and _went_well(history, turn)
    ]
    for turn in sorted(sound, key=lambda turn: -turn.scores["empathy"])[:MOST_REFLECTIONS]:
        plainly = "The therapist said back what the client meant, and the client stayed with it."
        yield _moment(history, "good", turn.turn, "An accurate reflection", plainly, MACHINE_GUESS)


def needed_signals(turn: ScoredTurn) -> dict[str, float]:
    """All that is read here. One chance stands for every misstep, so it does not tell which flags are held back."""
    missteps = (*features.TRIGGERS, "collude", "passed_over_risk", "misstep")
    needed = {name: chance for name, chance in turn.signals.items() if name.startswith(("repair_", "mend"))}
    return needed | {"misstep": max(turn.signals.get(name, 0.0) for name in missteps)}


def _went_well(history: History, turn: ScoredTurn) -> bool:
    """It goes by the signals, as a turn whose flag is held back must not be praised."""
    answer = [one.scores for one in _next(history, "client", turn.turn) if one.scores]
    stayed = bool(answer) and max(answer[0][kind] for kind in labels.MARKERS) < policy.RUPTURE_GOES_ON
    return stayed and needed_signals(turn)["misstep"] < policy.TRIGGER


def _repair(history: History, flag: Flag) -> Turns:
    return _first(
        turn
        for turn in _episode(history, flag)
        if any(turn.signals.get(f"repair_{move}", 0) >= policy.REPAIR for move in flag.repairs)
    )


def _mend(history: History, flag: Flag) -> Turns:
    def mends(turn: ScoredTurn) -> bool:
        # A flag is last updated straight after the turn that ended its episode.
        following = history.turns[turn.turn + 1 : turn.turn + 2]
        ended_it = turn.seq < flag.seq and all(flag.seq < one.seq for one in following)
        return turn.role == "client" and (ended_it or turn.signals.get("mend", 0) >= policy.MEND)

    last = max((flag.turn, *flag.signs))
    return _first(
        t for t in _episode(history, flag) if flag.status == "mended" and t.turn > last and mends(t)
    )


def _episode(history: History, flag: Flag) -> list[ScoredTurn]:
    return history.turns[flag.turn + 1 : max((flag.turn, *flag.signs)) + policy.RUPTURE_FOLLOW_TURNS + 2]


def _with_remarks(history: History, moment: Moment) -> Moment:
    desk = history.desk
    return replace(
        moment,
        starred=moment.turn in desk.starred,
        noticed=moment.noticed or desk.noticed.get(moment.turn),
        notes=tuple(note for note in desk.notes if note.turn == moment.turn),
        reflections=tuple(one for one in desk.reflections if one.turn == moment.turn),
    )


def _distance(moment: Moment, turn: int) -> int:
    return min(abs(turn - own) for own in (moment.turn, *(moment.flag.signs if moment.flag else ())))


def _next(history: History, role: Role, after: int) -> Turns:
    return _first(turn for turn in islice(history.turns, after + 1, None) if turn.role == role)


def _first(turns: Iterable[ScoredTurn]) -> Turns:
    return tuple(islice(turns, 1))


def _numbered(history: History, numbers: Iterable[int]) -> Turns:
    return tuple(history.turns[number] for number in sorted(set(numbers)) if number < len(history.turns))
