from argparse import ArgumentParser

import pytest

from detectors.inventory import Statement
from detectors.problems import Problem
from tui import text_options

SHEET = """Scale,Sign,Statement,Role
task,+,"Useful, mostly.",
Bond,-1,Cold.,both
goal,+,Ours.,client
goal,-,Mine.,therapist
"""


def chosen(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    parser = ArgumentParser()
    text_options.arguments(parser)
    return text_options.chosen(parser.parse_args(["--inventory", str(path)]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_clinics_inventory_is_read_and_noted_in_the_sessions_record(tmp_path, encoding):
    choices = chosen(tmp_path / "own.csv", SHEET.replace("-", "\N{MINUS SIGN}"), encoding)
    assert choices.statements[:2] == (Statement("task", 1, "Useful, mostly."), Statement("bond", -1, "Cold."))
    assert choices.statements[3].role == "therapist" and list(choices.versions()) == ["inventory"]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Sign", "Key", "the columns scale, sign, statement"),
        ("Bond", "Trust", "line 3: the scale must be"),
        ("-1", "", "line 3: the sign must be"),
        ("Cold.", "", "line 3: the statement has no words"),
        ("Cold.", "Cold, very, cold", "line 3 has more cells than columns"),
        ("Cold.", '"Cold', "quoted cell that is not closed"),
        ("therapist", "client", "no statement on the goal scale applies to the therapist"),
    ],
)
def test_a_faulty_inventory_is_refused_with_its_line(tmp_path, old, new, why):
    with pytest.raises(Problem, match=rf"own\.csv: .*{why}"):
        chosen(tmp_path / "own.csv", SHEET.replace(old, new))
