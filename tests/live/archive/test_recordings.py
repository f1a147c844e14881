import io
import wave

import av
import numpy as np
import pytest

from live.archive.recordings import Raw, RecordingError, live_frames, open_recording, paired


def tone(rate, *loudness):
    """One second for each loudness."""
    return np.repeat(loudness, rate) * np.sin(np.arange(rate * len(loudness)) * 2 * np.pi * 220 / rate)


def save(path, rate, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.stack(channels, 1).astype("<i2").tobytes())
    return path


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_any_rate_comes_out_at_16_khz_whole_and_in_order(tmp_path, rate):
    frames = list(open_recording(save(tmp_path / "a: b.wav", rate, tone(rate, 8000, 8000))).frames())
    samples = np.frombuffer(b"".join(frame.pcm for frame in frames), "<i2")
    assert [frame.offset for frame in frames] == list(range(0, 32_000, 1600))
    assert np.abs(np.fft.rfft(samples)).argmax() / 2 == 220


@pytest.mark.parametrize(
    ("left", "right", "channels"),
    [
        ((8000, 8000, 0, 0), (500, 500, 8000, 8000), 2),
        ((8000, 8000, 4000, 4000), (8000, 8000, 4000, 4000), 1),
        ((8000, 8000, 5000, 5000), (5000, 5000, 8000, 8000), 1),
        ((8000, 8000, 8000, 8000), (0, 0, 0, 0), 1),
    ],
    ids=["a channel each", "the same twice", "a stereo pair in one room", "one side unused"],
)
def test_stereo_is_two_speakers_only_when_each_has_a_channel(tmp_path, left, right, channels):
    recording = open_recording(save(tmp_path / "a.wav", 16_000, tone(16_000, *left), tone(16_000, *right)))
    assert recording.channels == channels
    assert {frame.source for frame in recording.frames()} == set(range(channels))


def test_a_truncated_file_gives_what_it_has(tmp_path):
    path = save(tmp_path / "a.wav", 16_000, tone(16_000, 8000, 8000))
    path.write_bytes(path.read_bytes()[:32_044])
    assert sum(len(frame.pcm) for frame in open_recording(path).frames()) == 32_000


def test_a_header_with_no_sound_is_an_error(tmp_path):
    with pytest.raises(RecordingError, match="holds no sound"):
        open_recording(save(tmp_path / "a.wav", 16_000, np.zeros(0)))


def encode(path, rate, codec, seconds):
    frame = av.AudioFrame.from_ndarray(tone(rate, *[8000] * seconds).astype("<i2")[None], "s16", "mono")
    frame.sample_rate = rate
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path.read_bytes()


def test_damage_in_the_middle_is_reported_after_the_rest_has_been_read(tmp_path):
    whole = encode(tmp_path / "a.m4a", 16_000, "aac", 10)
    middle = len(whole) // 2
    (tmp_path / "a.m4a").write_bytes(whole[:middle] + b"\xaa" * 2000 + whole[middle + 2000 :])
    frames = []
    with pytest.raises(RecordingError, match=r"first at [456] s; the rest was used"):
        frames.extend(open_recording(tmp_path / "a.m4a").frames())
    assert frames[-1].offset > 9 * 16_000


def test_recordings_joined_end_to_end_may_change_rate(tmp_path):
    (tmp_path / "a.aac").write_bytes(
        b"".join(encode(tmp_path / "part.aac", r, "aac", 2) for r in (16_000, 44_100))
    )
    samples = sum(len(frame.pcm) // 2 for frame in open_recording(tmp_path / "a.aac").frames())
    assert samples / 16_000 == pytest.approx(4, abs=0.2)


def pitch(frames):
    samples = np.frombuffer(b"".join(frame.pcm for frame in frames), "<i2")
    return np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)


def test_a_file_for_each_speaker_may_differ_in_rate_and_length(tmp_path):
    first = open_recording(save(tmp_path / "a.wav", 44_100, tone(44_100, 8000)))
    other = open_recording(save(tmp_path / "b.wav", 8000, tone(8000, 0, 8000)))
    frames = list(paired(first, other).frames())
    assert [(frame.source, frame.offset) for frame in frames] == [
        (n, at) for at in range(0, 32_000, 1600) for n in (0, 1)
    ]
    assert pitch(frames[:20:2]) == pitch(frames[21::2]) == 220 and not any(frames[-2].pcm)


def test_bare_samples_are_read_as_declared_even_with_an_odd_byte_at_the_end():
    piped = io.BytesIO(tone(48_000, 0.3).astype("<f4").tobytes() + b"\0")
    assert pitch(live_frames(piped, Raw("f32le", 48_000))) == 220


def test_a_videos_sound_is_read(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        picture, sound = (
            file.add_stream("mpeg4", 1, width=32, height=32),
            file.add_stream("flac", 16_000, layout="mono"),
        )
        frame = av.AudioFrame.from_ndarray(tone(16_000, 8000).astype("<i2")[None], "s16", "mono")
        frame.sample_rate, frame.pts = 16_000, 0
        file.mux(
            [*picture.encode(av.VideoFrame(32, 32, "yuv420p")), *sound.encode(frame), *sound.encode(None)]
        )
    assert pitch(open_recording(tmp_path / "a.mkv").frames()) == 220
