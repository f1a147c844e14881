"""One round of expiry: begins the warnings that are due, and erases the sessions whose warning has run out."""

from live.archive.erasing.ledger import Erased
from live.archive.erasing.retention import DAY, STANDING, Standing, end_of_term, expires
from live.archive.store import Store

WHO = "expiry"  # in the audit log

_KEPT = f"SELECT id, started, {STANDING} FROM sessions WHERE deleted IS NULL"


def expire(store: Store, now: float) -> list[str]:
    """Returns the sessions that it erased."""
    store.erasure.catch_up()
    _stop_the_clock_while_away(store, now)
    in_term = now < end_of_term(store.settings, now)
    warnings, due = [], []
    for id, started, *columns in store.database.rows(_KEPT):
        session = Standing(*columns)
        when = expires(session, store.settings, now)
        if when is not None and when <= now:
            due.append(Erased(id, started, now, measures=in_term and not session.expired))
        elif (when is None) != (session.warned is None):
            warnings.append((when and now, id))
    with store.database.writing() as db:
        db.each("UPDATE sessions SET warned = ? WHERE id = ?", warnings)
    if due:
        store.audit_each(WHO, "expired", [entry.session for entry in due])
        store.erasure.erase(due)
    return [entry.session for entry in due]


def overdue_but_held(store: Store, now: float) -> set[str]:
    """The sessions that would be expiring, but for a risk alert."""
    sessions = ((id, Standing(*columns)) for id, _, *columns in store.database.rows(_KEPT))
    return {id for id, one in sessions if one.held and expires(one._replace(held=False), store.settings, now)}


def _stop_the_clock_while_away(store: Store, now: float) -> None:
    """Nobody sees a warning on a machine that is off. A night counts towards it, and a holiday as one day."""
    counted = min(DAY, store.settings.warn_days * DAY / 2)
    with store.database.writing() as db:
        ((last,),) = db.rows("SELECT last_round FROM upkeep")
        if (away := now - last - counted) > 0:
            db.rows("UPDATE sessions SET warned = warned + ? WHERE warned IS NOT NULL", away)
        db.rows("UPDATE upkeep SET last_round = ?", now)
