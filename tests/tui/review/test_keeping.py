"""Sessions that are about to be erased, have expired, or have gone; and remarks that are on their way."""

import asyncio
import time
from datetime import date, timedelta

import fakes
import reviewed

from detectors.problems import Problem
from live.archive.erasing.expiry import expire
from live.archive.store import opened
from live.client import asking
from live.home import Home
from live.server.service import running
from live.settings import Settings

DAY = 86_400


async def test_the_list_and_the_session_warn_of_erasure(home, reviewing):
    home = Home(home.folder, Settings(keep_days=2))
    reviewed.store_session(home, said=reviewed.SAID[:6])
    async with running(home, 0, fakes.kit) as address, reviewing(address, None, (80, 24)) as seat:
        (listing,) = (await asking.sessions(address)).sessions
        day = date.fromtimestamp(listing.expires).isoformat()
        await seat.sees(f"1 session will be erased on {day}", "Expires")
        await seat.press("enter", then=[f"Its words, notes and sound will be erased on {day}", "Moments"])


async def test_an_expired_session_says_so_and_still_counts_in_the_trends(home, reviewing):
    home = Home(home.folder, Settings(warn_days=0, term_ends=date.today() + timedelta(100)))
    reviewed.store_session(home, said=reviewed.SAID[:6])
    with opened(home) as store:
        assert expire(store, time.time() + 31 * DAY) == ["s1"]
    nothing = "▒", "Possible", "Reflect", "Flags are hidden"
    async with running(home, 0, fakes.kit) as address, reviewing(address, None, (80, 24)) as seat:
        await seat.sees("(expired)")
        await seat.press("m", then="words have expired", without=nothing)
        await seat.press("w", "down", "r", "s", "p", then="words have expired", without=nothing)
        await seat.press("escape", "g", then=["Trends · Dana", "1 / 1"])


async def test_a_session_that_has_been_erased_leaves_the_screen_when_read_again(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", then="furious")
        with opened(clinic.home) as store:
            store.delete("s")
        await seat.press("ctrl+r", then="Not read", without=["furious", "C-17"])


async def test_a_star_shows_before_it_is_stored_and_goes_if_it_is_not(clinic, reviewing, monkeypatch):
    failed = asyncio.Event()

    async def refuse(*_):
        await failed.wait()
        raise Problem("the disk is full")

    await clinic.hold()
    monkeypatch.setattr(asking, "add", refuse)
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", "s", then=["★", "saving…"])
        failed.set()
        await seat.sees("Not saved: the disk is full", without=["★", "saving…"])


async def test_words_put_aside_come_back_with_the_same_key(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam) as seat:
        await seat.press("r", *"I froze", "escape", without=["I froze"])
        await seat.press("r", then="I froze")
