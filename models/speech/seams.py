"""Joins the words on the two sides of a cut in unbroken speech, whose sound overlaps."""

from difflib import SequenceMatcher

from detectors.words import plain

NEAR_WORDS = 8  # more than fit in the overlap


def before_cut(text: str) -> str:
    """The last word may have been cut in two, and the next piece has it whole."""
    return text.rpartition(" ")[0]


def after_cut(before: str, text: str) -> str:
    """Without what `before` has already said."""
    tail, said = before.split()[-NEAR_WORDS:], text.split()
    matcher = SequenceMatcher(
        None, list(map(plain, tail)), list(map(plain, said[:NEAR_WORDS])), autojunk=False
    )
    same = matcher.find_longest_match()
    # Words at the very end of `before` that were heard another way this time are not new either.
    return " ".join(
        said[same.b + len(tail) - same.a :] if same.size and same.a + same.size >= len(tail) - 2 else said
    )
