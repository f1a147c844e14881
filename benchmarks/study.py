"""`python -m benchmarks.study coverage | size FOLDER | public CORPUS`: the figures of docs/study.md."""

import argparse
import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from detectors.evaluation.labelled import Labelled
from detectors.labels import EMOTIONS
from live.archive.labelled import read_labelled
from live.archive.study import sources
from live.archive.study.findings import find
from live.archive.study.paths import CAUSES, fit_paths
from live.archive.study.sessions import Column, Session
from live.archive.study.table import NEGATIVE, OUTCOMES, PREVIOUS, Table, tabulate
from live.archive.study.wording import as_text
from live.pipeline.analysis import analyse_labelled
from live.pipeline.kit import load_kit

# Causes down, outcomes across, in raw units. About the published size, with one path of zero.
PLANTED = np.array([[0.12, 0.10, 0.05], [0.15, 0.08, 0.04], [0.0, -0.10, -0.06]])
CARRY_OVER = 0.3
CLIENTS_DIFFER = 0.08  # the standard deviation of their own slopes, and of their own levels
Simulated = tuple[int, int, float, dict[str, Column]]  # client, session, its rapport, and its exchanges


def simulate(
    random: np.random.Generator, clients: int, sessions: int = 4, exchanges: int = 30
) -> list[Simulated]:
    """Clients differ in level, in how they respond and in how long they talk.

    Empathy answers the client's last turn, and both it and the reply grow with the turn's length, so a model
    without the controls is biased. The noise is skewed, as scores are.
    """
    lengths = np.ceil(exchanges * random.lognormal(-0.18, 0.6, clients)).astype(int) + 1
    shape = (lengths.max(), clients, sessions)
    rapport = random.normal(0, 0.8, (clients, 1)) + random.normal(0, 0.6, (clients, sessions))
    earlier = (rapport.cumsum(axis=1) - rapport) / np.arange(sessions).clip(1)
    slopes = PLANTED + random.normal(0, CLIENTS_DIFFER, (clients, 1, 3, 3))
    level = random.normal(0, CLIENTS_DIFFER, (clients, 1, 3))
    words = random.integers(1, 40, (2, *shape)).astype(float)
    length = np.log1p(words[0]) - 2.9
    empathy, exploration = random.normal(0, 1, (2, *shape)) + 0.4 * length
    replies = random.exponential(1, (*shape, 3)) - 1 + level + 0.2 * length[..., None]
    for at in range(1, shape[0]):
        empathy[at] += 0.4 * replies[at - 1].mean(axis=-1)
        causes = np.stack([empathy[at], exploration[at], earlier], axis=-1)
        replies[at] += CARRY_OVER * replies[at - 1] + (causes[..., None] * slopes).sum(axis=-2)
    columns = {
        "empathy": empathy,
        "exploration": exploration,
        "therapist_words": words[0],
        "client_words": words[1],
    }
    columns |= {name: replies[..., place] for place, name in enumerate(OUTCOMES)}
    simulated = []
    for client, session in np.ndindex(clients, sessions):
        own = {name: values[: lengths[client], client, session] for name, values in columns.items()}
        simulated.append((client, session, 4 + float(rapport[client, session]), own))
    return simulated


def as_events(simulated: Simulated, random: np.random.Generator) -> Iterator[dict[str, Any]]:
    """With an utterance before each turn, and fields that a study skips, as a real log has."""
    client, number, rapport, columns = simulated
    size, session = len(columns["empathy"]), {"session": f"s{client}-{number}"}
    emotions = {name: random.normal(0, 1, size) for name in EMOTIONS}
    for outcome, names in NEGATIVE.items():
        stray = np.mean([emotions[name] for name in names], axis=0)
        emotions |= {name: emotions[name] - stray + columns[outcome] for name in names}
    rows = {name: values.round(3).tolist() for name, values in (columns | emotions).items()}
    signals = {f"signal_number_{n}": 0.1234 for n in range(12)}
    yield session | {
        "type": "session_started",
        "started_at": f"{2000 + number}-01-01T00:00:00+00:00",
        "particulars": {"client": f"c{client}"},
    }
    for at in range(size):
        therapist = {name: rows[name][at] for name in ("empathy", "exploration")}
        reply = {
            "disclosure": rows["disclosure"][at],
            "emotions": {name: rows[name][at] for name in EMOTIONS},
        }
        for place, (role, scores) in enumerate({"therapist": therapist, "client": reply}.items()):
            said = session | {
                "turn": 2 * at + place,
                "role": role,
                "text": "word " * int(rows[f"{role}_words"][at]),
            }
            yield said | {"type": "utterance"}
            yield said | {"type": "turn", "scores": scores, "signals": signals}
    yield session | {"type": "summary", "ratings": {"rapport": rapport}}


def as_table(simulated: list[Simulated]) -> Table:
    """Skips the events, which would take most of the time."""
    parts = []
    ratings: list[float] = []
    for _, number, rapport, columns in simulated:
        ratings = [*ratings[:number], rapport]
        previous = {
            now: np.r_[np.nan, columns[name][:-1]] for name, now in zip(OUTCOMES, PREVIOUS, strict=True)
        }
        earlier = np.full(len(columns["empathy"]), np.mean(ratings[:-1]) if number else np.nan)
        parts.append(columns | previous | {"rapport": earlier})
    client = np.repeat([one[0] for one in simulated], [len(part["rapport"]) for part in parts])
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Table([], [], client, client, joined, [], [])


def coverage(clients: int, studies: int, seed: int = 0) -> tuple[Column, Column, Column]:
    """For each path: its planted beta, the mean estimate, and the share of intervals that held the planted one."""
    random = np.random.default_rng(seed)
    everyone = as_table(simulate(random, 3000)).columns
    spread = {name: np.nanstd(values) for name, values in everyone.items()}
    planted = (
        PLANTED * [[spread[cause] / spread[outcome] for outcome in OUTCOMES] for cause in CAUSES]
    ).ravel()
    fits = (fit_paths(as_table(simulate(random, clients)), []) for _ in range(studies))
    found = [[(path.beta, path.low, path.high) for path in fit.paths] for fit in fits]
    beta, low, high = np.transpose(found, (2, 0, 1))
    return planted, beta.mean(axis=0), ((low <= planted) & (planted <= high)).mean(axis=0)


def _coverage(options: argparse.Namespace) -> None:
    for clients in (5, 12, 40):
        planted, mean, held = coverage(clients, options.studies, seed=clients)
        print(
            f"{clients} clients: intervals held {held.mean():.1%} (by path {held.min():.1%} to {held.max():.1%}); "
            f"the mean estimate was at most {abs(mean - planted).max():.3f} from the planted beta",
            flush=True,
        )


def _size(options: argparse.Namespace) -> None:
    random, events, turns = np.random.default_rng(0), options.folder / "events.jsonl", 0
    options.folder.mkdir(exist_ok=True)
    with events.open("w") as file:
        for session in tqdm(simulate(random, 500, 4, 255), "simulating", mininterval=10):
            turns += 2 * len(session[3]["empathy"])
            file.writelines(json.dumps(event) + "\n" for event in as_events(session, random))
    outputs = [f"--output={options.folder / f'study.{form}'}" for form in ("html", "csv", "json")]
    subprocess.run([Path(sys.executable).with_name("rupturewatch"), "study", events, *outputs], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{turns:,} turns, {events.stat().st_size / 1e9:.1f} GB of events: "
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss / 1024:.0f} MB at most"
    )


def _from_labels(id: str, conversation: Labelled) -> Session:
    def event(number: int) -> str:
        turn = conversation.turns[number]
        scores = {name: getattr(turn.labels, name) for name in ("empathy", "exploration", "disclosure")}
        scores["emotions"] = dict.fromkeys(EMOTIONS, 0.0) | turn.labels.emotions
        said = {"turn": number, "role": turn.role, "text": turn.text}
        return json.dumps({"type": "turn", "session": id, **said, "scores": scores})

    return sources.from_log(id, map(event, range(len(conversation.turns))))


def _public(options: argparse.Namespace) -> None:
    train, dev = (
        read_labelled(options.corpus / "conversations" / f"public-{part}.jsonl") for part in ("train", "dev")
    )
    if options.events:
        scored = sources.read_events(options.events)
    else:
        kit = load_kit("balanced")
        logs = (analyse_labelled(kit, one) for one in tqdm(dev, mininterval=10))
        scored = [sources.from_events(str(number), log) for number, log in enumerate(logs)]
    labelled = [_from_labels(str(number), one) for number, one in enumerate(train + dev)]
    studies = {
        "public-dev, the scorer's scores": scored,
        "public-dev, model-labelled": labelled[len(train) :],
        "public-train and public-dev, model-labelled": labelled,
    }
    for name, sessions in studies.items():
        table = tabulate(sessions)
        findings = find(table)
        print(f"\n# {name}", *findings.scorers, findings.sample, as_text(findings), *findings.notes, sep="\n")
        if findings.pca:
            print(f"Three components hold {sum(findings.pca.explained[:3]):.0%} of the variance.")
        # A longer reply is one way that a therapist's turn may work, and the model holds that still.
        free = replace(table, columns=table.columns | {"client_words": np.ones(len(table.client))})
        print("Without the control for the reply's length:")
        for path in fit_paths(free, []).paths:
            print(f"  {path.source} -> {path.to} {path.beta:+.3f} ({path.low:+.3f} to {path.high:+.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("coverage").add_argument("--studies", type=int, default=500)
    parts.add_parser("size").add_argument("folder", type=Path, help="gets about 1 GB of simulated events")
    public = parts.add_parser("public")
    public.add_argument("corpus", type=Path)
    public.add_argument("--events", type=Path, help="`analyze`'s events for public-dev, to save scoring it")
    options = parser.parse_args()
    {"coverage": _coverage, "size": _size, "public": _public}[options.part](options)


if __name__ == "__main__":
    main()
