"""`python -m benchmarks.hearing SHARED`: errors, roles and speed, beside stock faster-whisper."""

import argparse
import runpy
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from faster_whisper import WhisperModel
from tqdm import tqdm

from live.archive.recordings import open_recording
from live.pipeline.analysis import analyse_audio
from live.pipeline.kit import Kit, load_kit
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import Stream
from models.speech.fetch import whisper_folder
from models.speech.sound import Samples, Words

REQUEST = Stream("benchmark", "benchmark", True, 1)


def remembering(kit: Kit, heard: dict[bytes, tuple[Samples, Words]]) -> Kit:
    """Its recogniser hears the same samples only once."""
    speech = kit.speech()

    def transcribe(utterances: Sequence[Samples]) -> list[Words]:
        new = [audio for audio in utterances if audio.tobytes() not in heard]
        heard.update(
            {
                audio.tobytes(): (audio, words)
                for audio, words in zip(new, speech.transcribe(new), strict=True)
            }
        )
        return [heard[audio.tobytes()][1] for audio in utterances]

    return replace(kit, speech=lambda: replace(speech, transcribe=transcribe))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="holds audio/ and tools/score.py")
    parser.add_argument("--model", default="base")
    parser.add_argument(
        "--stock", type=int, default=8, metavar="N", help="run it on the first N recordings only"
    )
    parser.add_argument("--recordings", type=int, metavar="N", help="take only the first N")
    options = parser.parse_args()
    score = runpy.run_path(str(options.shared / "tools/score.py"))["score_audio"]
    kit = load_kit("balanced", options.model)
    stock = WhisperModel(str(whisper_folder(options.model)), "cpu", compute_type="int8")
    cases: dict[str, list[tuple[str, list[Any]]]] = {"analyze": [], "live": [], "stock": []}
    seconds: dict[str, list[float]] = {"audio": [], "analyze": [], "stock": []}
    for path in tqdm(sorted((options.shared / "audio").glob("*.mp3"))[: options.recordings]):
        recording, reference = open_recording(path), path.with_suffix(".txt").read_text()
        heard: dict[bytes, tuple[Samples, Words]] = {}
        own, began = remembering(kit, heard), time.perf_counter()
        events = list(analyse_audio(own, REQUEST, recording.frames, lambda at: None))
        seconds["analyze"].append(time.perf_counter() - began)
        seconds["audio"].append(recording.seconds or 0)
        cases["analyze"].append((reference, msgspec.to_builtins(events)))
        if len(cases["stock"]) < options.stock:
            began = time.perf_counter()
            texts = [part.text for audio, _ in heard.values() for part in stock.transcribe(audio, "en")[0]]
            seconds["stock"].append(time.perf_counter() - began)
            cases["stock"].append(
                (reference, [{"type": "utterance", "role": "", "text": text} for text in texts])
            )
        # As a room would send it, and with each role as it was first published.
        pipeline = Pipeline(own, Checkpoint.opening(REQUEST))
        events = [
            *(event for frame in recording.frames() for event in pipeline.hear([frame])),
            *pipeline.finish(),
        ]
        cases["live"].append((reference, msgspec.to_builtins(events)))

    print(f"Whisper {options.model}, {sum(seconds['audio']) / 60:.0f} minutes")
    print(
        "analyze:",
        score(cases["analyze"]),
        f"{sum(seconds['analyze']) / sum(seconds['audio']):.3f} s a second",
    )
    print("live:", score(cases["live"]))
    if both := len(cases["stock"]):
        audio, ours, theirs = (sum(seconds[name][:both]) for name in ("audio", "analyze", "stock"))
        print(f"on the first {both} ({audio / 60:.0f} minutes):")
        print(
            f"  whole pipeline: errors {score(cases['analyze'][:both])['wer']}, {ours / audio:.3f} s a second"
        )
        print(f"  stock transcribe(): errors {score(cases['stock'])['wer']}, {theirs / audio:.3f} s a second")
        print(f"  {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
