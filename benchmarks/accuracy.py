"""`python -m benchmarks.accuracy CORPUS [--fp32 FILE]`: the dev files as given, rewritten, and by keywords."""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from tqdm import tqdm

from benchmarks import rewrites
from benchmarks.keywords import keyword_alerts
from detectors.evaluation.figures import figures
from detectors.evaluation.labelled import Labelled
from detectors.evaluation.tally import Tally, tally
from detectors.events import Alert, Event
from live.archive.labelled import read_labelled
from live.pipeline.analysis import analyse_labelled
from live.pipeline.kit import load_kit
from models.runtime import WEIGHTS
from models.text.shipped import load_scorer

Run = list[tuple[Labelled, list[Event]]]

REWRITES: dict[str, Callable[[Labelled], Labelled]] = {
    "plain": rewrites.without_punctuation,
    "live turns": rewrites.as_heard_live,
    "names": rewrites.other_names,
    "genders": rewrites.other_gender,
    "dialect": rewrites.other_dialect,
}
SWAPS = ("names", "genders", "dialect")


def _run(condition: str, conversations: list[Labelled], fp32: Path | None) -> Run:
    kit = load_kit("balanced")
    if condition == "fp32" and fp32:
        kit = replace(kit, text=replace(kit.text, scorer=load_scorer(WEIGHTS, fp32)))
    rewritten = [REWRITES.get(condition, lambda same: same)(one) for one in conversations]
    # A conversation that the rewrite leaves alone would only give the same events again.
    return [
        (new, [] if condition in REWRITES and new == old else analyse_labelled(kit, new))
        for old, new in zip(conversations, rewritten, strict=True)
    ]


def _table(columns: dict[str, list[Tally]]) -> None:
    found = {name: figures(tallies) for name, tallies in columns.items()}
    print(f"\n| figure | {' | '.join(found)} |\n|{'---|' * (len(found) + 1)}")
    for row in dict.fromkeys(name for own in found.values() for name in own):
        cells = (
            "{:.3f} ({:.2f} to {:.2f})".format(*own[row]) if row in own else "" for own in found.values()
        )
        print(f"| {row} | {' | '.join(cells)} |")


def _alerts(run: Run) -> set[tuple[int, str]]:
    raised = ((n, event) for n, (_, events) in enumerate(run) for event in events if isinstance(event, Alert))
    return {(n, alert.id) for n, alert in raised if alert.level == "alert"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--fp32", type=Path, help="scorer-fp32.onnx, from training's work folder")
    parser.add_argument("--rewrites", nargs="*", choices=REWRITES, default=REWRITES, help="default: all")
    options = parser.parse_args()
    public, written = (
        read_labelled(options.corpus / f"conversations/{n}-dev.jsonl") for n in ("public", "written")
    )
    both, conditions = public + written, [*(["fp32"] if options.fp32 else []), "shipped", *options.rewrites]
    with ProcessPoolExecutor() as pool:
        done = tqdm(pool.map(_run, conditions, repeat(both), repeat(options.fp32)), total=len(conditions))
        runs = dict(zip(conditions, done, strict=True))
    for name, run in runs.items():
        runs[name] = [own if own[1] else same for own, same in zip(run, runs["shipped"], strict=True)]
    runs["keywords"] = [(one, keyword_alerts(one)) for one in both]
    tallies = {name: [tally(*pair) for pair in run] for name, run in runs.items()}

    files = {"public-dev": slice(len(public)), "written-dev": slice(len(public), None)}
    _table(
        {
            f"{file}, {name}": tallies[name][part]
            for file, part in files.items()
            for name in ("shipped", "keywords")
        }
    )
    for name in conditions:
        found = figures(tallies[name])
        line = ", ".join(
            f"{kind} F1 {found[f'{kind}.f1'].value:.3f}" for kind in ("rupture", "interpolation", "risk")
        )
        before, after = _alerts(runs["shipped"]), _alerts(runs[name])
        moved = f"; of {len(before)} alerts {len(before - after)} lost, {len(after - before)} gained" * (
            name in SWAPS
        )
        print(f"both files, {name}: {line}{moved}")


if __name__ == "__main__":
    main()
