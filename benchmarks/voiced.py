"""`python -m benchmarks.voiced CORPUS`: what written-dev's alerts lose by being spoken and heard. Needs piper-tts."""

import argparse
import bisect
import tempfile
from pathlib import Path

from msgspec.structs import replace
from tqdm import tqdm

from detectors.evaluation.figures import figures
from detectors.evaluation.labelled import Labelled
from detectors.evaluation.tally import tally
from detectors.events import Alert, Event, Turn
from live.archive.labelled import read_labelled
from live.archive.recordings import open_recording
from live.pipeline.analysis import analyse_audio, analyse_labelled
from live.pipeline.kit import Kit, load_kit
from live.protocol import Stream
from scripts.voicing import voice


def heard_alerts(kit: Kit, conversation: Labelled, path: Path) -> list[Event]:
    """Each is renumbered to the written turn that was being spoken in the middle of its own."""
    starts = voice(((turn.role, turn.text) for turn in conversation.turns), path)
    events = list(
        analyse_audio(kit, Stream("voiced", "voiced", True, 1), open_recording(path).frames, lambda at: None)
    )
    middles = {e.turn: ((e.start or 0) + (e.end or 0)) / 2 for e in events if isinstance(e, Turn)}
    return [
        replace(e, turn=bisect.bisect(starts, middles[e.turn]) - 1) for e in events if isinstance(e, Alert)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth conversation")
    options = parser.parse_args()
    conversations = read_labelled(options.corpus / "conversations/written-dev.jsonl")[:: options.every]
    kit = load_kit("balanced", "base")
    with tempfile.TemporaryDirectory() as folder:
        runs = {
            "text": [tally(one, analyse_labelled(kit, one)) for one in conversations],
            "voiced": [
                tally(one, heard_alerts(kit, one, Path(folder, "a.opus"))) for one in tqdm(conversations)
            ],
        }
    for name, tallies in runs.items():
        found = figures(tallies)
        for row in ("rupture.events", "rupture.f1", "interpolation.events", "interpolation.f1"):
            print(name, row, "{:.3f} ({:.2f} to {:.2f})".format(*found[row]) if row in found else "none")


if __name__ == "__main__":
    main()
