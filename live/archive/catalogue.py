"""Keeps the tables beside the log in step with it, so that no listing has to read a log."""

import json
import time

import msgspec

from detectors.events import Alert, Escalated, Event, Particulars, SessionEnded, SessionStarted
from detectors.events.remarks import Acknowledged, Reassigned, Verdict
from live.archive.database import Transaction
from live.archive.names import fingerprint, folded


def as_json(value: msgspec.Struct) -> str:
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:  # a lone surrogate, which the database replaces
        return json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))


def enter(db: Transaction, event: Event, id: str) -> None:
    match event:
        case SessionStarted() | Reassigned():
            file_under(db, event.particulars, id)
        case SessionEnded():
            db.rows(
                "UPDATE sessions SET ended = ?, complete = ? WHERE id = ?", time.time(), +event.complete, id
            )
        case Alert(kind="risk"):
            db.rows("INSERT INTO ringing VALUES (?, ?, ?) ON CONFLICT DO NOTHING", id, event.id, time.time())
            db.rows("INSERT INTO unreviewed VALUES (?, ?) ON CONFLICT DO NOTHING", id, event.id)
        case Escalated():
            db.rows("UPDATE ringing SET since = NULL WHERE session = ? AND alert = ?", id, event.alert)
            db.rows("UPDATE sessions SET escalated = 1 WHERE id = ?", id)
        case Acknowledged() | Verdict():
            db.rows("DELETE FROM unreviewed WHERE session = ? AND alert = ?", id, event.alert)
            if isinstance(event, Acknowledged):
                db.rows("DELETE FROM ringing WHERE session = ? AND alert = ?", id, event.alert)


def file_under(db: Transaction, whose: Particulars, id: str) -> None:
    db.rows(
        "UPDATE sessions SET particulars = ?, trainee = ?, supervisor = ? WHERE id = ?",
        *(as_json(whose), folded(whose.trainee), folded(whose.supervisor), id),
    )
    if whose.client:
        db.rows("INSERT INTO clients VALUES (?, ?) ON CONFLICT DO NOTHING", id, fingerprint(whose.client))
    if "audio" not in whose.consent_to and db.rows("SELECT 1 FROM audio WHERE session = ? LIMIT 1", id):
        db.rows("INSERT INTO erasing VALUES (?, ?)", id, time.time())
