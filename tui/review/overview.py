"""The session as a whole, and the trainee's marks beside the flags."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from textual.content import Content

from detectors.history import History
from detectors.labels import Label
from detectors.moments import Moment, name_of
from tui.review.cards import first_heard, remarks, section, speech, titled, when
from tui.review.expiry import EXPIRED, WHAT_IS_LEFT, has_expired
from tui.review.reviewer import Record, is_hidden
from tui.widgets import palette
from tui.widgets.text import faint, plain

NO_GRADE = (
    "These are moments to think about, not a grade. Every therapy has ruptures, and much is learned in "
    "mending them. A “machine guess” has not been checked by a supervisor, and may be wrong."
)
NO_MOMENTS = "There are no moments to show. Press w to read the transcript and star your own."
NO_ANSWER = (
    "Neither list is the right answer: trained raters disagree too. The differences are worth talking about."
)
NOTHING_TO_COMPARE = "Nothing was marked, and there are no flags to show."

Part = Callable[[], Iterable[Content]]


def overview(record: Record) -> list[Content]:
    history, desk, supervising = record.history, record.history.desk, record.reviewer.supervising
    if has_expired(history):
        return [plain(EXPIRED, "bold"), Content(), plain(WHAT_IS_LEFT)]
    whole = remarks(
        (note for note in desk.notes if note.turn is None),
        (one for one in desk.reflections if one.turn is None),
    )
    return [
        plain("The whole session", "bold"),
        faint(f"{len(history.turns)} turns · {record.listing.id}"),
        *(plain(notice, palette.CAUTION) for notice in history.notices.values()),
        Content(),
        plain(NO_GRADE),
        Content(),
        plain(
            "Press ↓ for the first moment, and Enter for what you can do." if record.moments else NO_MOMENTS
        ),
        *section("Hidden from the trainee", _hidden(record) if supervising else ()),
        *section("Notes", whole),
        *section("The trainee disagrees", _disagreements(history) if supervising else ()),
        *section("Corrected lines", _corrections(history) if supervising else ()),
    ]


def comparison(record: Record) -> list[Part]:
    """A long session has hundreds of parts, and only those in view need be made."""
    history = record.history
    concerns = [one for one in record.moments if one.source in ("flagged", "missed")]
    matched = {one.noticed.turn for one in concerns if one.noticed}

    def told(moment: Moment) -> Iterator[Content]:
        mark = moment.noticed and moment.noticed.label
        called = f" · the trainee marked {name_of(mark).lower()}" if mark else ""
        yield titled(moment) + faint(f" · {when(history, moment.turn)} · {moment.standing}{called}")
        yield from map(speech, moment.said[:1])

    def own(turn: int, label: Label) -> Iterator[Content]:
        yield plain(name_of(label), "bold") + faint(f" · {when(history, turn)}")
        yield from map(speech, history.turns[turn : turn + 1])

    marks = sorted((turn, mark.label) for turn, mark in history.desk.noticed.items() if mark.label)
    groups: dict[str, list[Part]] = {
        "Marked by the trainee, and flagged": [partial(told, one) for one in concerns if one.noticed],
        "Only marked by the trainee": [partial(own, *mark) for mark in marks if mark[0] not in matched],
        "Only flagged": [partial(told, one) for one in concerns if not one.noticed],
    }
    parts: list[Part] = [lambda: [plain(NO_ANSWER)]]
    for heading, listed in groups.items():
        if listed:
            parts += [partial(section, heading, [*listed[0]()]), *listed[1:]]
    return parts if parts[1:] else [*parts, lambda: [Content(), plain(NOTHING_TO_COMPARE)]]


def _hidden(record: Record) -> Iterator[Content]:
    for moment in record.moments:
        if moment.flag and is_hidden(record.history, moment.flag):
            yield titled(moment) + faint(f" · {when(record.history, moment.turn)} · {moment.standing}")


def _disagreements(history: History) -> Iterator[Content]:
    for alert, disagreed in history.desk.disagreements.items():
        place = when(history, history.flags[alert].turn) if alert in history.flags else "a flag that has gone"
        yield faint(f"{place}: ") + plain(disagreed.text or "no reason given")


def _corrections(history: History) -> Iterator[Content]:
    for turn in sorted(history.desk.corrections):
        yield faint(f"{when(history, turn)} ") + speech(history.turns[turn])
        yield from first_heard(history, turn)
