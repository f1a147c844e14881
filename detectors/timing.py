"""What the clock shows about a turn. Nothing here reads the sound of a voice."""

from detectors import words
from detectors.events import Speech, Timing
from detectors.history import History

SHARE_TURNS = 30
SLOW_ANSWER_SECONDS = 3.0
OVERLAP_SECONDS = 0.3  # less is an eager start, or the edge of a segment


def timing_of(history: History, said: Speech) -> Timing:
    recent: list[Speech] = [*history.turns[-SHARE_TURNS:], said]
    spoken = {
        role: sum(len(turn.text.split()) for turn in recent if turn.role == role)
        for role in ("therapist", "client")
    }
    share = round(spoken["therapist"] / max(sum(spoken.values()), 1), 2)
    before = history.turns[-1] if history.turns else None
    # A transcript's end times are often absent, and then no pause can be told.
    if not before or before.speaker == said.speaker or said.start is None or before.end is None:
        return Timing(share)
    gap = round(said.start - before.end, 2)
    return Timing(share, max(gap, 0.0), gap < -OVERLAP_SECONDS and not words.sounds_like_listening(said.text))


def is_slow(timing: Timing | None) -> bool:
    return bool(timing and timing.pause and timing.pause >= SLOW_ANSWER_SECONDS)
