"""The step from a closed turn to its events. Every decision is made from `History`, the fold of past ones."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec

from detectors import (
    alliance,
    coordination,
    features,
    interpolation,
    labels,
    rescoring,
    ruptures,
    safety,
    scores,
    trends,
)
from detectors.events import (
    Alert,
    Event,
    Notice,
    RolesAssigned,
    Speech,
    Summary,
    SummaryRevised,
    Turn,
)
from detectors.history import History
from detectors.labels import Role
from detectors.ledger import Ledger
from detectors.needs import Reading, TextModels
from detectors.policy import Policy
from detectors.relationship import Relationship
from detectors.timing import timing_of

REREAD_WORDS = 600  # after a restart; older talk no longer reaches the scorer's memory in any way that shows
NOT_ENGLISH = Notice(
    code="not_english", message="This talk does not seem to be English, so those turns are not scored."
)


class Detectors:
    def __init__(self, models: TextModels, limits: Policy, history: History) -> None:
        if history.started and labels.EMOTIONS_OFF.items() <= history.started.models.items():
            models = replace(models, emotions=False)  # even if the site has since switched them on
        self._models, self._limits, self.history = models, limits, history
        self._ledger = Ledger(models.space)
        self._relationship = Relationship(models)
        self._context: Any = None
        self._last_read: tuple[Role, str, Reading] | None = None
        first, words = len(history.turns), 0
        while first and words < REREAD_WORDS:
            first -= 1
            words += len(history.turns[first].text.split()) + 2
        for turn in history.turns[first:]:
            if turn.scores:
                self._context = models.scorer.read(turn.role, turn.text, self._context).context

    def utterance(self, said: Speech) -> list[Event]:
        """Risk does not wait for the turn to close, nor for the roles to settle; a third voice may be the client's."""
        if self.history.roles and said.role == "therapist":
            return []
        reading = self._read("client", said.text) if self._in_english(said.text) else None
        chance = 0.0
        if reading:
            seen = features.client_features(self.history, said.text, reading)
            chance = self._models.calibration["risk"].chance(seen)
        return self._record(safety.risk_signs(self.history, said, reading, chance))

    def turn(self, said: Speech) -> list[Event]:
        events = self._record(self._step(said))
        self._ledger.catch_up(self.history.turns)
        return events + self._record(
            alliance.running(self.history.turns, said.turn, self._models.calibration)
        )

    def trial(self, role: Role, text: str) -> list[Event]:
        """The events that this would cause as the next turn, its `Turn` first. Nothing is recorded."""
        speaker = next((name for name, own in self.history.roles.items() if own == role), role)
        return list(copy.copy(self)._step(Speech(len(self.history.turns), speaker, role, None, None, text)))

    def before(self, turn: int) -> "Detectors":
        """Detectors of their own, as these stood before that turn."""
        return Detectors(self._models, self._limits, self.history.before(turn))

    def assign(self, roles: dict[str, Role]) -> list[Event]:
        """Settles who is who, and scores the session so far again in that light."""
        again = Detectors(self._models, self._limits, History(roles=roles))
        for turn in self.history.turns:
            again.turn(msgspec.structs.replace(turn, role=roles.get(turn.speaker, "other")))
        if self.history.summary:
            again._record(ruptures.leave_open(again.history))
        self._ledger, self._context, self._last_read = again._ledger, again._context, None
        changes = rescoring.whole_session(self.history, again.history)
        return self._record([RolesAssigned(roles=roles), *changes]) + self._ratings_revised(0)

    def correct(self, turn: int, text: str) -> list[Event]:
        """Scores one line again with other words."""
        said = msgspec.structs.replace(self.history.turns[turn], text=text)
        scored, *caused = self.before(turn)._step(said)
        assert isinstance(scored, Turn)
        raised = [event for event in caused if isinstance(event, Alert)]
        self._ledger = Ledger(self._models.space)
        return self._record(rescoring.one_line(self.history, scored, [*raised])) + self._ratings_revised(turn)

    def finish(self) -> list[Event]:
        return self._record([*ruptures.leave_open(self.history), Summary(**self._summed())])

    def _ratings_revised(self, since: int) -> list[Event]:
        history, calibration = self.history, self._models.calibration
        due = (
            new
            for at in range(since, len(history.turns))
            for new in alliance.running(history.turns, at, calibration)
        )
        changed = [new for new in due if new.ratings != history.ratings.get(new.turn)]
        return self._record([*changed, *([SummaryRevised(**self._summed())] if history.summary else [])])

    def _summed(self) -> dict[str, Any]:
        turns = self.history.turns
        return {
            "ratings": alliance.ratings(turns, self._models.calibration),
            "coordination": coordination.session_coordination(
                coordination.spoken(turns), self._models.space.distance
            ),
            "gaps": trends.gaps(turns),
        }

    def _record(self, events: Iterable[Event]) -> list[Event]:
        # Decide everything first: each detector must see the history as it was before this turn.
        decided = list(events)
        for event in decided:
            self.history.apply(event)
        return decided

    def _read(self, role: Role, text: str) -> Reading:
        # Most turns are a single utterance, which was just read for risk.
        if self._last_read is None or self._last_read[:2] != (role, text):
            self._last_read = role, text, self._models.scorer.read(role, text, self._context)
        return self._last_read[2]

    def _in_english(self, text: str) -> bool:
        english = self._models.space.is_english(text)
        if english is None:  # too short to tell, so it is in the language of the turn before
            return all(turn.scores or turn.role == "other" for turn in self.history.turns[-1:])
        return english

    def _step(self, said: Speech) -> Iterator[Event]:
        history, spoken = self.history, {name: getattr(said, name) for name in Speech.__struct_fields__}
        spoken |= {"session": "", "seq": 0, "timing": timing_of(history, said)}
        english = self._in_english(said.text)
        if said.role == "other" or not english:
            yield Turn(**spoken, scores={}, signals={})
            if not english and NOT_ENGLISH.code not in history.notices:
                yield NOT_ENGLISH
            if said.role == "client":
                yield from safety.risk_signs(history, said, None, 0.0)
            return
        reading = self._read(said.role, said.text)
        self._context, self._last_read = reading.context, None
        shared = self._relationship.read(history, said.role, said.text)
        yield from (self._client if said.role == "client" else self._therapist)(spoken, reading, shared)

    def _client(self, spoken: dict[str, Any], reading: Reading, shared: scores.Scored) -> Iterator[Event]:
        history = self.history
        seen = features.client_features(history, spoken["text"], reading)
        public, signals = scores.client_scores(reading, seen, self._models.calibration, self._models.emotions)
        turn = Turn(**spoken, scores=public | shared[0], signals=signals | shared[1])
        yield turn
        yield from safety.risk_signs(history, turn, reading, signals["risk"])
        if history.roles:
            yield from interpolation.after_client(history, turn, reading)
            yield from ruptures.after_client(history, turn, reading, self._limits)

    def _therapist(self, spoken: dict[str, Any], reading: Reading, shared: scores.Scored) -> Iterator[Event]:
        history = self.history
        seen = features.therapist_features(reading)
        public, signals = scores.therapist_scores(reading, seen, self._models.calibration)
        self._ledger.catch_up(history.turns)
        found = interpolation.assess(
            history, spoken["text"], reading, self._ledger, self._models, self._limits
        )
        if found:
            signals["interpolation"] = round(found.chance, 4)
        attribution = {"words": found.words, "grade": found.grade} if found else None
        turn = Turn(**spoken, scores=public | shared[0], signals=signals | shared[1], attribution=attribution)
        yield turn
        if history.roles:
            yield from interpolation.after_therapist(turn, found)
            yield from safety.after_therapist(history, turn, reading, self._limits)
            yield from ruptures.after_therapist(history, turn)
