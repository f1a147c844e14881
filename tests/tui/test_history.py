import json

import pytest
from fakes import converse

from detectors.events import Particulars, SessionEnded, SessionStarted
from live.archive.store import opened
from tui.cli import main
from tui.dot_chart import dot_chart

CALM = ("How was it?", "It rained.", "How so?", "It poured.", "And then?", "It stopped.")


@pytest.fixture(autouse=True)
def archive(home):
    with opened(home, create=True) as store:
        for id, client, lines in (
            ("a", "K1", CALM),
            ("b", "K2", CALM),
            ("c", "K1", (*CALM, "Well?", "Fine.")),
        ):
            detectors, events = converse(*lines)
            started = SessionStarted("room", "", True, {}, Particulars("Ana", client))
            store.append(id, [started, *events, *detectors.finish(), SessionEnded("room", True)])


def test_a_pairs_history_plots_its_sessions_and_quotes_what_was_left_open(capsys, home):
    assert main(["history", "--client-code", "K1"]) == 0
    shown = capsys.readouterr().out
    assert "Ana with client K1" in shown and shown.count("└") == 2
    assert "session 2, turn 8: withdrawal, left open\n    “Fine.”" in shown
    with opened(home) as store:
        assert [row[2:] for row in store.audited()] == [("viewed", "a"), ("viewed", "c")]


def test_json_gives_the_figures(capsys):
    main(["history", "--trainee", "Ana", "--client-code", "K1", "--format", "json"])
    first, second = json.loads(capsys.readouterr().out)["sessions"]
    assert first["rapport"] > second["cumulative_rapport"] > second["rapport"]
    assert second["coordination"]["client"] > 0 and second["open_ruptures"][0]["turn"] == 7


def test_several_pairs_are_listed_and_an_unknown_one_is_refused(capsys):
    assert main(["history"]) == 0
    assert capsys.readouterr().out == "Ana\tK1\t2\nAna\tK2\t1\n"
    assert main(["history", "--trainee", "Bo"]) == 1
    assert "no stored session has that trainee" in capsys.readouterr().err


@pytest.mark.parametrize("count", [1, 30, 150])
def test_every_session_is_drawn_within_the_terminals_width(count):
    lines = list(dot_chart({"x": [n % 9 for n in range(count)], "y": [None] * count}, 1, 7, 0, 60))
    assert "".join(lines).count("x") == count and max(map(len, lines)) <= 60
