"""The worker's side: as many threads as its Whisper can use, each taking one utterance at a time."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache

from live.pipeline.workers.connection import QueueError, Unreachable
from live.pipeline.workers.queue import BEAT_SECONDS, Answer, Job, Queue, samples
from models.speech.loading import SpeechModels


class Worker:
    def __init__(self, url: str, speech: SpeechModels, tell: Callable[[str], None]) -> None:
        self._queue, self._speech = Queue(url, "worker", speech.name), speech
        self._tell, self._tell_once, self._told = tell, cache(tell), ""
        self._held: set[Job] = set()
        self._lock = threading.Lock()
        self._stopping = False
        self.recognised = 0

    def stop(self) -> None:
        """Safe in a signal handler. `run` returns once what is held has been answered."""
        self._stopping = True

    def run(self) -> None:
        with ThreadPoolExecutor(self._speech.at_once, "worker") as threads:
            working = {threads.submit(self._work) for _ in range(self._speech.at_once)}
            try:
                while working:
                    self._beat()
                    done, working = wait(working, BEAT_SECONDS, FIRST_EXCEPTION)
                    for thread in done:
                        thread.result()
            finally:
                self.stop()
        with suppress(QueueError):
            self._queue.leave()

    def _beat(self) -> None:
        with self._lock:
            held = list(self._held)
        try:
            whispers = self._queue.beat()
            self._queue.hold(held)
        except QueueError as error:
            news = f"{error}; trying again"
        else:
            if self._speech.name in whispers:
                news = "working for the service"
            elif whispers:
                news = f"the service has another Whisper, so this worker is idle; start it with --model {min(whispers)}"
            else:
                news = "waiting for a service"
        if news != self._told:
            self._tell(news)
        self._told = news

    def _work(self) -> None:
        while not self._stopping:
            try:
                if job := self._queue.take():
                    self._do(job)
            except QueueError as error:  # the service still has the sound
                if not isinstance(error, Unreachable):
                    self._tell_once(str(error))
                time.sleep(BEAT_SECONDS)

    def _do(self, job: Job) -> None:
        with self._lock:
            self._held.add(job)
        try:
            sound = self._queue.sound(job)
            self._queue.answer(job, Answer() if sound is None else self._recognise(sound))
        finally:
            with self._lock:
                self._held.discard(job)

    def _recognise(self, sound: bytes) -> Answer:
        try:
            (words,) = self._speech.transcribe([samples(sound)])
        except Exception as error:  # its message might quote the words
            self._tell(f"failed on an utterance ({type(error).__name__})")
            return Answer(error=type(error).__name__)
        with self._lock:
            self.recognised += 1
        return Answer(words)
