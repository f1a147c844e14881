"""A whole file through the pipeline. With all of it at hand, who is who is settled before any event."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile

from msgspec.structs import replace

from detectors.evaluation.labelled import Labelled
from detectors.events import Event
from detectors.labels import Role
from detectors.roles import RoleGuess
from detectors.turns import Heard
from live.pipeline.advice import built_in
from live.pipeline.hearing import Hearing, HearingState, Quiet, Sign
from live.pipeline.kit import Kit
from live.pipeline.session import Advise, Checkpoint, Pipeline
from live.protocol import RATE, THIRD_VOICE, Frame, Line, Stream

MEETING_THE_VOICES = 240 * RATE  # heard once beforehand, so that the first words go to the right one
FRAMES_AT_ONCE = 1200  # two minutes, which keeps every core busy


def analyse_lines(
    kit: Kit, request: Stream, lines: Sequence[Line], advise: Advise = built_in
) -> Iterator[Event]:
    pipeline = _with_final_roles(kit, request, lines, advise)
    yield from pipeline.start()
    for line in lines:
        yield from pipeline.read(line)
    yield from pipeline.finish()


def analyse_labelled(kit: Kit, conversation: Labelled) -> list[Event]:
    """The pipeline sees the roles and the words, and nothing of the labels."""
    roles: dict[str, Role] = {turn.role: turn.role for turn in conversation.turns}
    lines = [Line(n, turn.role, turn.text) for n, turn in enumerate(conversation.turns)]
    return list(analyse_lines(kit, Stream("labelled", "labelled", True, 0, roles, tuple(roles)), lines))


def analyse_audio(
    kit: Kit,
    request: Stream,
    frames: Callable[[], Iterable[Frame]],
    on_heard: Callable[[float], None],
    advise: Advise = built_in,
) -> Iterator[Event]:
    """`frames` is called again for each pass. `on_heard` gets the seconds done."""
    state = HearingState([0] * request.channels)
    if request.channels == 1:
        meeting = Hearing(kit.speech(), state)
        for frame in takewhile(lambda frame: frame.offset < MEETING_THE_VOICES, frames()):
            meeting.meet_voices(frame)
    hearing = Hearing(kit.speech(), state)
    signs: list[Sign] = []
    coming = iter(frames())
    while some := list(islice(coming, FRAMES_AT_ONCE)):
        # A gap shows in the utterances' own times.
        signs += [sign for sign in hearing.feed(some) if not isinstance(sign, Quiet)]
        on_heard(some[-1].offset / RATE)
    signs += hearing.finish()

    heard = [sign for sign in signs if isinstance(sign, Heard) and sign.speaker != THIRD_VOICE]
    pipeline = _with_final_roles(kit, request, heard, advise)
    yield from pipeline.start()
    yield from pipeline.notice(signs)
    yield from pipeline.finish()


def _with_final_roles(kit: Kit, request: Stream, said: Sequence[Heard | Line], advise: Advise) -> Pipeline:
    request, guess = Checkpoint.opening(request).request, RoleGuess()
    for one in said:
        if one.speaker not in request.roles:
            guess.note(one.speaker, kit.sounds_like_therapist(one.text))
    return Pipeline(
        kit, Checkpoint.opening(replace(request, roles=guess.best() | request.roles)), advise=advise
    )
