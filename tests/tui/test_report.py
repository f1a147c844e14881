import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import sync_playwright
from reviewed import CORRECTED, SAID, SCRIPT, store_reviewed, store_session

from detectors.events import Monitoring, Turn
from detectors.history import History
from detectors.moments import Moment
from live.archive.report.page import as_page
from live.archive.store import opened
from tui.cli import main

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
A4_TEXT_WIDTH = 680  # pixels


@pytest.fixture
def report(capsys, tmp_path):
    def command(*arguments):
        assert main(["report", "s1", "-o", str(tmp_path / "report.html"), *arguments]) == 0
        return (tmp_path / "report.html").read_text(encoding="utf-8"), capsys.readouterr().err

    return command


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH, so the report was not opened in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()


def test_in_a_browser_it_shows_text_as_text_fetches_nothing_and_prints(home, report, page, tmp_path):
    store_reviewed(home)
    report()
    fetched, errors, address = [], [], (tmp_path / "report.html").as_uri()
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(address)
    assert (fetched, errors, page.locator("script").count()) == ([address], [], 0)
    text = page.inner_text("body")
    assert all(line in text for line in (*CORRECTED, f"@shared thought {SCRIPT}", "Room <b>1", SAID[9]))
    assert "neither an assessment nor part of the clinical record" in text

    pin = page.locator("#timeline .pin").first
    assert pin.bounding_box()["x"] > page.locator("#timeline .lane.client").bounding_box()["x"]
    pin.click()
    assert "confirmed by Ana" in page.inner_text("article:target")
    assert page.inner_text("article:target mark") == "You never listen."
    assert page.locator("#trends polyline").first.bounding_box()["width"] > 400

    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
    assert page.pdf(format="A4").count(b"/Type /Page\n") >= 2


def test_by_default_it_is_fit_to_hand_to_the_trainee(home, report):
    store_reviewed(home)
    theirs, said = report()
    assert "without 2 private notes, 1 dismissed flag, 1 unreleased risk" in said
    whole, said = report("--for", "supervisor")
    assert "with 2 private notes" in said and "not for the trainee" in whole
    for secret in ("private worry", "private overview", "dismissed by Ana", "Possible risk"):
        assert secret in whole and secret not in theirs
    assert not set("\x1b\x07\u202e") & set(theirs)


def test_a_stretch_that_was_not_monitored_is_shown_where_it_fell(home):
    store_session(home)
    with opened(home) as store:
        events = store.log("s1")
    fifth = next(n for n, event in enumerate(events) if isinstance(event, Turn) and event.turn == 4)
    events.insert(fifth + 1, Monitoring(False, "paused"))
    html = as_page(events, True)
    assert html.index('id="turn-4"') < html.index("NOT MONITORED: paused") < html.index('id="turn-5"')


def test_closer_coordination_is_drawn_higher(home):
    store_session(home)
    with opened(home) as store:
        events = [
            replace(one, scores={"coordination": {"window_nclid": 1 - one.turn / 10}})
            if isinstance(one, Turn)
            else one
            for one in store.log("s1")
        ]
    points = as_page(events, True).split('points="')[1].split('"')[0].split()
    depths = [float(point.split(",")[1]) for point in points]
    assert depths == sorted(set(depths), reverse=True)


@pytest.mark.parametrize(("said", "shows"), [([], "No speech was found"), (["Hello."], "no moments to show")])
def test_a_session_with_next_to_nothing_in_it_says_so(home, report, said, shows):
    store_session(home, said=said, timed=False)
    assert shows in report()[0]


@pytest.mark.parametrize(
    ("name", "advice"), [("a.PDF", "prints it to PDF"), ("a.csv", "rupturewatch export")]
)
def test_a_page_is_not_written_under_another_formats_name(home, capsys, tmp_path, name, advice):
    store_session(home)
    assert main(["report", "s1", "-o", str(tmp_path / name)]) == 1
    assert advice in capsys.readouterr().err and not (tmp_path / name).exists()


def test_a_moment_says_where_it_skips_turns(home, monkeypatch):
    store_reviewed(home)
    with opened(home) as store:
        events = store.log("s1")
    turns = History.of(events).turns
    monkeypatch.setattr(Moment, "turns", (turns[0], turns[1], turns[4]))
    card = as_page(events, True).split("<article")[1].split("</article>")[0]
    assert card.count("not shown") == 1 and "2 turns not shown" in card
