"""Word Mover's Distance: the values of gensim's `wmdistance`, sooner."""

import math

import numpy as np
import ot
from gensim.models import KeyedVectors

from detectors.words import words

MOST_WORDS = 300  # of a turn, from its end: the cost is cubic


class WordMovers:
    def __init__(self, vectors: KeyedVectors) -> None:
        """The vectors must be of length one."""
        self._rows, self._vectors = vectors.key_to_index, vectors.vectors

    def __call__(self, first: str, second: str) -> float | None:
        one, other = self._bag(first), self._bag(second)
        if not one or not other:
            return None
        # In whole units, so that both sides weigh exactly the same. What they share need not move.
        units = math.lcm(len(one), len(other))
        rows, places = np.unique(one + other, return_inverse=True)
        excess = np.bincount(places, [units // len(one)] * len(one) + [-units // len(other)] * len(other))
        leaves, arrives = excess > 0, excess < 0
        if not leaves.any():
            return 0.0
        cosines = self._vectors[rows[leaves]] @ self._vectors[rows[arrives]].T
        costs = np.sqrt(np.maximum(2 - 2 * cosines, 0), dtype=float)
        moved = ot.emd(excess[leaves], -excess[arrives], costs, center_dual=False, check_marginals=False)
        return float(np.vdot(moved, costs) / units)

    def _bag(self, text: str) -> list[int]:
        return [row for row in map(self._rows.get, words(text)) if row is not None][-MOST_WORDS:]
