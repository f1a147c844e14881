"""Linguistic coordination by Word Mover's Distance (Nasir and others, 2019). Lower is closer."""

import random
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise
from statistics import fmean
from typing import Any

from detectors.events import ScoredTurn
from detectors.needs import Distance

REPLIES = 3  # k: an anchor is compared with this many of the other's replies
MOST_PAIRS = 120  # for each mean in nCLiD's normaliser, which is otherwise quadratic
WINDOW_EXCHANGES = 5  # a new turn costs a distance to each of the nine others in its window
WINDOW_TURNS = 4 * WINDOW_EXCHANGES  # searched for those, as one speaker may take several turns running
REMEMBERED_PAIRS = 256  # distances: enough for every pair in the two windows

Said = tuple[str, str]  # role and text


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _pair_mean(first: Sequence[str], second: Sequence[str], offset: int, distance: Distance) -> float | None:
    """Over i + offset <= j."""
    count = len(first)
    if (count - offset) * (count - offset + 1) // 2 <= MOST_PAIRS:
        pairs = [(i, j) for i in range(count) for j in range(i + offset, count)]
    else:
        rng = random.Random(0)
        drawn = (sorted(rng.sample(range(count + 1 - offset), 2)) for _ in range(MOST_PAIRS))
        pairs = [(i, j - 1 + offset) for i, j in drawn]
    return _mean(distance(first[i], second[j]) for i, j in pairs)


def _nearest(anchor: str, replies: Sequence[str], distance: Distance) -> float | None:
    return min((d for reply in replies if (d := distance(anchor, reply)) is not None), default=None)


def _normalised(
    value: float | None, anchors: Sequence[str], replies: Sequence[str], distance: Distance
) -> float | None:
    means = [
        _pair_mean(anchors, anchors, 1, distance),
        _pair_mean(replies, replies, 1, distance),
        _pair_mean(anchors, replies, 0, distance),
    ]
    spread = sum(mean or 0.0 for mean in means)
    return value / spread if value is not None and None not in means and spread else None


def clid(
    anchors: Sequence[str], replies: Sequence[str], distance: Distance
) -> tuple[float | None, float | None]:
    """uCLiD and nCLiD, where `replies[i]` follows `anchors[i]`."""
    uclid = _mean(_nearest(anchor, replies[i : i + REPLIES], distance) for i, anchor in enumerate(anchors))
    return uclid, _normalised(uclid, anchors, replies, distance)


def exchanges(said: Iterable[Said], follower: str) -> tuple[list[str], list[str]]:
    """The anchors, and the follower's replies. One speaker's run of turns counts as one."""
    runs = [(role, " ".join(text for _, text in run)) for role, run in groupby(said, lambda own: own[0])]
    pairs = [(anchor, reply) for (_, anchor), (role, reply) in pairwise(runs) if role == follower]
    return [anchor for anchor, _ in pairs], [reply for _, reply in pairs]


def spoken(turns: Iterable[ScoredTurn]) -> list[Said]:
    return [(turn.role, turn.text) for turn in turns if turn.scores]


def turn_coordination(earlier: Sequence[ScoredTurn], said: Said, distance: Distance) -> dict[str, Any]:
    """How closely this speaker follows: on the anchor that this reply makes final, and over the window."""
    both = exchanges([*spoken(earlier[-WINDOW_TURNS:]), said], said[0])
    anchors, replies = (own[-WINDOW_EXCHANGES:] for own in both)
    final = _nearest(anchors[-REPLIES], replies[-REPLIES:], distance) if len(anchors) >= REPLIES else None
    values = (final, _normalised(final, anchors, replies, distance), *clid(anchors, replies, distance))
    return dict(zip(("uclid", "nclid", "window_uclid", "window_nclid"), map(_rounded, values), strict=True))


def session_coordination(said: Sequence[Said], distance: Distance) -> dict[str, Any]:
    """Each direction, named for who follows, and the mean of the two."""
    cached, found = cache(distance), {}
    for follower in ("therapist", "client"):
        measures = clid(*exchanges(said, follower), cached)
        found[follower] = dict(zip(("uclid", "nclid"), map(_rounded, measures), strict=True))
    both = {name: _rounded(_mean(own[name] for own in found.values())) for name in ("uclid", "nclid")}
    return both | found
