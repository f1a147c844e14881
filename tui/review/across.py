"""Across sessions: one trainee's trends, and how the machine's alerts and suggestions were received."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from detectors.history import History
from detectors.looking_back import Habits, Reception, habits
from detectors.problems import Problem
from detectors.trends import Point
from live.protocol import Listing
from tui.review.page import AGAIN, Page
from tui.review.reviewer import Reviewer
from tui.terminal import date_and_time
from tui.widgets import palette
from tui.widgets.lines import Group
from tui.widgets.plot import Lane, Plot
from tui.widgets.text import faint, plain

KINDS = {"supportive": "support", "directive": "direct", "exploratory": "explore", "meaning": "meaning"}
TITLES = {"kinds": "Kinds of intervention", "listening": "Listening and repairing"}
BAR = 12  # columns
REFLECTS = " “reflects” is reflections as a share of reflections and questions."
NO_TARGET = "The machine's counts. None is a target: different clients call for different things."


class Across(Page):
    BINDINGS: ClassVar[list[BindingType]] = [AGAIN]

    def __init__(self, reviewer: Reviewer, listings: Sequence[Listing]) -> None:
        super().__init__(reviewer)
        self.listings = listings

    def on_mount(self) -> None:
        self.tell("Reading the sessions…")
        self.call_after_refresh(self.action_read)

    @work(exclusive=True)
    async def action_read(self) -> None:
        try:
            await self.draw()
        except Problem as problem:
            self.tell_failure(problem)

    async def draw(self) -> None:
        raise NotImplementedError


class Trends(Across):
    """`listings` are one trainee's, the oldest first."""

    def body(self) -> ComposeResult:
        plots = Group(*(Plot(title, id) for id, title in TITLES.items()), id="plots")
        plots.display = False
        yield plots
        yield from super().body()

    async def draw(self) -> None:
        self.head("Trends", self.listings[0].particulars.trainee or "sessions with no trainee named")
        found = await self.digest(self.listings, lambda log: habits(self.reviewer.seen(log)))

        def lane(name: str, value: Callable[[Habits], float | None], counts: bool = False) -> Lane:
            points = [Point(n, own) for n, (_, one) in enumerate(found) if (own := value(one)) is not None]
            high = max([1, *(point.value for point in points)])
            return Lane(name, points, 0, high, palette.ROLES["therapist"], "{:.0f}" if counts else "{:.0%}")

        def kind(type: str) -> Lane:
            return lane(KINDS[type], lambda one: one.share(type))

        listening = [
            lane("reflects", lambda one: one.reflecting),
            lane("talks", lambda one: one.talk),
            lane("repairs", lambda one: one.repairs_tried, counts=True),
        ]
        for id, lanes in {"kinds": list(map(kind, KINDS)), "listening": listening}.items():
            plot = self.query_one(f"#{id}", Plot)
            plot.show(lanes, len(found))
            plot.caption(TITLES[id], "oldest → newest")
        self.query_one("#plots").display = len(found) > 1
        more = REFLECTS if len(found) > 1 else " Lines appear once there are two sessions."
        self.sheet.show([*_table(found[::-1]), Content(), faint(NO_TARGET + more)])


def _table(found: list[tuple[Listing, Habits]]) -> Iterator[Content]:
    def row(day: str, kinds: Sequence[str], ratio: str, talk: str, repairs: str) -> str:
        return f"{day:10}{''.join(f'{one:>8}' for one in kinds)} {ratio:>11} {talk:>7} {repairs:>13}"

    def percent(share: float | None) -> str:
        return "" if share is None else f"{share:.0%}"

    yield plain(row("", [""] * len(KINDS), "reflections", "share", "repairs tried"), "bold")
    yield plain(row("session", [*KINDS.values()], ": questions", "of talk", "/ mended"), "bold")
    for listing, one in found:
        shares = [percent(one.share(type)) for type in KINDS]
        ratio, repairs = f"{one.reflections} : {one.questions}", f"{one.repairs_tried} / {one.mended}"
        yield plain(row(date_and_time(listing.started)[:10], shares, ratio, percent(one.talk), repairs))


class Rates(Across):
    async def draw(self) -> None:
        self.head("Verdicts on the machine", f"{len(self.listings)} session{'s' * (len(self.listings) != 1)}")
        found = Reception()
        await self.digest(self.listings, lambda log: found.add(History.of(log)))
        self.sheet.show([*_rates(found)])


def _rates(found: Reception) -> Iterator[Content]:
    yield plain(f"{'Alerts':18}{'confirmed':{BAR + 15}}relabelled dismissed unchecked", "bold")
    for kind, own in sorted(found.verdicts.items()):
        rest = f"{own['relabelled']:>10}{own['dismissed']:>10}{own['unreviewed']:>10}"
        yield _share(kind, own["confirmed"], own.total() - own["unreviewed"]) + plain(rest)
    if not found.verdicts:
        yield faint("These sessions raised no alerts.")
    yield Content()
    yield plain(f"{'Suggestions':18}helpful", "bold")
    yield from (_share(type, own[True], own.total()) for type, own in sorted(found.helpful.items()))
    if not found.helpful:
        yield faint("None has been rated. Rate them beside an alert in `rupturewatch watch`.")
    yield Content()
    yield faint("A share is of those that a supervisor looked at, so a small count says little.")


def _share(name: str, some: int, of: int) -> Content:
    filled = round(BAR * some / of) if of else 0
    figure = f" {some / of:4.0%} {some}/{of}" if of else " no verdicts"
    bar = plain("█" * filled, palette.ROLES["therapist"]) + plain("·" * (BAR - filled), palette.FAINT)
    return plain(f"{name.replace('_', ' '):18}") + bar + plain(f"{figure:15}")
