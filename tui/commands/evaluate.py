"""`rupturewatch evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from detectors.evaluation.figures import Figure, figures
from detectors.evaluation.labelled import Labelled
from detectors.evaluation.tally import tally
from live.archive.labelled import read_labelled
from live.pipeline.advice import scored_by
from live.pipeline.analysis import analyse_labelled
from live.pipeline.kit import Kit, load_kit
from tui import language_options
from tui import options as shared
from tui.material import naming
from tui.terminal import progress, tell

FEW_CONVERSATIONS = 30
COLUMN = 24  # characters


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    shared.alerting(parser)
    language_options.add(parser)


def run(options: Namespace) -> None:
    endpoint = language_options.endpoint(options)
    conversations: list[Labelled] = []
    for path in options.files:
        with naming(path):
            conversations += read_labelled(path)
    kit, misses = load_kit(options.sensitivity), list[str]()
    # The endpoint goes first, so that a wrong address shows at once.
    theirs = _measure("asking", scored_by(endpoint, kit, misses.append), conversations) if endpoint else {}
    ours = _measure("scoring", kit, conversations)
    if options.format == "json":
        both = {"built_in": _plain(ours), "endpoint": _plain(theirs), "endpoint_misses": len(misses)}
        print(json.dumps(both if endpoint else _plain(ours), indent=1))
    else:
        _table({"built-in": ours, "endpoint": theirs} if endpoint else {"value": ours})
    for miss, count in Counter(misses).items():
        tell(f"{miss} ({count} of {sum(len(one.turns) for one in conversations)} turns)")
    if not kit.text.emotions:
        tell("emotion scoring is switched off, so the emotions' figures and mean_r are left out")
    if len(conversations) == 1:
        tell("the intervals come from resampling conversations, so with one they mean nothing")
    elif len(conversations) < FEW_CONVERSATIONS:
        tell(
            f"the intervals come from resampling only {len(conversations)} conversations, so they may be too narrow"
        )


def _measure(label: str, kit: Kit, conversations: list[Labelled]) -> dict[str, Figure]:
    tallies = []
    with progress(label, sum(len(one.turns) for one in conversations), "turn") as bar:
        for conversation in conversations:
            tallies.append(tally(conversation, analyse_labelled(kit, conversation)))
            bar.update(len(conversation.turns))
    return figures(tallies)


def _plain(found: dict[str, Figure]) -> dict[str, dict[str, float]]:
    return {name: figure._asdict() for name, figure in found.items()}


def _table(columns: dict[str, dict[str, Figure]]) -> None:
    rows = {"figure": [f"{title:>8}  95% interval" for title in columns]}
    for name in dict.fromkeys(name for found in columns.values() for name in found):
        rows[name] = [_cell(name, found[name]) if name in found else "" for found in columns.values()]
    for name, cells in rows.items():
        print(f"{name:<33}{' '.join(cell.ljust(COLUMN) for cell in cells)}".rstrip())


def _cell(name: str, figure: Figure) -> str:
    counted = name == "hours" or name.endswith(".events")
    return f"{figure.value:>8g}" if counted else "{:>8.2f}  {:.2f} to {:.2f}".format(*figure)
