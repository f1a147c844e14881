"""What the review says of a session whose words are about to be erased."""

from collections.abc import Sequence

from live.protocol import Listing
from tui.terminal import date_and_time


def warning(listing: Listing) -> str:
    """Empty until it is near."""
    if listing.expires is None:
        return ""
    return f"! Its words, notes and sound will be erased on {date_and_time(listing.expires)}."


def count_warning(listings: Sequence[Listing]) -> str:
    if not (soon := [one.expires for one in listings if one.expires is not None]):
        return ""
    which = (
        "1 session will be erased on"
        if len(soon) == 1
        else f"{len(soon)} sessions will be erased soon, the first on"
    )
    return f"! The words of {which} {date_and_time(min(soon))}."
