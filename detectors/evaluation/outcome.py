"""A researcher's label as columns to learn, its folds by client, and how well it was estimated."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from detectors.evaluation.figures import Figure
from detectors.inventory import Vector
from detectors.problems import Problem

FOLDS, FEWEST_CLIENTS, FEWEST_IN_CLASS = 5, 10, 2  # a class must be on both sides of a fold
RESAMPLES = 1000


@dataclass(frozen=True)
class Outcome:
    """A quantity is one column. Each class is a column of ones and zeros."""

    names: list[str]
    answers: Vector
    clients: Sequence[str]

    @classmethod
    def of(cls, name: str, given: Sequence[str], clients: Sequence[str]) -> "Outcome":
        if (count := len(set(clients))) < FEWEST_CLIENTS:
            raise Problem(
                f"cross-validation needs {name} for at least {FEWEST_CLIENTS} clients, and has it for {count}"
            )
        numbers = [_number(value) for value in given]
        quantities = {number for number in numbers if number is not None}
        if len(quantities) > 2 and None not in numbers:
            return cls([name], np.array(numbers, np.float32)[:, None], clients)
        if len(quantities) > 2:
            raise Problem(
                f"{name} mixes numbers with {given[numbers.index(None)]!r}; leave an unknown value empty"
            )
        given = [value.casefold() if n is None else f"{n:g}" for value, n in zip(given, numbers, strict=True)]
        sizes = Counter(value for value, _ in set(zip(given, clients, strict=True)))
        if len(sizes) < 2:
            raise Problem(f"every session has the same {name}, so there is nothing to learn")
        if rare := sorted(value for value, size in sizes.items() if size < FEWEST_IN_CLASS):
            raise Problem(
                f"only one client has the {name} {rare[0]!r}; merge it with another, or leave it empty"
            )
        classes = sorted(sizes)
        answers = np.array([[value == one for one in classes] for value in given], np.float32)
        return cls([f"{name}={one}" for one in classes], answers, clients)

    def folds(self) -> list[int]:
        """Clients are dealt out in the order of their answers, so that the folds are alike."""
        rows = self._rows()
        ranked = sorted(rows, key=lambda client: (self.answers[rows[client]].mean(0).tolist(), client))
        fold = {client: place % FOLDS for place, client in enumerate(ranked)}
        return [fold[client] for client in self.clients]

    @property
    def measure(self) -> str:
        return "r" if len(self.names) == 1 else "auc"

    def figures(self, estimates: Vector) -> dict[str, Figure]:
        """The intervals come from resampling clients."""
        rows, rng = list(self._rows().values()), np.random.default_rng(0)
        draws = [
            np.concatenate([rows[n] for n in rng.choice(len(rows), len(rows))]) for _ in range(RESAMPLES)
        ]
        score, found = _r if self.measure == "r" else _auc, {}
        for name, own, right in zip(self.names, estimates.T, self.answers.T, strict=True):
            resampled = [score(own[drawn], right[drawn]) for drawn in draws if np.ptp(right[drawn])]
            values = (score(own, right), *np.percentile(resampled, (2.5, 97.5)))
            found[name] = Figure(*(round(float(value), 3) for value in values))
        return found

    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, client in enumerate(self.clients):
            rows[client].append(row)
        return rows


def _number(text: str) -> float | None:
    """A decimal comma counts, unless it could as well mark thousands."""
    try:
        number = float(re.sub(r",(?!\d{3}$)", ".", text.replace("\N{MINUS SIGN}", "-")))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _r(estimates: Vector, answers: Vector) -> float:
    return float(np.corrcoef(estimates, answers)[0, 1]) if np.ptp(estimates) else 0.0


def _auc(estimates: Vector, answers: Vector) -> float:
    others, own = np.sort(estimates[answers == 0]), estimates[answers == 1]
    return float(
        (others.searchsorted(own, "left") + others.searchsorted(own, "right")).mean() / 2 / len(others)
    )
