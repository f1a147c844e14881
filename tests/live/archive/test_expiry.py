import asyncio
import time
from datetime import date, timedelta

import fakes
import pytest
import reviewed
from clinic import enrol
from keeping import SOUND, configured, found_in, store_brief

from detectors.course import course
from detectors.events import Particulars
from detectors.events.remarks import Acknowledged, Note, Verdict
from detectors.history import History
from detectors.looking_back import habits
from detectors.moments import moments
from live.access import for_trainee
from live.archive.erasing.retention import DAY
from live.archive.store import opened
from live.client import asking
from live.protocol import Refused
from live.server import rounds
from live.server.service import running
from tui.cli import main

IN_100_DAYS = date.today() + timedelta(100)


def brief(home, id="s", **more):
    with opened(home, create=True) as store:
        store_brief(store, id, "aubergine", **more)


def days_left(home, id="s"):
    with opened(home) as store:
        expires = store.existing(id).expires
    return expires and round((expires - time.time()) / DAY)


def test_a_session_is_warned_of_for_a_week_and_erased_after_thirty_days(site, calendar):
    brief(site)
    brief(site, "open", ended=False)
    assert not calendar.running(22) and days_left(site) is None
    assert not calendar.running(1) and days_left(site) == 7
    assert not calendar.running(6) and calendar.running(2) == ["s"]
    with opened(site) as store:
        assert [one.id for one in store.listings()] == ["open"]
        assert store.audited("s")[-1][1:3] == ("expiry", "expired")


def test_a_session_that_is_already_overdue_gets_its_whole_warning(home, calendar):
    brief(home)
    calendar.switched_off(200)
    assert days_left(home) == 7
    assert not calendar.running(6) and calendar.running(2) == ["s"]


def test_weeks_switched_off_count_as_one_day_of_the_warning(home, calendar):
    brief(home)
    calendar.running(24)
    calendar.switched_off(40)
    assert not calendar.running(0) and days_left(home) == 5
    assert not calendar.running(4) and calendar.running(2) == ["s"]


def test_a_shortened_setting_warns_of_old_sessions_in_full_and_erases_new_ones_on_time(home, calendar):
    brief(home, "old")
    calendar.running(20)
    brief(configured(home, keep_days=2), "new")
    assert calendar.running(3) == ["new"]
    assert not calendar.running(3) and calendar.running(2) == ["old"]


@pytest.mark.parametrize("keep_days", [0, 90])
def test_raising_the_setting_calls_the_warning_off(home, calendar, keep_days):
    brief(home)
    calendar.running(29)
    home = configured(home, keep_days=keep_days)
    assert not calendar.running(10) and days_left(home) is None
    assert days_left(configured(home, keep_days=30)) == 7


def test_a_restored_session_is_warned_of_afresh(home, calendar, tmp_path):
    brief(home)
    calendar.running(29)
    main(["backup", str(tmp_path / "backup")])
    home.database.unlink()
    calendar.switched_off(5)
    main(["restore", str(tmp_path / "backup")])
    assert not calendar.running(6) and calendar.running(2) == ["s"]


@pytest.mark.parametrize("review", [lambda id: Acknowledged(id, "rang"), lambda id: Verdict(id, "dismissed")])
def test_a_risk_alert_holds_its_session_until_it_is_reviewed(site, calendar, capsys, review):
    reviewed.store_session(site)
    assert not calendar.running(45) and days_left(site, "s1") is None
    main(["sessions"])
    assert capsys.readouterr().out.endswith("\theld until its risk alert is reviewed\n")
    reviewed.remark(site, review(reviewed.alert_ids(site)["risk"]))
    assert not calendar.running(6) and calendar.running(2) == ["s1"]


def test_with_no_service_the_list_gives_the_warning_and_then_erases(home, calendar, capsys):
    brief(home := configured(home, warn_days=1))
    calendar.switched_off(60)
    for _ in range(2):
        main(["sessions"])
        listed = capsys.readouterr()
        assert "\texpires 20" in listed.out and "1 session will be erased" in listed.err
        calendar.switched_off(1.01)
    main(["sessions"])
    assert "1 session expired just now" in capsys.readouterr().err and not found_in(home, "aubergine", SOUND)


@pytest.fixture
def measured(site, calendar):
    """The history of a much-annotated session before it expired in term."""
    reviewed.store_reviewed(configured(site, term_ends=IN_100_DAYS))
    reviewed.remark(site, Acknowledged(reviewed.alert_ids(site)["risk"], "telephoned the sister"))
    with opened(site) as store:
        log = store.log("s1")
    assert calendar.running(31) == ["s1"]
    return log


def test_measures_give_the_same_history_and_trends(site, measured, capsys):
    with opened(site) as store:
        log = store.log("s1")
    assert [event.seq for event in log] == list(range(1, len(log) + 1))
    before, after = History.of(measured), History.of(log)
    assert course([after]) == course([before]) and course([after])[0].ruptures == 1
    assert habits(after) == habits(before) and habits(after).mended == 1 and moments(after)
    assert habits(History.of(for_trainee(log))) == habits(History.of(for_trainee(measured)))
    assert main(["history", "--client-code", "c-17"]) == 0 and "s1" in capsys.readouterr().out


def test_measures_hold_no_words_no_names_of_speakers_and_no_sign_of_risk(site, measured):
    paraphrases = [turn.scores["inventory"]["nearest"] for turn in History.of(measured).turns]
    remarked = ["private", "shared thought", "I rushed", "a joke", "telephoned", "furious", "long week"]
    words = [
        *reviewed.SAID[2:],
        "SUM(A1)",
        *paraphrases,
        *remarked,
        "Sam <O>",
        "Room <b>",
        "risk-self",
        "suicide",
    ]
    assert all(word in repr(measured) for word in words)
    with opened(site) as store:
        left = repr(store.log("s1")) + repr(store.existing("s1"))
        assert [word for word in words if word in left] == [] and "risk" not in left
    assert not found_in(site, *words)


def test_measures_take_no_new_words_are_not_handed_out_and_go_at_the_end_of_term(
    site, measured, calendar, capsys
):
    with pytest.raises(Refused, match="has expired"):
        reviewed.remark(site, Note(None, "would never expire", False))
    assert main(["report", "s1", "-o", str(site.folder.parent / "page.html")]) == main(["study"]) == 1
    main(["sessions"])
    assert capsys.readouterr().out.endswith("\t(expired)\tDana\tC-17\tAna\tmeasures only\n")
    assert not calendar.running(69) and calendar.running(2) == ["s1"]
    assert not found_in(site, "C-17", "▒")


async def test_the_service_expires_sessions_and_a_trainee_still_gets_their_measures(home, monkeypatch):
    monkeypatch.setattr(rounds, "SWEEP_SECONDS", 0.01)
    home = configured(home, keep_days=1e-9, warn_days=0, term_ends=IN_100_DAYS)
    reviewed.store_session(home, said=reviewed.SAID[:6], whose=Particulars("Dana", "C-17"))
    async with running(home, 0, fakes.kit) as service, asyncio.timeout(30):
        dana = enrol(home, service, "Dana", "trainee")
        while (await asking.sessions(dana)).sessions[0].room != "(expired)":
            await asyncio.sleep(0.02)
        assert habits(History.of(await asking.stored(dana, "s1"))).mended == 1
