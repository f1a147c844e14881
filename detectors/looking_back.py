"""Across sessions: a trainee's own habits, and how the machine's alerts and suggestions were received."""

from collections import Counter
from dataclasses import dataclass, field

from detectors import labels
from detectors.history import History
from detectors.moments import is_rupture


@dataclass(frozen=True)
class Habits:
    """Counts of one session. None of them is better high or low."""

    types: Counter[str]  # the therapist's turns, by `labels.TYPES`
    reflections: int
    questions: int
    talk: float | None  # the therapist's share of the words; None if nobody spoke
    ruptures: int
    repairs_tried: int  # episodes, as are the mended
    mended: int

    def share(self, type: str) -> float | None:
        return self.types[type] / self.types.total() if self.types else None

    @property
    def reflecting(self) -> float | None:
        """Reflections as a share of reflections and questions: the ratio, without its infinity."""
        both = self.reflections + self.questions
        return self.reflections / both if both else None


def habits(history: History) -> Habits:
    own = [turn.scores for turn in history.turns if turn.role == "therapist" and turn.scores]
    behaviours = Counter(scores["behaviour"] for scores in own)
    words: Counter[labels.Role] = Counter()
    for turn in history.turns:
        words[turn.role] += len(turn.text.split())
    both = words["therapist"] + words["client"]
    episodes = [flag for flag in history.flags.values() if is_rupture(history, flag)]
    return Habits(
        Counter(scores["type"] for scores in own),
        behaviours["reflection"],
        behaviours["question"],
        words["therapist"] / both if both else None,
        len(episodes),
        sum(bool(flag.repairs) for flag in episodes),
        sum(flag.status == "mended" for flag in episodes),
    )


@dataclass
class Reception:
    verdicts: dict[str, Counter[str]] = field(default_factory=dict)  # by kind: each verdict, and "unreviewed"
    helpful: dict[str, Counter[bool]] = field(default_factory=dict)  # by type of suggestion

    def add(self, history: History) -> None:
        """A rupture that only marked the timeline is counted apart, as a "faint rupture"."""
        for flag in history.flags.values():
            verdict = history.desk.verdict(flag.id)
            if verdict or flag.status != "escalated":
                kind = "faint rupture" if (flag.kind, flag.level) == ("rupture", "note") else flag.kind
                self.verdicts.setdefault(kind, Counter())[verdict.verdict if verdict else "unreviewed"] += 1
        for rated in history.desk.rated.values():
            for type, helpful in rated.items():
                self.helpful.setdefault(type, Counter())[helpful] += 1
