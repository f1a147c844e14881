"""`/healthz` and `/metrics`. Neither holds a name, a code or anything that was said."""

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import get_args
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from detectors.events import Alert
from detectors.labels import Kind
from live import access
from live.archive.store import Store
from live.home import is_loopback
from live.protocol import Refused
from live.server.listener import Listener
from live.server.logins import Logins
from live.server.room import Room

ANSWER_SECONDS = 5  # for the store, and for the workers' queue
NO_PAGES = "Rupturewatch is running. It has no web pages: give this address to `rupturewatch pair`.\n"
PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


class Monitoring(Collector):
    def __init__(self, store: Store, listener: Listener, logins: Logins, rooms: Mapping[str, Room]) -> None:
        self._store, self._listener, self._logins, self._rooms = store, listener, logins, rooms
        # None can wait until a room has needed the recogniser.
        self.unrecognised: Callable[[], int] = lambda: 0
        self._alerts = {(kind, level): 0 for kind in get_args(Kind) for level in ("alert", "note")}
        self._reading, self._counting = _Shared(), _Shared()
        self._utterances = 0.0
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def count(self, alert: Alert) -> None:
        self._alerts[alert.kind, alert.level] += 1

    async def answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """None for a websocket."""
        match urlsplit(request.path).path:
            case "/healthz" if await self._reading.run(lambda: len(self._store.newest(math.inf, 1))) is None:
                return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "the archive cannot be read\n")
            case "/healthz":
                return connection.respond(HTTPStatus.OK, "ok\n")
            case "/metrics":
                return await self._refusal(connection, request) or await self._metrics(connection)
            case _ if "Upgrade" not in request.headers:  # somebody has tried the address in a browser
                return connection.respond(HTTPStatus.NOT_FOUND, NO_PAGES)
        return None

    def collect(self) -> Iterator[Metric]:
        rooms = list(self._rooms.values())
        yield GaugeMetricFamily("rupturewatch_rooms", "Rooms that are sending.", len(rooms))
        yield GaugeMetricFamily(
            "rupturewatch_lag_seconds",
            "Sound waiting to be heard, in the room that is furthest behind.",
            max((room.lag for room in rooms), default=0),
        )
        depth = GaugeMetricFamily(
            "rupturewatch_queue_depth",
            "Frames and lines in the rooms' intake, and utterances waiting for recognition.",
            labels=["queue"],
        )
        depth.add_metric(["intake"], sum(len(room.intake.waiting) for room in rooms))
        depth.add_metric(["recognition"], self._utterances)
        alerts = CounterMetricFamily("rupturewatch_alerts", "Alerts raised live.", labels=["kind", "level"])
        for labels, count in self._alerts.items():
            alerts.add_metric(labels, count)
        connections = GaugeMetricFamily("rupturewatch_connections", "Open connections.", labels=["state"])
        for state, count in self._listener.counts.items():
            connections.add_metric([state], count)
        yield from (depth, alerts, connections)
        yield CounterMetricFamily(
            "rupturewatch_refused_connections", "Connections beyond a limit.", self._listener.refusals
        )
        yield CounterMetricFamily(
            "rupturewatch_failed_logins", "Wrong tokens and pairing codes.", self._logins.failures.total
        )

    async def _refusal(self, connection: ServerConnection, request: Request) -> Response | None:
        if is_loopback(peer := self._listener.visit(connection.remote_address).peer):
            return None
        scheme, _, token = "".join(request.headers.get_all("Authorization")).partition(" ")
        with suppress(Refused):
            if scheme.lower() == "bearer" and token.isascii():
                if access.may(await self._logins.bearer(peer, token.strip()), "monitor"):
                    return None
                return connection.respond(
                    HTTPStatus.FORBIDDEN, "this needs the role administrator or consumer\n"
                )
        response = connection.respond(HTTPStatus.UNAUTHORIZED, "this needs a bearer token\n")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def _metrics(self, connection: ServerConnection) -> Response:
        utterances = await self._counting.run(self.unrecognised)
        self._utterances = math.nan if utterances is None else utterances
        response = connection.respond(HTTPStatus.OK, generate_latest(self._registry).decode())
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = PROMETHEUS_TEXT
        return response


class _Shared:
    """Work in one thread at most, however many ask while it is stuck."""

    _running: asyncio.Task[int | None] | None = None

    async def run(self, work: Callable[[], int]) -> int | None:
        """None if it fails or is late."""

        def attempt() -> int | None:
            with suppress(Exception):
                return work()
            return None

        if not self._running or self._running.done():
            self._running = asyncio.create_task(asyncio.to_thread(attempt))
        done, _ = await asyncio.wait([self._running], timeout=ANSWER_SECONDS)
        return done.pop().result() if done else None
