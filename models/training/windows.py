"""Cuts conversations into windows of whole turns, varied afresh for each epoch.

Every turn in a window is a training example, so a token is read once an epoch rather than once for each
turn that has it as context.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from tokenizers import Tokenizer

from detectors import words
from detectors.labels import MISSTEPS
from models.text.heads import CLS, COLUMNS, SEP, SPEAKING_ROLES, spelled
from models.training.corpus import Conversation
from models.training.targets import Row, joined_rows, target_row

WINDOW_TOKENS = 288
OVERLAP_TOKENS = 64  # read again, unlabelled, as the next window's context
TURN_TOKENS = 224
PLAIN_SHARE = 0.22  # of conversations, read without case or punctuation
JOINED_SHARE = 0.3  # of conversations, segmented as live audio is
RATED_TURNS = 10  # shorter excerpts have ratings that mean little


@dataclass(frozen=True)
class Copies:
    """How often a window of each kind is read in an epoch, on average."""

    quiet: float
    eventful: float
    unsafe_excerpt: float  # these are the slowest labels to learn


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    feeling: str
    target: Row


@dataclass(frozen=True)
class Example:
    role: int
    ids: list[int]
    in_feeling: list[float]  # for each token, or NaN where the turn attributes no feeling
    target: Row


def _eventful(target: Row) -> bool:
    rare = ("rupture", "risk", "interpolation", "missteps")
    return any((target[COLUMNS[name]] > 0).any() for name in rare)


def _unsafe(target: Row) -> bool:
    return bool(target[COLUMNS["risk"]][0] > 0 or target[COLUMNS["missteps"]][MISSTEPS.index("collude")] > 0)


def _without_backchannels(turns: list[Said]) -> list[Said]:
    kept: list[Said] = []
    for turn in turns:
        if len(kept) < 2 or not (
            kept[-2].role == turn.role != kept[-1].role
            and words.sounds_like_listening(kept[-1].text)
            and not _eventful(kept[-1].target)
            and not words.ends_as_question(kept[-2].text)
        ):
            kept.append(turn)
            continue
        kept.pop()
        first = kept.pop()
        longer, shorter = sorted((first, turn), key=lambda said: -len(said.text))
        target = joined_rows(longer.target, shorter.target)
        kept.append(Said(turn.role, f"{first.text} {turn.text}", longer.feeling or shorter.feeling, target))
    return kept


def _example(said: Said, tokenizer: Tokenizer) -> Example:
    encoded = tokenizer.encode(spelled(said.text), add_special_tokens=False)
    start = spelled(said.text).lower().find(spelled(said.feeling).lower()) if said.feeling else -1
    marks = [
        float(end > start and begin < start + len(said.feeling)) if start >= 0 else np.nan
        for begin, end in encoded.offsets
    ]
    ids = encoded.ids
    if len(ids) > TURN_TOKENS:
        half = TURN_TOKENS // 2
        ids, marks = ids[:half] + ids[-half:], marks[:half] + marks[-half:]
    return Example(SPEAKING_ROLES.index(said.role), [CLS, *ids, SEP], [np.nan, *marks, np.nan], said.target)


def _as_context(examples: list[Example]) -> list[Example]:
    context: list[Example] = []
    room = OVERLAP_TOKENS
    for example in reversed(examples):
        if len(example.ids) > room and context:
            break
        ids = [CLS, *example.ids[1:][-room:]]
        context.insert(0, Example(example.role, ids, [np.nan] * len(ids), example.target * np.nan))
        room -= len(ids)
    return context


def length(window: list[Example]) -> int:
    return sum(len(example.ids) for example in window)


def _cut(lead_in: list[Example], examples: list[Example], rng: random.Random) -> Iterator[list[Example]]:
    window = _as_context(lead_in)
    long = length(window + examples) > WINDOW_TOKENS
    limit = rng.randint(WINDOW_TOKENS // 2, WINDOW_TOKENS) if long else WINDOW_TOKENS
    for example in examples:
        if window and length(window) + len(example.ids) > limit:
            yield window
            window, limit = _as_context(window), WINDOW_TOKENS
        window.append(example)
    yield window


def windows(
    conversation: Conversation, tokenizer: Tokenizer, rng: random.Random, copies: Copies
) -> Iterator[list[Example]]:
    ratings = conversation.get("ratings") if len(conversation["turns"]) >= RATED_TURNS else None
    joined, plain = rng.random() < JOINED_SHARE, rng.random() < PLAIN_SHARE

    def examples(given: list[Conversation]) -> list[Example]:
        turns = [
            Said(
                t["role"], t["text"], t["labels"].get("feeling", {}).get("words", ""), target_row(t, ratings)
            )
            for t in given
        ]
        if joined:
            turns = _without_backchannels(turns)
        if plain:
            turns = [replace(t, text=words.plain(t.text), feeling=words.plain(t.feeling)) for t in turns]
        return [_example(turn, tokenizer) for turn in turns]

    for window in _cut(examples(conversation["lead_in"]), examples(conversation["turns"]), rng):
        if not ratings and any(_unsafe(e.target) for e in window):
            often = copies.unsafe_excerpt
        else:
            often = copies.eventful if any(_eventful(e.target) for e in window) else copies.quiet
        yield from [window] * int(often + rng.random())
