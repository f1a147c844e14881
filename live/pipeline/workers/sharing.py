"""The service's side: utterances go to the workers, and its own Whisper takes whatever they do not."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache

from live.pipeline.workers.connection import QueueError, Unreachable
from live.pipeline.workers.queue import BEAT_SECONDS, Job, Queue
from models.speech.loading import SpeechModels
from models.speech.sound import Samples, Words

MOST_IN_QUEUE = 64  # each has a thread and a connection here
LOOK_SECONDS = 0.25  # a free worker begins well within this
PATIENCE_SECONDS = 20  # longer than the longest utterance: a worker that needs more has hung, or is no help


class Sharing:
    def __init__(self, url: str, own: SpeechModels, tell: Callable[[str], None]) -> None:
        self._queue, self._own = Queue(url, "service", own.name), own
        self._tell, self._tell_once = tell, cache(tell)
        self._threads = ThreadPoolExecutor(MOST_IN_QUEUE, "queue")
        self._free_here = threading.Semaphore(own.at_once)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._workers, self._told, self._unanswered = 0, "", 0
        self._look()
        threading.Thread(target=self._keep_looking, name="workers", daemon=True).start()

    @property
    def speech(self) -> SpeechModels:
        return replace(self._own, transcribe=self._transcribe, waiting=lambda: self._unanswered)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown()

    def _transcribe(self, utterances: Sequence[Samples]) -> list[Words]:
        """A room waits for this before it goes on, and the answers come in the order asked."""
        self._count(len(utterances))
        coming = [self._threads.submit(self._recognise, audio) for audio in utterances]
        for words in coming:
            words.add_done_callback(lambda _: self._count(-1))
        return [words.result() for words in coming]

    def _count(self, change: int) -> None:
        with self._lock:
            self._unanswered += change

    def _recognise(self, audio: Samples) -> Words:
        try:
            while self._workers:
                if words := self._see_through(self._queue.submit(audio), audio):
                    return words
        except Unreachable:
            pass  # the next beat says so
        except QueueError as error:
            self._tell_once(f"an utterance is recognised on this machine: {error}")
        return self._here(audio)

    def _see_through(self, job: Job, audio: Samples) -> Words | None:
        """None if the workers have gone, or the server has lost it."""
        overdue = time.monotonic() + PATIENCE_SECONDS
        try:
            while not (answer := self._queue.collect(job, LOOK_SECONDS)):
                if not self._workers or self._queue.is_lost(job):
                    self._queue.withdraw(job)
                    return None
                if self._free_here.acquire(blocking=False):
                    try:
                        if time.monotonic() > overdue or not self._queue.is_begun(job):
                            self._queue.withdraw(job)
                            return self._here(audio)
                    finally:
                        self._free_here.release()
        except QueueError:
            with suppress(QueueError):  # then it expires
                self._queue.withdraw(job)
            raise
        if not answer.words:  # the fault may be that machine's, and must not stop a room
            self._tell_once(
                f"a worker failed on an utterance ({answer.error}), so it is tried on this machine"
            )
        return answer.words or self._here(audio)

    def _here(self, audio: Samples) -> Words:
        return self._own.transcribe([audio])[0]

    def _keep_looking(self) -> None:
        while not self._closed.wait(BEAT_SECONDS):
            self._look()

    def _look(self) -> None:
        name, trouble = self._own.name, "no worker is taking utterances"
        try:
            whispers = self._queue.beat()
        except QueueError as error:
            whispers, trouble = [], str(error)
        for other in set(whispers) - {name}:
            self._tell_once(f"a worker has Whisper {other}, so it is not used; start it with --model {name}")
        workers = whispers.count(name)
        news = (
            f"workers recognising speech: {workers}"
            if workers
            else f"recognising on this machine alone: {trouble}"
        )
        if news != self._told:
            self._tell(news)
        self._workers, self._told = workers, news
