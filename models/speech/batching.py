"""Shares one recogniser among all rooms, first come first served."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from models.speech.sound import Samples, Words

MOST_TOGETHER = 4  # a larger batch is hardly quicker, and its first utterance waits for its last


class Batcher:
    """Utterances are batched only while more are waiting than there are workers."""

    def __init__(self, recognise: Callable[[Sequence[Samples]], list[Words]], workers: int) -> None:
        self._recognise, self._workers = recognise, workers
        self._pool = ThreadPoolExecutor(workers, "whisper")
        self._waiting: deque[tuple[Samples, Future[Words]]] = deque()
        self._lock = threading.Lock()

    def __call__(self, utterances: Sequence[Samples]) -> list[Words]:
        jobs = [(audio, Future[Words]()) for audio in utterances]
        with self._lock:
            self._waiting += sorted(jobs, key=lambda job: -len(job[0]))  # like lengths decode best together
        for _ in jobs:
            self._pool.submit(self._work)
        return [words.result() for _, words in jobs]

    def waiting(self) -> int:
        """Utterances that no worker has begun."""
        return len(self._waiting)

    def _work(self) -> None:
        with self._lock:
            count = min(math.ceil(len(self._waiting) / (self._workers + 1)), MOST_TOGETHER)
            jobs = [self._waiting.popleft() for _ in range(count)]
        if jobs:
            self._run(jobs)

    def _run(self, jobs: list[tuple[Samples, Future[Words]]]) -> None:
        try:
            found = self._recognise([audio for audio, _ in jobs])
        except Exception as error:
            if len(jobs) == 1:
                return jobs[0][1].set_exception(error)
            for job in jobs:  # so that one room's failure is not another's
                self._run([job])
            return
        for (_, words), result in zip(jobs, found, strict=True):
            words.set_result(result)
