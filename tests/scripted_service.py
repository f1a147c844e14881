"""`rupturewatch serve` with the scripted models. Files in the folder named by FAULTS make them misbehave.

They wait on the line in `hold`, the scorer fails on the line in `scorer` and the recogniser on that in `recogniser`.
An empty file stands for every line. Each error quotes the line, as a real one might.
"""

import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import fakes
import sounds

from tui import loading
from tui.cli import main


def named(fault, text):
    with suppress(FileNotFoundError):
        return Path(os.environ["FAULTS"], fault).read_text() in ("", text)
    return False


def meet(fault, text):
    while named("hold", text):
        time.sleep(0.02)
    if named(fault, text):
        raise ValueError(text)


class Scorer(fakes.Scorer):
    def read(self, role, text, after=None):
        meet("scorer", text)
        return super().read(role, text, after)


def transcribe(utterances):
    found = sounds.speech().transcribe(utterances)
    for words in found:
        meet("recogniser", words.text)
    return found


kit, speech = fakes.kit(), replace(sounds.speech(), transcribe=transcribe)
loading.kit = lambda options: replace(kit, text=replace(kit.text, scorer=Scorer()), speech=lambda: speech)
sys.exit(main(["serve", *sys.argv[1:]]))
