"""What the review says of a session whose words are about to be erased, or have been."""

from collections.abc import Sequence

from detectors.history import History
from live.protocol import Listing
from tui.terminal import date_and_time

EXPIRED = "This session's words have expired, and its moments and notes with them."
WHAT_IS_LEFT = "Its measures still count in the trainee's trends: press Esc, then g."


def has_expired(history: History) -> bool:
    return "expired" in history.notices


def warning(listing: Listing, history: History) -> str:
    """Empty until it is near."""
    if listing.expires is None:
        return ""
    what = "Its measures" if has_expired(history) else "Its words, notes and sound"
    return f"! {what} will be erased on {date_and_time(listing.expires)}."


def count_warning(listings: Sequence[Listing]) -> str:
    if not (soon := [one.expires for one in listings if one.expires is not None]):
        return ""
    which = "1 session will be erased on" if len(soon) == 1 else f"{len(soon)} sessions will be erased from"
    return f"! {which} {date_and_time(min(soon))}."
