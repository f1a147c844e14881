"""`python -m benchmarks.alliance CORPUS [--events FILE]`: the designs of the sequence model, or the shipped ratings."""

import argparse
import json
import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.stats import bootstrap, pearsonr

from detectors import labels
from detectors.alliance import SEQUENCE_SHARE, SEQUENCE_SIGNAL
from detectors.inventory import OWN_STATEMENTS, Inventory, Vector
from detectors.needs import Embedded
from models.runtime import WEIGHTS
from models.text.embedder import SentenceEmbedder
from models.text.shipped import load_scorer, load_text_models
from models.text.vectors import WordVectors
from models.training import corpus

if TYPE_CHECKING:
    from models.training.calibrate import Readings

FOLDS, RIDGE_FOLDS = 4, 10


def _mean_r(estimates: Vector, answers: Vector, among: Any) -> str:
    return f"{pearsonr(estimates[among], answers[among]).statistic.mean():.3f}"


def _one_side(session: Embedded, client: bool) -> Embedded:
    own = session.is_client == client
    return Embedded(session.embeddings[own], session.is_client[own]) if own.any() else session


def _from_turn_scores(conversations: list[corpus.Conversation], readings: "Readings") -> Vector:
    """The linear model's ratings of the conversations that the scorer never saw, cross-validated. NaN for the rest."""
    from models.training import calibrate

    rows = {one["id"]: row for row, one in enumerate(conversations)}
    readings = [own for own in readings if own[0]["id"] in rows]
    cases = calibrate.cases_of(readings, load_text_models(WEIGHTS, load_scorer(WEIGHTS)).calibration)
    estimates = np.full((len(conversations), len(labels.RATINGS)), np.nan, np.float32)
    for column, name in enumerate(labels.RATINGS):
        for fold in range(RIDGE_FOLDS):
            model = calibrate.fit_linear(
                name, [own for n, own in enumerate(cases[name]) if n % RIDGE_FOLDS != fold]
            )
            for n in range(fold, len(readings), RIDGE_FOLDS):
                estimates[rows[readings[n][0]["id"]], column] = model.value(cases[name][n][0])
    return estimates


def compare(
    conversations: list[corpus.Conversation], embed: Callable[[str], Vector], readings: "Readings"
) -> None:
    from models.training.alliance import examples
    from models.training.sequence import Design, out_of_fold

    sessions, answers, weights = examples(conversations, embed)
    twins = (re.sub(r"(?<=\d)[a-z]$", "", one["id"]) for one in conversations)
    folds = [zlib.crc32(id.encode()) // 100 % FOLDS for id in twins]
    by_words = WordVectors(WEIGHTS / "vectors.npz").embed
    designs = {
        "transformer": (Design(), sessions, embed),
        "LSTM": (Design(body="lstm"), sessions, embed),
        "plain mean": (Design(body="mean"), sessions, embed),
        "embeddings alone": (Design(reads="embeddings"), sessions, embed),
        "projection alone": (Design(reads="projection"), sessions, embed),
        "client alone": (Design(), [_one_side(one, True) for one in sessions], embed),
        "therapist alone": (Design(), [_one_side(one, False) for one in sessions], embed),
        "word vectors": (Design(), examples(conversations, by_words)[0], by_words),
    }
    linear = _from_turn_scores(conversations, readings)
    real, held = np.array([one["source"] != "written" for one in conversations]), ~np.isnan(linear[:, 0])

    def blended(estimates: Vector, share: float) -> str:
        blend = share * estimates + (1 - share) * linear
        error = np.average(np.square(blend - answers)[held].mean(1), weights=weights[held]) ** 0.5
        return (
            f"{_mean_r(blend, answers, held & real)} | {_mean_r(blend, answers, held & ~real)} | {error:.3f}"
        )

    print(f"| design | {sum(real)} real | {sum(~real)} written", end=" ")
    print(f"| blended: {sum(held & real)} real | {sum(held & ~real)} written | RMSE |")
    print(f"| turn scores alone | | | {blended(linear, 0)} |")
    for name, (design, read, embedder) in designs.items():
        found = out_of_fold(
            read, answers, weights, folds, Inventory(OWN_STATEMENTS, embedder).vectors, design
        )
        alone = " | ".join(_mean_r(found, answers, among) for among in (real, ~real))
        print(f"| {name} | {alone} | {blended(found, SEQUENCE_SHARE)} |", flush=True)
        for share in (0.2, 0.5, 1) if name == "transformer" else ():
            print(f"| {name}, with a share of {share} | | | {blended(found, share)} |")


def measure(conversations: list[corpus.Conversation], events: list[dict[str, Any]]) -> None:
    def auc(high: Vector, low: Vector) -> float:
        return float((1 + np.sign(high[:, None] - low).mean()) / 2)

    final = {event["session"]: event["ratings"] for event in events if event["type"] == "summary"}
    signals: dict[str, list[dict[str, float]]] = {id: [] for id in final}
    for event in events:
        if event["type"] == "turn" and event["signals"]:
            signals[event["session"]].append(event["signals"])
    quality = np.array([one.get("expert", {}).get("quality", "") for one in conversations])
    print(
        f"| rating | r | the transformer's own r | AUC, {sum(quality == 'high')} high and {sum(quality == 'low')} low |"
    )
    for name in labels.RATINGS:
        answers = [one["ratings"][name] for one in conversations]
        given = np.array([final[one["id"]][name] for one in conversations])
        own = [
            np.mean([turn[SEQUENCE_SIGNAL + name] for turn in signals[one["id"]]]) for one in conversations
        ]
        found, groups = pearsonr(given, answers), (given[quality == "high"], given[quality == "low"])
        interval = bootstrap(groups, auc, method="percentile", rng=0).confidence_interval
        cells = (
            found.statistic,
            *found.confidence_interval(),
            pearsonr(own, answers).statistic,
            auc(*groups),
            *interval,
        )
        print("| {} | {:.3f} ({:.2f} to {:.2f}) | {:.2f} | {:.2f} ({:.2f} to {:.2f}) |".format(name, *cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--events", type=Path, help="from `rupturewatch analyze public-dev.jsonl --format jsonl`"
    )
    options = parser.parse_args()
    if options.events:
        events = [json.loads(line) for line in options.events.read_bytes().splitlines()]
        return measure(corpus.read([options.corpus / "conversations" / "public-dev.jsonl"]), events)
    from models.training import alliance, calibrate

    rated = alliance.rated(
        corpus.read([*corpus.corpus_files(options.corpus), *sorted(Path("data").glob("*.jsonl"))])
    )
    readings = calibrate.read_all([one for one in rated if corpus.is_held_back(one)], load_scorer(WEIGHTS))
    compare(rated, cache(SentenceEmbedder(WEIGHTS)), readings)


if __name__ == "__main__":
    main()
