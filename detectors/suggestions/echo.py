"""The client's own words, cut so that a move stays grammatical around them."""

import re

from detectors import feelings, words

MOST_WORDS = 10  # longer, and it is a reading-back rather than an echo

_LEAD_IN = re.compile(
    r"^((u[mh]+|er+m?|oh|ah|well|so|and|but|then|now|because|i mean|honestly|actually)\b[, ]+"
    r"|(yeah|yes|no|okay|ok|right|look|like|you know), )+",
    re.IGNORECASE,
)
_QUOTABLE = re.compile(r"[^\W_][\w',\N{RIGHT SINGLE QUOTATION MARK} ]*\w(?=[.!]?$)")
_STUMBLES = re.compile(
    r"\b(u[mh]+|er+m?|m+|h+m+)\b|\b([\w']+( [\w']+)?) \2\b"
    r"|\b(and|but|so|or|because|the|a|an|my|to|of|with|if|just|like|i|i'm|it's|you know|i mean)$"
)
# From the start of a sentence only, or "you think I'm angry" would count.
_I_FEEL = re.compile(
    r"i(?:'m| am| was|'ve been| get| got|(?: just| still)? (?:feel|felt))(?: feeling)?"
    r"(?: (?:just|so|really|very|pretty|quite|still|a bit|a little|kind of))* (?P<word>\w+)(?<!ing)\b(?!')"
)


def sentence(text: str, telling: str) -> str:
    """The last short, whole statement that matches `telling`, or else the text's only one. Empty if none."""
    said = [_LEAD_IN.sub("", one) for one in words.sentences(text)]
    said = [one for one in said if not words.sounds_like_listening(one)] or said
    for one in reversed(said):
        found, plain = _QUOTABLE.match(one), words.plain(one)
        whole = found and len(plain.split()) <= MOST_WORDS and not _STUMBLES.search(plain)
        if found and whole and (len(said) == 1 or (telling and re.search(telling, plain))):
            return found[0]
    return ""


def feeling(text: str) -> str:
    """The last feeling that the speaker gave as their own, as a word that can follow "feeling"."""
    for one in reversed(words.sentences(text)):
        found = _I_FEEL.match(words.plain(_LEAD_IN.sub("", one)))
        if found and feelings.named(found["word"]) and not words.ends_as_question(one):
            return found["word"]
    return ""
