"""`rupturewatch evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from detectors.evaluation.figures import figures
from detectors.evaluation.labelled import Labelled
from detectors.evaluation.tally import tally
from live.archive.labelled import read_labelled
from live.pipeline.analysis import analyse_labelled
from live.pipeline.kit import load_kit
from tui import options as shared
from tui.material import naming
from tui.terminal import progress, tell

FEW_CONVERSATIONS = 30


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    shared.alerting(parser)


def run(options: Namespace) -> None:
    conversations: list[Labelled] = []
    for path in options.files:
        with naming(path):
            conversations += read_labelled(path)
    kit, tallies = load_kit(options.sensitivity), []
    with progress("scoring", sum(len(one.turns) for one in conversations), "turn") as bar:
        for conversation in conversations:
            tallies.append(tally(conversation, analyse_labelled(kit, conversation)))
            bar.update(len(conversation.turns))
    found = figures(tallies)
    if options.format == "json":
        print(json.dumps({name: figure._asdict() for name, figure in found.items()}, indent=1))
    else:
        print(f"{'figure':<34}{'value':>7}  95% interval")
        for name, (value, low, high) in found.items():
            counted = name == "hours" or name.endswith(".events")
            print(
                f"{name:<34}{value:>7g}" if counted else f"{name:<34}{value:>7.2f}  {low:.2f} to {high:.2f}"
            )
    if len(conversations) < FEW_CONVERSATIONS:
        tell(
            f"the intervals come from resampling only {len(conversations)} conversations, so they may be too narrow"
        )
