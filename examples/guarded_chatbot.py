"""A toy chatbot that checks each draft before it sends one. Type to it; give it a program's token."""

import sys
from collections.abc import Iterator

from live.client import Alert, BlockingClient

PLAIN_REPLY = "Could you tell me more about that?"
RISK_REPLY = "That sounds serious. Are you safe right now? I would like to bring in a person."


def drafts(message: str) -> Iterator[str]:
    """Put your language model here. This one jumps to a conclusion first."""
    yield "You are furious."
    yield "What has that been like for you?"


with BlockingClient().chat("Chatbot", consent=True) as chat:
    for message in map(str.strip, sys.stdin):
        caused = chat.say("client", message)
        if any(isinstance(event, Alert) and event.kind == "risk" for event in caused):
            reply = RISK_REPLY
        else:
            reply = next((draft for draft in drafts(message) if not chat.check(draft).alerts), PLAIN_REPLY)
        chat.say("therapist", reply)
        print(reply, flush=True)
