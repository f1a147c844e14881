"""Word Mover's Distance: the values of gensim's `wmdistance`, sooner."""

import math
from collections import Counter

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
        units = math.lcm(one.total(), other.total())
        each, each_other = units // one.total(), units // other.total()
        excess = {row: one.get(row, 0) * each - other.get(row, 0) * each_other for row in {**one, **other}}
        rows, amounts = np.array(list(excess)), np.array(list(excess.values()), float)
        leaves, arrives = amounts > 0, amounts < 0
        if not leaves.any():
            return 0.0
        cosines = self._vectors[rows[leaves]] @ self._vectors[rows[arrives]].T
        costs = np.sqrt(np.maximum(2 - 2 * cosines, 0), dtype=float)
        moved = ot.emd(amounts[leaves], -amounts[arrives], costs, center_dual=False, check_marginals=False)
        return float(np.vdot(moved, costs) / units)

    def _bag(self, text: str) -> Counter[int]:
        return Counter([self._rows[word] for word in words(text) if word in self._rows][-MOST_WORDS:])
