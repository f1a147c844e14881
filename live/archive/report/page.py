"""Gathers what the page shows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from detectors.events import Event, Monitoring, ScoredTurn, SessionEnded, Turn
from detectors.history import History
from detectors.moments import Moment, moments
from detectors.scores import lacks_emotions
from detectors.wording import clock
from live.archive.export.plain import harmless
from live.archive.report import axis, plots, timeline
from live.archive.templates import templates_of


def as_page(events: Sequence[Event], for_trainee: bool) -> str:
    """Shows all that `events` hold, so a trainee's must come through `access.for_trainee`."""
    history = History.of(events)
    scale, found = axis.Axis(history.turns), moments(history)
    pins = timeline.pins(found, len(history.turns), scale)
    pins_at = defaultdict(list)
    for pin in pins:
        pins_at[pin.moment.turn].append(pin)
    templates = templates_of("live.archive.report")
    templates.finalize = lambda value: harmless(value) if type(value) is str else value
    templates.filters["tone"] = _tone
    templates.globals |= {"clock": clock, "around_evidence": _around_evidence}
    templates.globals |= {"axis": scale, "left": axis.LEFT, "right": axis.RIGHT, "height": plots.HEIGHT}
    return templates.get_template("page.html").render(
        history=history,
        desk=history.desk,
        for_trainee=for_trainee,
        facts={name: fact for name, fact in _facts(history, scale).items() if fact},
        cut_short=any(isinstance(event, SessionEnded) and not event.complete for event in events),
        unheard=_unheard(events),
        moments=found,
        pins=pins,
        pins_at=pins_at,
        lanes=timeline.lanes(history.turns, scale),
        emotions_off=any(map(lacks_emotions, history.turns)),
        plots=list(plots.plots(history.turns, scale)),
    )


def _facts(history: History, scale: axis.Axis) -> dict[str, str]:
    started, whose = history.started, history.particulars
    assert started  # every log begins with it
    return {
        "Date": _local(started.started_at),
        "Room": started.room,
        "Trainee": whose.trainee,
        "Client's code": whose.client,
        "Supervisor": whose.supervisor,
        "Length": clock(scale.seconds),
        "Turns": f"{len(history.turns):,}",
    }


def _local(stamp: str) -> str:
    try:
        return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:  # an imported log may hold anything
        return stamp


def _unheard(events: Sequence[Event]) -> dict[int, list[str]]:
    """Why the room was not monitored, by the turn that came next."""
    found: dict[int, list[str]] = defaultdict(list)
    turn = 0
    for event in events:
        if isinstance(event, Turn):
            turn = event.turn + 1
        elif isinstance(event, Monitoring) and event.why and event.why not in found[turn]:
            found[turn].append(event.why)
    return dict(found)


def _tone(moment: Moment) -> str:
    if moment.source in ("good", "marked"):
        return moment.source
    if moment.standing.startswith("dismissed"):
        return "marked"
    return "risk" if moment.label == "risk" else "concern"


def _around_evidence(moment: Moment, turn: ScoredTurn) -> tuple[str, str, str]:
    """The words before the flag's quote, the quote, and the words after."""
    evidence = moment.flag.evidence if moment.flag and turn in moment.said else ()
    quote = next((one.quote for one in evidence if one.turn == turn.turn), "")
    return turn.text.partition(quote) if quote else (turn.text, "", "")
