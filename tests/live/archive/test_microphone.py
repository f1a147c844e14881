"""No test machine has a microphone, so PortAudio's wrapper is scripted."""

import sys
from contextlib import nullcontext
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from live.archive import microphone
from live.archive.microphone import microphone_frames
from live.archive.recordings import RecordingError
from tui.cli import main
from tui.commands import doctor

DESK = {"index": 3, "name": "Desk", "max_input_channels": 1, "default_samplerate": 48_000.0}


@pytest.fixture(autouse=True)
def portaudio(monkeypatch):
    def query_devices(device=None, kind=None):
        if device not in (None, 3):
            raise ValueError(f"No input device matching {device!r}")
        return DESK if kind else [DESK]

    def read(count):
        if module.faults and module.faults.pop(0):
            raise RuntimeError("Device unavailable")
        return (8000 * np.sin(np.arange(count) * 2 * np.pi * 220 / 48_000)).astype("<i2")[:, None], False

    def stream(*_, **__):
        return nullcontext(SimpleNamespace(read=read))

    module = SimpleNamespace(
        query_devices=query_devices, InputStream=stream, PortAudioError=RuntimeError, faults=[]
    )
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    return module


@pytest.mark.parametrize("device", ["", "3"])
def test_a_microphone_at_its_own_rate_comes_out_at_16_khz(device):
    second = b"".join(frame.pcm for frame in islice(microphone_frames(device), 10))
    assert np.abs(np.fft.rfft(np.frombuffer(second, "<i2"))).argmax() == 220


def test_a_wrong_device_lists_the_inputs():
    with pytest.raises(RecordingError, match="matching 'ceiling'; this machine's inputs: 3 Desk"):
        next(microphone_frames("ceiling"))


def test_an_unplugged_microphone_is_silence_until_it_is_back(portaudio, monkeypatch):
    monkeypatch.setattr(microphone, "RETRY_SECONDS", 0.3)
    portaudio.faults = [False, False, True]
    loud = [
        np.abs(np.frombuffer(frame.pcm, "<i2")).max() > 100 for frame in islice(microphone_frames(""), 300)
    ]
    assert loud[0] and not all(loud) and loud[-1]


def test_the_inputs_can_be_listed_and_tried(capsys):
    assert main(["stream", "--list-mics"]) == 0 and capsys.readouterr().out == "3 Desk\n"
    assert "level ██████████████" in doctor._microphone("3")
