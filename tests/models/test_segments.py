from itertools import pairwise

import numpy as np
import pytest

from models.speech import seams
from models.speech.segments import OVERLAP, Segmenter
from models.speech.sound import RATE


def cut(*seconds):
    """Silence and speech by turns, from silence."""
    audio = np.concatenate([np.full(int(s * RATE), n % 2, np.float32) for n, s in enumerate(seconds)])
    segmenter = Segmenter(lambda frame: float(frame.mean() > 0.5))
    fed = [segment for at in range(0, len(audio), 1600) for segment in segmenter.feed(audio[at : at + 1600])]
    return fed + list(segmenter.finish())


def times(segments):
    return [(round(s.phrases[0][0] / RATE, 1), round(s.phrases[-1][1] / RATE, 1)) for s in segments]


def test_a_pause_ends_an_utterance_and_a_breath_does_not():
    assert times(cut(1, 2, 0.3, 1, 1, 2, 1)) == [(1, 4.3), (5.3, 7.3)]


def test_a_brief_word_is_kept_and_a_click_is_not():
    assert times(cut(1, 0.2, 2, 0.03, 2)) == [(1, 1.2)]


def test_the_last_words_before_the_end_are_kept():
    assert times(cut(1, 1)) == [(1, 2)]


def test_a_long_silence_shifts_no_time():
    assert times(cut(600, 1, 1)) == [(600, 601)]


def test_a_monologue_is_cut_at_its_breaths_with_nothing_lost_or_doubled():
    segments = cut(0, *[3, 0.2] * 20)
    assert max(len(segment.audio) for segment in segments) <= 15 * RATE
    assert all(first.end == second.offset for first, second in pairwise(segments))
    assert abs(sum(segment.audio.sum() for segment in segments) / RATE - 60) < 0.05


def test_ten_minutes_with_no_breath_come_out_in_overlapping_pieces():
    segments = cut(0, 600)
    assert max(len(segment.audio) for segment in segments) <= 15 * RATE
    assert all(first.runs_on and first.end - second.offset == OVERLAP for first, second in pairwise(segments))
    assert (segments[-1].end, segments[-1].runs_on) == (600 * RATE, False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("we found our bikes, and af", "our bikes and after that we ate"),
        ("we found our bikes, and after.", "Sour bikes. And after that we ate"),
        ("we found our bikes, and after", "our bikes an after that we ate"),
        ("we found our bikes, and after", "after that we ate"),
    ],
)
def test_words_heard_on_both_sides_of_a_cut_are_said_once(first, second):
    before = seams.before_cut(first)
    assert f"{before} {seams.after_cut(before, second)}" == "we found our bikes, and after that we ate"
