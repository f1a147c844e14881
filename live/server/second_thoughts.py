"""Asks a language model for a suggestion after the alert and the built-in one have gone out."""

from concurrent.futures import ThreadPoolExecutor

from detectors.events import Alert
from detectors.session import Detectors
from live.archive.store import Store
from live.pipeline.advice import from_endpoint
from live.pipeline.kit import Kit
from live.server.failures import describe, log
from models.language.endpoint import Endpoint


class SecondThoughts:
    def __init__(self, endpoint: Endpoint | None, store: Store, kit: Kit) -> None:
        self._endpoint, self._store, self._kit = endpoint, store, kit
        self._thread = ThreadPoolExecutor(1, "suggestions")

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def ask(self, session: str, alert: Alert) -> None:
        if self._endpoint and not alert.rescored:
            self._thread.submit(self._suggest, self._endpoint, session, alert)

    def _suggest(self, endpoint: Endpoint, session: str, alert: Alert) -> None:
        try:
            history = self._store.history(session).before(alert.turn + 1)
            suggestion = from_endpoint(endpoint, Detectors(self._kit.text, self._kit.limits, history), alert)
            self._store.append(session, [suggestion])
        except Exception as error:
            log.error("no suggestion from the language model: %s", describe(error))
