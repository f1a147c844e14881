import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import servers
import sounds

from live.pipeline.workers.sharing import Sharing


@pytest.fixture
def server():
    with closing(servers.QueueServer()) as own:
        own.start()
        yield own


class WorkerProcess:
    def __init__(self, folder, url, model, held, fails_on):
        folder.mkdir()
        self.gate, self._out, self._err = folder / "gate", folder / "out", folder / "err"
        if held:
            self.gate.touch()
        environment = {"RUPTUREWATCH_QUEUE": url, "GATE": str(self.gate), "FAILS_ON": fails_on}
        command = [sys.executable, Path(servers.__file__).with_name("scripted_worker.py"), "--model", model]
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(command, env=os.environ | environment, stdout=out, stderr=err)

    def begun(self):
        return self._out.read_text().splitlines()

    def said(self):
        return self._err.read_text()


@pytest.fixture
def worker(server, tmp_path):
    """Starts a real worker process. One that is `held` answers nothing until its gate is removed."""
    started = []

    def start(url=server.url, model="scripted", held=False, fails_on=""):
        started.append(WorkerProcess(tmp_path / f"worker-{len(started)}", url, model, held, fails_on))
        return started[-1]

    yield start
    for one in started:
        one.process.kill()
        one.process.wait()


class Sharer:
    """A service's recogniser. With `at_once=0` its own Whisper is always too busy to help a worker."""

    def __init__(self, url, at_once, fails_on):
        def transcribe(utterances):
            (words,) = sounds.speech().transcribe(utterances)
            self.here.append(words.text)
            if words.text == fails_on:
                raise ValueError
            return [words]

        self.here, self.told = [], []
        own = replace(sounds.speech(), transcribe=transcribe, at_once=at_once)
        self.sharing = Sharing(url, own, self.told.append)
        self.speech = self.sharing.speech

    def hear(self, *lines):
        utterances = [(sounds.sound((0, line, 0.5)) / 32768).astype("float32") for line in lines]
        return [words.text for words in self.speech.transcribe(utterances)]

    def has_workers(self, count):
        servers.wait_for(lambda: self.told[-1] == f"workers recognising speech: {count}")
        return self


@pytest.fixture
def sharer(server, worker):
    made = []

    def make(url=server.url, at_once=0, fails_on=""):
        made.append(Sharer(url, at_once, fails_on))
        return made[-1]

    yield make
    server.kill()  # so that a failed test leaves nobody waiting for a worker
    for one in made:
        one.sharing.close()
