"""`python -m scripts.voice_demo [TRANSCRIPT...]` voices each, by default the demo's, as an Opus file beside it."""

import sys
from pathlib import Path

from live.archive.transcripts import read_transcripts
from scripts.voicing import voice

DEMO = Path(__file__).parent.parent / "tui" / "demo" / "scene.txt"

if __name__ == "__main__":
    for path in [*map(Path, sys.argv[1:])] or [DEMO]:
        voice(
            [(str(line.role), line.text) for line in read_transcripts(path)[0].lines],
            path.with_suffix(".opus"),
        )
