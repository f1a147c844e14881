"""What people wrote beside the turns, as columns or tiers."""

from collections import defaultdict
from collections.abc import Iterator

from detectors.history import History

MARGINS = {
    "missed": "what a supervisor marked here that the machine missed",
    "noticed": "what the trainee marked here",
    "starred": "yes if starred for supervision",
    "shared_notes": "supervisors' notes that are shared with the trainee",
    "private_notes": "supervisors' private notes; empty in a trainee's copy",
    "reflections": "what the trainee wrote",
    "disagreements": "why the trainee disagrees with a flag on this turn",
}


def margins(history: History) -> dict[str, dict[int, list[str]]]:
    """By the names in MARGINS, then by turn. What is about the whole session stands at the first turn."""
    found: dict[str, dict[int, list[str]]] = {name: defaultdict(list) for name in MARGINS}
    for name, turn, text in _entries(history):
        found[name][turn or 0].append(f"(whole session) {text}" if turn is None else text)
    return found


def _entries(history: History) -> Iterator[tuple[str, int | None, str]]:
    desk = history.desk
    yield from (("missed", turn, mark.label) for turn, mark in desk.missed.items())
    yield from (("noticed", turn, mark.label or "") for turn, mark in desk.noticed.items())
    yield from (("starred", turn, "yes") for turn in desk.starred)
    for note in desk.notes:
        yield "shared_notes" if note.shared else "private_notes", note.turn, f"{note.by}: {note.text}"
    yield from (("reflections", one.turn, one.text) for one in desk.reflections)
    for alert, disagreement in desk.disagreements.items():
        if flag := history.flags.get(alert):
            yield "disagreements", flag.turn, disagreement.text


def standing(history: History, alert: str) -> str:
    """The last verdict on a flag, in a word or three."""
    verdict = history.desk.verdict(alert)
    if verdict is None:
        return "machine guess"
    return (
        f"relabelled as {verdict.label}"
        if verdict.label and verdict.verdict == "relabelled"
        else verdict.verdict
    )
