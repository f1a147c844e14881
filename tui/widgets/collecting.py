"""Keeps Python's full garbage collections, which take 30 ms or more, away from key presses."""

import gc
import time

QUIET_SECONDS = 10  # since the last key
ROUND_SECONDS = 60
NEVER = 2**30


class Collector:
    def __init__(self) -> None:
        self._thresholds = gc.get_threshold()
        self._pressed_at = self._collected_at = time.monotonic()

    def start(self) -> None:
        gc.set_threshold(*self._thresholds[:2], NEVER)

    def stop(self) -> None:
        gc.set_threshold(*self._thresholds)

    def pressed(self) -> None:
        self._pressed_at = time.monotonic()

    def collect_if_quiet(self) -> None:
        now = time.monotonic()
        if now - self._pressed_at > QUIET_SECONDS and now - self._collected_at > ROUND_SECONDS:
            gc.collect()
            self._collected_at = now
