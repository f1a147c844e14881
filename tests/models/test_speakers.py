import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from models.runtime import ModelError
from models.speech.batching import Batcher
from models.speech.segments import Segment
from models.speech.sound import RATE, Words
from models.speech.speakers import THIRD, Voices
from models.speech.wespeaker import WeSpeaker


class Encoder:
    """A phrase's level says which axis its voice lies on."""

    two_voices_below = stranger_below = 0.5

    def __call__(self, audio):
        return np.eye(12, dtype=np.float32)[int(audio[0])]


def told(*speakers):
    voices = Voices()
    segments = (Segment(0, np.full(2 * RATE, n, np.float32), ((0, 2 * RATE),)) for n in speakers)
    return [voices.tell_apart(segment, Encoder())[0] for segment in segments]


def test_a_third_voice_is_kept_apart_once_it_has_spoken_three_times():
    assert told(*[0, 1] * 6, 2, 0, 2, 1, 2, 2, 0, 1)[-4:] == [THIRD, THIRD, 0, 1]


def test_odd_sounds_that_are_unlike_each_other_are_no_third_voice():
    assert THIRD not in told(*[0, 1] * 6, 2, 3, 4, 5, 6)


def model(path, bands):
    """It has WeSpeaker's inputs and outputs. Its embedding is how much each band varies."""
    graph = helper.make_graph(
        [helper.make_node("ReduceL2", ["feats"], ["embs"], axes=[1], keepdims=0)],
        "speaker",
        [helper.make_tensor_value_info("feats", TensorProto.FLOAT, ["B", "T", bands])],
        [helper.make_tensor_value_info("embs", TensorProto.FLOAT, ["B", bands])],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8), path)
    return path


def test_a_wespeaker_model_gets_kaldis_filter_banks(tmp_path):
    time = np.arange(RATE) / RATE
    noise = np.random.default_rng(0).normal(0, 1e-3, RATE)
    voiceprint = WeSpeaker(model(tmp_path / "a.onnx", 80))(
        (np.sin(2 * np.pi * 1000 * time) * (time > 0.5) / 4 + noise).astype("f")
    )
    # 1 kHz is 1000 mel, on Kaldi's 80 bands from 20 Hz to 8 kHz.
    assert voiceprint.argmax() in (26, 27, 28) and np.linalg.norm(voiceprint) == pytest.approx(1)


def test_another_kind_of_file_is_refused_by_name(tmp_path):
    (tmp_path / "b.onnx").write_text("no model")
    for path in (model(tmp_path / "a.onnx", 40), tmp_path / "b.onnx"):
        with pytest.raises(ModelError, match=f"{path.name}: not a WeSpeaker ONNX model"):
            WeSpeaker(path)


def test_a_backlog_is_batched_and_each_utterance_gets_its_own_words_or_its_own_error():
    sizes = []

    def recognise(utterances):
        sizes.append(len(utterances))
        return [Words(str(12 // len(audio))) for audio in utterances]

    transcribe = Batcher(recognise, 1)
    assert [words.text for words in transcribe([np.zeros(n) for n in (1, 4, 2, 12, 3, 6)])] == [
        "12",
        "3",
        "6",
        "1",
        "4",
        "2",
    ]
    assert max(sizes) > 1
    with pytest.raises(ZeroDivisionError):
        transcribe([np.zeros(0), np.zeros(0), np.zeros(1)])
    assert transcribe([np.zeros(1)]) == [Words("12")]
