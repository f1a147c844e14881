"""`rupturewatch worker` with the scripted recogniser. It prints each line that it begins on.

While the file named by GATE exists it answers nothing, and it fails on the line named by FAILS_ON.
"""

import os
import sys
import time
from dataclasses import replace

import sounds

from tui.cli import main
from tui.commands import worker


def transcribe(utterances):
    (words,) = sounds.speech().transcribe(utterances)
    print(words.text, flush=True)
    while os.path.exists(os.environ["GATE"]):
        time.sleep(0.02)
    if words.text == os.environ.get("FAILS_ON"):
        raise ValueError(words.text)
    return [words]


worker.load_speech = lambda name, _: replace(sounds.speech(), name=name, transcribe=transcribe)
sys.exit(main(["worker", *sys.argv[1:]]))
