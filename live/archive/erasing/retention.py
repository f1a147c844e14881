"""How long a session is kept, by the site's settings. Times are Unix times."""

from datetime import datetime, time
from typing import NamedTuple

from live.settings import Settings

DAY = 86_400


class Standing(NamedTuple):
    ended: float | None
    expired: float | None  # when its words went, if its measures are all that is left
    warned: float | None  # when the warning began
    held: bool  # it has a risk alert that nobody has reviewed


STANDING = "ended, expired, warned, EXISTS (SELECT 1 FROM unreviewed WHERE session = id)"  # as columns


def end_of_term(settings: Settings, now: float) -> float:
    """The midnight that ends its last day; long past if no term is set."""
    if not settings.term_ends:
        return 0
    today = datetime.fromtimestamp(now).date()
    return datetime.combine(today, time()).timestamp() + ((settings.term_ends - today).days + 1) * DAY


def expires(session: Standing, settings: Settings, now: float) -> float | None:
    """When it will be erased, once that is near. However overdue it is, the whole warning comes first."""
    if session.held or not session.ended or not settings.keep_days:
        return None
    life, warning = settings.keep_days * DAY, settings.warn_days * DAY
    due = end_of_term(settings, now) if session.expired else session.ended + life
    if now < due - warning:
        return None
    warned = session.warned or now
    # With a life shorter than the warning, a new session is warned of from its end, and goes on time.
    return max(due, warned + min(warning, max(life, warned - session.ended)))
