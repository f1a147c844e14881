"""As much of a session as a prompt holds."""

from collections.abc import Sequence

MOST_TURNS = 12
MOST_CHARACTERS = 4000  # about 1,000 tokens, which leaves room in the 2,048 that small servers allow


def excerpt(turns: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
    """Roles and words, never names. It is cut from the left."""
    kept, room = [], MOST_CHARACTERS
    for role, text in reversed(turns[-MOST_TURNS:]):
        if room > 0:
            kept.append({"role": role, "text": text[-room:]})
            room -= len(text)
    return kept[::-1]
