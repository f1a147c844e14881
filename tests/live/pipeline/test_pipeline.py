from dataclasses import replace

import fakes
import msgspec
import numpy as np
import pytest
import sounds
from sounds import SCENE, frames, sound

from detectors.events import Alert, Monitoring, Notice, RolesAssigned, Suggestion, Turn, Utterance
from live.pipeline.analysis import analyse_audio, analyse_lines
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import RATE, Line, Stream

WORK, WEEK = "I went to work as usual.", "How was your week?"


def live(*channels):
    pipeline = Pipeline(fakes.kit(), Checkpoint.opening(Stream("s", "room", True, len(channels))))
    return [
        *pipeline.start(),
        *(e for frame in frames(*channels) for e in pipeline.hear([frame])),
        *pipeline.finish(),
    ]


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def test_a_file_gives_the_same_alerts_as_the_live_room_with_roles_final_from_the_start():
    analysed = list(
        analyse_audio(fakes.kit(), Stream("s", "room", True, 1), lambda: frames(SCENE), lambda at: None)
    )
    assert [alert.id for alert in only(Alert, analysed)] == ["interpolation-4", "rupture-5"]
    assert only(Alert, analysed) == only(Alert, live(SCENE))
    assert analysed[1] == RolesAssigned({"voice-1": "therapist", "voice-2": "client"})


def test_the_client_may_speak_first():
    events = live(sound((0, WORK, 2), 1, (1, WEEK, 2), 1, (0, WORK, 2)))
    assert only(RolesAssigned, events) == [RolesAssigned({"voice-1": "client", "voice-2": "therapist"})]


def test_naming_one_of_two_speakers_settles_both_from_the_start():
    opening = Checkpoint.opening(Stream("s", "room", True, 2, {"right": "therapist"}))
    assert list(Pipeline(fakes.kit(), opening).start())[1] == RolesAssigned(
        {"left": "client", "right": "therapist"}
    )


def test_an_utterance_is_split_where_the_voice_changes():
    events = live(sound((0, WEEK, 2), 0.25, (1, WORK, 2)))
    assert [(e.speaker, e.text) for e in only(Utterance, events)] == [("voice-1", WEEK), ("voice-2", WORK)]


def test_a_quick_long_reply_holds_up_neither_the_questions_words_nor_its_turn():
    pipeline = Pipeline(fakes.kit(), Checkpoint.opening(Stream("s", "room", True, 1)))
    talk = sound((0, WEEK, 2), 1, (1, WORK, 2), 1, (0, "What was that like?", 2), 0.3, (1, WORK, 1.7))
    events = [event for frame in frames(talk) for event in pipeline.hear([frame])]
    assert [turn.text for turn in only(Turn, events)] == [WEEK, WORK, "What was that like?"]


def test_channels_are_speakers_and_a_backchannel_over_the_talk_stays_out_of_it():
    events = live(sound((0, WEEK, 2), 3, (0, "Mm-hmm.", 0.5), 3.5), sound(3, (0, WORK, 5), 1))
    assert [(e.speaker, e.turn) for e in only(Utterance, events)] == [("left", 0), ("right", 1), ("left", 1)]
    assert [e.text for e in only(Turn, events)] == [WEEK, WORK]


def test_a_third_voice_is_reported_once_and_kept_apart():
    class ThreeVoices(sounds.Encoder):
        def __call__(self, audio):
            third = sounds.speech().transcribe([audio])[0].text == "I got that wrong."
            return np.array([0, 0, 1] if third else [*super().__call__(audio), 0], np.float32)

    kit = replace(fakes.kit(), speech=lambda: replace(sounds.speech(), encoder=ThreeVoices()))
    talk = sound(*[(0, WEEK, 2), 1, (1, WORK, 2), 1] * 6, *[(0, "I got that wrong.", 2), 2] * 4)
    pipeline = Pipeline(kit, Checkpoint.opening(Stream("s", "room", True, 1)))
    events = [*pipeline.hear(list(frames(talk))), *pipeline.finish()]
    assert [notice.code for notice in only(Notice, events)] == ["third_voice"]
    assert [(turn.speaker, turn.role) for turn in only(Turn, events)[-2:]] == [("voice-3", "other")] * 2


def test_risk_fires_before_the_turn_closes():
    events = live(sound((0, "I have given the dog away.", 2), 1, (0, WORK, 2)))
    assert [type(e) for e in events[1:5]] == [Utterance, Alert, Suggestion, Utterance]
    assert len(only(Alert, events)) == 1


def test_a_dead_microphone_is_not_monitored_and_a_quiet_room_is():
    assert only(Monitoring, live(sound(20))) == []
    events = live(np.concatenate([np.zeros(12 * RATE, "<i2"), sound(1)]))
    assert [event.monitored for event in only(Monitoring, events)] == [False, True]


@pytest.mark.parametrize("cut", range(3, 230, 12))
def test_resuming_from_any_checkpoint_loses_and_doubles_nothing(cut):
    def gist(events):
        return [(type(e), getattr(e, "turn", None), getattr(e, "text", None)) for e in events]

    pipeline = Pipeline(fakes.kit(), Checkpoint.opening(Stream("s", "room", True, 1)))
    events = [*pipeline.start(), *(e for frame in list(frames(SCENE))[:cut] for e in pipeline.hear([frame]))]
    checkpoint = msgspec.msgpack.decode(msgspec.msgpack.encode(pipeline.checkpoint), type=Checkpoint)
    resumed = Pipeline(fakes.kit(), checkpoint, events)
    events += [*(e for frame in frames(SCENE) for e in resumed.hear([frame])), *resumed.finish()]
    assert gist(events) == gist(live(SCENE))


def test_named_speakers_get_roles_from_their_words_beside_an_observer():
    request = Stream("s", "room", True, 0, {"Observer": "other"}, ("Sam", "Dana", "Observer"))
    lines = [Line(0, "Sam", WORK), Line(1, "Dana", WEEK), Line(2, "Observer", "Fine.")]
    events = list(analyse_lines(fakes.kit(), request, lines))
    assert [turn.role for turn in only(Turn, events)] == ["client", "therapist", "other"]
    assert only(Alert, events) == []
