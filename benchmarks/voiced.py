"""`python -m benchmarks.voiced CORPUS WORK`: what written-dev's alerts lose by being spoken. Needs piper-tts."""

import argparse
import bisect
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from tqdm import tqdm

from detectors.evaluation.figures import figures
from detectors.evaluation.labelled import Labelled
from detectors.evaluation.tally import Tally, tally
from detectors.events import Alert, Event, Turn, parse
from live.archive.labelled import read_labelled
from live.archive.recordings import open_recording
from live.pipeline.analysis import analyse_audio, analyse_labelled
from live.pipeline.kit import Kit, load_kit
from live.protocol import Stream
from scripts.voicing import voice

REQUEST = Stream("voiced", "voiced", True, 1)


class Voiced(msgspec.Struct):
    starts: list[float]  # of the written turns
    events: list[dict[str, Any]]


def voiced(kit: Kit, conversation: Labelled, kept: Path) -> Voiced:
    if not kept.exists():
        sound = kept.with_name("sound.opus")
        starts = voice(((turn.role, turn.text) for turn in conversation.turns), sound)
        events = analyse_audio(kit, REQUEST, open_recording(sound).frames, lambda at: None)
        kept.write_bytes(msgspec.json.encode(Voiced(starts, msgspec.to_builtins(list(events)))))
    return msgspec.json.decode(kept.read_bytes(), type=Voiced)


def heard_alerts(heard: Voiced) -> list[Event]:
    """Each is renumbered to the written turn that was being spoken in the middle of its own."""
    events = [parse(fields) for fields in heard.events]
    middles = {e.turn: ((e.start or 0) + (e.end or 0)) / 2 for e in events if isinstance(e, Turn)}
    return [
        replace(e, turn=bisect.bisect(heard.starts, middles[e.turn]) - 1)
        for e in events
        if isinstance(e, Alert)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for what has been heard, so that a run resumes")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth conversation")
    options = parser.parse_args()
    conversations = read_labelled(options.corpus / "conversations/written-dev.jsonl")
    kit = load_kit("balanced", "base")
    options.work.mkdir(parents=True, exist_ok=True)
    runs: dict[str, list[Tally]] = {"text": [], "voiced": []}
    for number, one in tqdm(list(enumerate(conversations))[:: options.every]):
        runs["text"].append(tally(one, analyse_labelled(kit, one)))
        runs["voiced"].append(tally(one, heard_alerts(voiced(kit, one, options.work / f"{number}.json"))))
    for name, tallies in runs.items():
        found = figures(tallies)
        for row in ("rupture.events", "rupture.f1", "interpolation.events", "interpolation.f1"):
            print(name, row, "{:.3f} ({:.2f} to {:.2f})".format(*found[row]) if row in found else "none")


if __name__ == "__main__":
    main()
