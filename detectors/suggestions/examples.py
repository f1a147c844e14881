"""What good therapists did next, in a labelled conversation. The judge learns from it and is measured by it."""

from collections.abc import Iterator
from itertools import pairwise

from detectors.evaluation.labelled import Labelled
from detectors.suggestions.circumstances import move_of

GOOD_RAPPORT = 5  # of 7, where 4 is neutral


def good_replies(conversation: Labelled) -> Iterator[tuple[int, str]]:
    """The turn and move of each reply to the client, but for missteps, greetings and logistics."""
    if conversation.ratings.get("rapport", 0) < GOOD_RAPPORT:
        return
    for number, (said, reply) in enumerate(pairwise(conversation.turns), 1):
        move = move_of(reply.labels.type, reply.text)
        sound = not (reply.labels.missteps or reply.labels.interpolated)
        if (said.role, reply.role) == ("client", "therapist") and sound and move != "other":
            yield number, move
