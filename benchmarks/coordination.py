"""`python -m benchmarks.coordination CORPUS [VECTORS...]`: what coordination tells, by word vectors, and its speed."""

import argparse
import random
import time
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np
from gensim.models import KeyedVectors
from scipy.stats import mannwhitneyu, pearsonr
from tqdm import tqdm

from detectors.coordination import REMEMBERED_PAIRS, clid, exchanges, turn_coordination
from detectors.events import Turn
from detectors.needs import Distance
from detectors.words import words
from models.runtime import WEIGHTS
from models.text.vectors import WordVectors
from models.training import corpus

FIRST_TURNS, FEWEST_EXCHANGES = 24, 6  # of a conversation, so that its length explains nothing
TIMED_TURNS = 2000


def _signal(conversations: list[corpus.Conversation], distance: Distance) -> list[str]:
    """The therapist following the client."""
    rng, nearer, values, empathy = random.Random(0), [], [], []
    for one in tqdm(conversations, leave=False, mininterval=10):
        turns, known = one["turns"][:FIRST_TURNS], lru_cache(None)(distance)
        anchors, replies = exchanges([(turn["role"], turn["text"]) for turn in turns], "therapist")
        measures = clid(anchors, replies, known)
        if len(anchors) < FEWEST_EXCHANGES or None in measures:
            continue
        wins = []
        for n, anchor in enumerate(anchors):
            real, other = (
                known(anchor, reply) for reply in (replies[n], rng.choice(replies[:n] + replies[n + 1 :]))
            )
            wins += [(real < other) + (real == other) / 2] if real is not None and other is not None else []
        nearer.append(fmean(wins))
        values.append((*measures, one.get("expert", {}).get("quality")))
        empathy.append(fmean(t["labels"].get("empathy", 0) for t in turns if t["role"] == "therapist"))
    cells = [str(len(values)), f"{fmean(nearer):.3f} ± {1.96 * np.std(nearer) / len(nearer) ** 0.5:.3f}"]
    for column in (0, 1):
        found = pearsonr([row[column] for row in values], empathy)
        cells.append("{:.2f} ({:.2f} to {:.2f})".format(found.statistic, *found.confidence_interval()))
    low, high = ([row[1] for row in values if row[2] == quality] for quality in ("low", "high"))
    return [*cells, f"{mannwhitneyu(low, high).statistic / len(low) / len(high):.2f}"]


def _by_gensim(vectors: KeyedVectors, first: str, second: str) -> float | None:
    one, other = ([word for word in words(text) if word in vectors] for text in (first, second))
    return float(vectors.wmdistance(one, other)) if one and other else None


def _milliseconds(turns: list[Turn], distance: Distance) -> list[float]:
    earlier: list[Turn] = []
    times = []
    for turn in turns:
        began = time.process_time()
        turn_coordination(earlier, (turn.role, turn.text), distance)
        times.append(1000 * (time.process_time() - began))
        earlier.append(turn)
    return times


def _speed(conversations: list[corpus.Conversation], space: WordVectors) -> None:
    """The same 200 turns come round again and again. Both ways remember the distances in the window."""
    said = [turn for one in conversations[::8] for turn in one["turns"][:10]][:200]
    turns = [Turn(0, "", turn["role"], None, None, turn["text"], {"scored": True}, {}) for turn in said]
    plain = _milliseconds(turns, lru_cache(REMEMBERED_PAIRS)(partial(_by_gensim, space.vectors)))
    live = _milliseconds(turns * (TIMED_TURNS // 200), lru_cache(REMEMBERED_PAIRS)(space.distance))
    print(f"\nCPU ms a turn: on gensim {fmean(plain):.1f}; live {fmean(live[:200]):.1f}", end=" ")
    print(f"in the first 200 turns, and {fmean(live[-200:]):.1f} in the last 200 of {len(live)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("vectors", type=Path, nargs="*", help="word2vec, GloVe or fastText files to compare")
    options = parser.parse_args()
    conversations = corpus.read(corpus.corpus_files(options.corpus)[:1])
    print(
        "| vectors | conversations | real reply nearer | uCLiD, r with empathy | nCLiD, r | nCLiD, quality AUC |"
    )
    for path in (None, *options.vectors):
        cells = _signal(conversations, WordVectors(WEIGHTS / "vectors.npz", path).distance)
        print(f"| {path.name if path else 'shipped'} | {' | '.join(cells)} |", flush=True)
    _speed(conversations, WordVectors(WEIGHTS / "vectors.npz"))


if __name__ == "__main__":
    main()
