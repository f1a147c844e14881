"""Gathers utterances into turns. A backchannel does not end one; a silence or the other speaker does."""

from collections.abc import Iterator

import msgspec

from detectors import words

YIELD_SECONDS = 1.2  # any longer, and a reply that starts just before then delays the alert past 3 s
# After this much silence a question has been handed over, and whatever the other says is a reply.
OFFERED_SECONDS = 0.8
GOES_STRAIGHT_ON_SECONDS = 1.0


class Heard(msgspec.Struct, frozen=True):
    speaker: str
    start: float
    end: float
    text: str


class Placed(msgspec.Struct, frozen=True):
    """An utterance now known to belong to this turn, or the whole turn as it closes."""

    turn: int
    heard: Heard
    closes: bool = False


class TurnBuilder(msgspec.Struct):
    number: int = 0
    floor: Heard | None = None  # the open turn so far
    murmur: Heard | None = None  # a backchannel, if the floor-holder goes straight on

    def hear(self, heard: Heard) -> Iterator[Placed]:
        yield from self.speaking(heard.speaker, heard.start, at_length=False)
        floor = self.floor
        if floor and heard.speaker != floor.speaker and words.sounds_like_listening(heard.text):
            if heard.end <= floor.end:
                yield Placed(self.number, heard)
                return
            if not words.ends_as_question(floor.text):
                self.murmur = heard
                return
        yield from self._take_floor(heard)

    def speaking(self, speaker: str, since: float, at_length: bool = True) -> Iterator[Placed]:
        """Somebody has begun. If `at_length`, they have already said more than a backchannel."""
        floor, murmur = self.floor, self.murmur
        if murmur and floor and speaker == floor.speaker and since - murmur.end <= GOES_STRAIGHT_ON_SECONDS:
            yield Placed(self.number, murmur)
            self.floor, self.murmur = msgspec.structs.replace(floor, end=since), None
        yield from self._murmur_was_a_turn()
        yield from self.quiet_until(since)
        if (floor := self.floor) and speaker != floor.speaker:
            replies = since - floor.end >= (0 if words.ends_as_question(floor.text) else OFFERED_SECONDS)
            yield from self._close() if at_length or replies else ()

    def quiet_until(self, time: float) -> Iterator[Placed]:
        if self.murmur and time - self.murmur.end > GOES_STRAIGHT_ON_SECONDS:
            yield from self._murmur_was_a_turn()
        if (floor := self.floor) and not self.murmur:
            patience = OFFERED_SECONDS if words.ends_as_question(floor.text) else YIELD_SECONDS
            yield from self._close() if time - floor.end >= patience else ()

    def _murmur_was_a_turn(self) -> Iterator[Placed]:
        if murmur := self.murmur:
            self.murmur = None
            yield from self._take_floor(murmur)

    def _take_floor(self, heard: Heard) -> Iterator[Placed]:
        if self.floor and self.floor.speaker != heard.speaker:
            yield from self._close()
        so_far = self.floor
        self.floor = (
            Heard(heard.speaker, so_far.start, heard.end, f"{so_far.text} {heard.text}") if so_far else heard
        )
        yield Placed(self.number, heard)

    def _close(self) -> Iterator[Placed]:
        if closed := self.floor:
            self.floor, self.number = None, self.number + 1
            yield Placed(self.number - 1, closed, closes=True)
