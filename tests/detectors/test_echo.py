import pytest

from detectors.suggestions import echo
from detectors.suggestions.moment import TELLING


@pytest.mark.parametrize(
    ("said", "topic", "quoted"),
    [
        ("Fine.", "withdrawal", "Fine"),
        ("Okay. Well, um, it doesn't matter.", "withdrawal", "it doesn't matter"),
        ("The bus was late. You never listen! It rained.", "confrontation", "You never listen"),
        ("The bus was late. It rained.", "confrontation", ""),
        ("Are you even listening?", "confrontation", ""),
        ("I was going to-", "ordinary", ""),
        ("i i was going there", "ordinary", ""),
        ("i went to see her and", "ordinary", ""),
        ('She said "go away" to me.', "ordinary", ""),
        ("I went \x1b[31mhome.", "ordinary", ""),
        ("I went over to see her on Tuesday after work, as I always do.", "ordinary", ""),
        ("", "ordinary", ""),
    ],
)
def test_only_a_short_whole_statement_is_quoted(said, topic, quoted):
    assert echo.sentence(said, TELLING[topic]) == quoted


@pytest.mark.parametrize(
    ("said", "feeling"),
    [
        ("Well, I just feel so ashamed about it.", "ashamed"),
        ("I was angry. Now I\N{RIGHT SINGLE QUOTATION MARK}m tired.", "tired"),
        ("I'm not angry.", ""),
        ("You think I'm angry.", ""),
        ("I'm angry?", ""),
        ("She was furious.", ""),
        ("I was crying.", ""),
        ("I am a plumber.", ""),
    ],
)
def test_only_a_feeling_that_the_client_owned_is_repeated(said, feeling):
    assert echo.feeling(said) == feeling
