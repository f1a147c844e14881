"""Talks to the service, and reconnects by itself without losing or repeating anything."""

from detectors.events import Alert, AlertUpdated, Event, Suggestion, Summary, Turn
from live.client.chat import Chat
from live.client.link import Unreachable
from live.client.public import BlockingChat, BlockingClient, Client
from live.protocol import Checked, Refused

__all__ = [
    "Alert",
    "AlertUpdated",
    "BlockingChat",
    "BlockingClient",
    "Chat",
    "Checked",
    "Client",
    "Event",
    "Refused",
    "Suggestion",
    "Summary",
    "Turn",
    "Unreachable",
]
