"""What people have added to a session, as a fold over their remarks."""

from dataclasses import dataclass, field

from detectors.events import Remark
from detectors.events.remarks import (
    HELP,
    Acknowledged,
    Corrected,
    Cue,
    CueRead,
    Disagreed,
    HelpWanted,
    Missed,
    Note,
    Noticed,
    Paused,
    Reflection,
    Released,
    Starred,
    SuggestionRated,
    Verdict,
)


@dataclass
class Desk:
    # By alert.
    verdicts: dict[str, dict[str, Verdict]] = field(default_factory=dict)  # then by who; the latest is last
    acknowledged: dict[str, Acknowledged] = field(default_factory=dict)
    released: set[str] = field(default_factory=set)
    disagreements: dict[str, Disagreed] = field(default_factory=dict)
    rated: dict[str, dict[str, bool]] = field(default_factory=dict)  # then by proposer: was it helpful?
    # By turn.
    missed: dict[int, Missed] = field(default_factory=dict)
    noticed: dict[int, Noticed] = field(default_factory=dict)
    corrections: dict[int, list[Corrected]] = field(default_factory=dict)
    starred: set[int] = field(default_factory=set)

    notes: list[Note] = field(default_factory=list)
    reflections: list[Reflection] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    cues_read: dict[int, CueRead] = field(default_factory=dict)  # by the cue's `seq`
    help_wanted: bool = False
    paused: bool = False

    def verdict(self, alert: str) -> Verdict | None:
        """Where supervisors differ, the last word stands."""
        return next(reversed(self.verdicts.get(alert, {}).values()), None)

    def apply(self, remark: Remark) -> None:
        match remark:
            case Verdict():
                given = self.verdicts.setdefault(remark.alert, {})
                given.pop(remark.by, None)
                given[remark.by] = remark
            case Acknowledged() if remark.alert == HELP:
                self.help_wanted = False
            case Acknowledged():
                self.acknowledged[remark.alert] = remark
            case Released():
                self.released.add(remark.alert)
            case Disagreed():
                self.disagreements[remark.alert] = remark
            case SuggestionRated():
                self.rated.setdefault(remark.alert, {})[remark.proposer] = remark.helpful
            case Missed():
                self.missed[remark.turn] = remark
            case Noticed() if remark.label:
                self.noticed[remark.turn] = remark
            case Noticed():
                self.noticed.pop(remark.turn, None)
            case Corrected():
                self.corrections.setdefault(remark.turn, []).append(remark)
            case Starred():
                (self.starred.add if remark.starred else self.starred.discard)(remark.turn)
            case Note():
                self.notes.append(remark)
            case Reflection():
                self.reflections.append(remark)
            case Cue():
                self.cues.append(remark)
            case CueRead():
                self.cues_read.setdefault(remark.cue, remark)
            case HelpWanted():
                self.help_wanted = True
            case Paused():
                self.paused = remark.paused
