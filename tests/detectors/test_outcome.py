import numpy as np
import pytest

from detectors.evaluation.outcome import FOLDS, Outcome
from detectors.problems import Problem

CLIENTS = [f"c{n // 2}" for n in range(20)]


def test_a_clients_sessions_share_a_fold_and_a_rare_class_is_spread():
    folds = Outcome.of("left", ["yes"] * 4 + ["No"] * 8 + ["no"] * 8, CLIENTS).folds()
    assert folds[0::2] == folds[1::2] and len(set(folds)) == FOLDS and folds[0] != folds[2]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["1,5", "2", "-3.0", "4"], ["x"]),
        (["0", "1", "1.0", "0"], ["x=0", "x=1"]),
        ("abca", ["x=a", "x=b", "x=c"]),
    ],
)
def test_more_than_two_numbers_are_a_quantity_and_anything_else_is_classes(given, names):
    assert Outcome.of("x", list(given) * 5, CLIENTS).names == names


@pytest.mark.parametrize(
    ("given", "why"),
    [
        (["a", "b"] * 4, "at least 10 clients"),
        (["a"] * 20, "the same x"),
        (["b"] * 2 + ["a"] * 18, "only one client has the x 'b'"),
        (["1", "2", "3", "1,200"] * 5, "mixes numbers with '1,200'"),
    ],
)
def test_a_label_that_cannot_be_learned_is_explained(given, why):
    with pytest.raises(Problem, match=why):
        Outcome.of("x", given, CLIENTS[: len(given)])


def test_auc_counts_a_tie_as_half():
    outcome = Outcome.of("x", ["a"] * 10 + ["b"] * 10, CLIENTS)
    estimates = np.array([[1, 0]] * 4 + [[0, 1]] * 16, np.float32)
    value, low, high = outcome.figures(estimates)["x=a"]
    assert low < value == 0.7 < high
