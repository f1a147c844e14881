import re
import stat
from argparse import ArgumentParser
from datetime import date
from pathlib import Path

import pytest

from detectors.problems import Problem
from live.settings import Settings, change_settings, read_settings
from tui import language_options, loading, text_options
from tui.cli import main


@pytest.fixture
def file(home):
    home.create()
    return home.folder / "settings.toml"


def parsed(*arguments):
    parser = ArgumentParser()
    loading.arguments(parser)
    return parser.parse_args(arguments)


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    assert (parsed().sensitivity, parsed().model) == ("balanced", "auto")
    file.write_text('sensitivity = "quiet"\nmodel = "small"\n')
    assert (parsed().sensitivity, parsed().model) == ("quiet", "small")
    monkeypatch.setenv("RUPTUREWATCH_SENSITIVITY", "sensitive")
    assert (parsed().sensitivity, parsed().model) == ("sensitive", "small")
    assert parsed("--sensitivity", "balanced").sensitivity == "balanced"


def test_variables_hold_lists_switches_and_dates(file, monkeypatch):
    given = {
        "ORIGINS": "https://a.example, http://b.example:81",
        "EMOTIONS": "False",
        "TERM_ENDS": "2027-06-30",
    }
    for name, value in given.items():
        monkeypatch.setenv(f"RUPTUREWATCH_{name}", value)
    assert read_settings(file) == Settings(
        origins=("https://a.example", "http://b.example:81"), emotions=False, term_ends=date(2027, 6, 30)
    )
    monkeypatch.setenv("RUPTUREWATCH_PORT", "many")
    with pytest.raises(Problem, match=r"^RUPTUREWATCH_PORT must be a whole number"):
        read_settings(file)


def test_relative_paths_start_from_the_file(file):
    (file.parent / "whisper").mkdir()
    (file.parent / "own.csv").write_text("scale,sign,statement\ntask,+,Useful.\nbond,+,Warm.\ngoal,+,Ours.\n")
    file.write_text('inventory = "own.csv"\nmodel = "whisper"\nkey_file = "~/key"\n')
    assert text_options.chosen(parsed()).statements[0].text == "Useful."
    assert parsed().model == str(file.parent / "whisper")
    assert read_settings(file).key_file == str(Path.home() / "key")


def test_the_sites_language_model_is_used_unless_set_aside(file):
    file.write_text('endpoint = "http://127.0.0.1:1/v1"\nendpoint_model = "some"\n')
    assert language_options.endpoint(parsed()).model == "some"
    assert language_options.endpoint(parsed("--endpoint", "")) is None


def test_a_file_saved_by_notepad_is_read(file):
    file.write_bytes("# réglages\r\nport = 9000\r\nterm_ends = 2027-06-30\r\n".encode("utf-8-sig"))
    assert read_settings(file) == Settings(port=9000, term_ends=date(2027, 6, 30))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("keep-days = 3", "no setting is called keep-days; did you mean keep_days?"),
        ("[service]\nport = 1", "no sections; take out the line [service]"),
        ("port = 70000", "port must be a whole number"),
        ("keep_days = nan", "keep_days must be a number of days"),
        ("keep_days = 1,5", "line 1: keep_days must be a number of days"),
        ("emotions = no", "line 1: emotions must be true or false"),
        ('sensitivity = "loud"', "sensitivity must be one of quiet, balanced, sensitive"),
        ('host = "clinic:8765"', "host must be a name or address with no port"),
        ('origins = ["*"]', "origins must be a list of sites"),
        ('term_ends = "01/02/2027"', "term_ends must be a date, written year-month-day"),
        ("port = 1\nport = 2\n", "line 2: port is set twice"),
        ("port: 1", "line 1 must look like"),
        ("\nmodel = \u201csmall\u201d", "line 2: model has curly quotes"),
        (r'key_file = "C:\Users\key"', "line 1: key_file has a backslash"),
        (r'key_file = "C:\new\table"', "key_file has a backslash"),
        ("database = postgresql://me:aubergine@db/x", "line 1: database must be text in quotes"),
        ('queue = ["redis://:aubergine@db"]', "queue must be text in quotes"),
        ("port = 1".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_one_line_with_the_file_the_key_and_no_value(file, capsys, text, why):
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    assert main(["people"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{file}: " in line and why in line and "aubergine" not in line


def test_a_change_keeps_comments_and_other_keys_and_makes_the_file_private(file):
    file.write_text('# Ours.\nport = 9000  # the firewall\nmodel = "small"\nkeep_days = 3')
    change_settings(file, port=9001, model=None, key_file=Path(r"a\key"))
    assert file.read_text().startswith("# Ours.\nport = 9001  # the firewall\nkeep_days = 3\n")
    assert read_settings(file) == Settings(port=9001, keep_days=3, key_file=str(file.parent / r"a\key"))
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_change_that_would_spoil_the_file_is_not_made(file):
    file.write_text("port = 9000\n")
    with pytest.raises(Problem, match="port must be"):
        change_settings(file, port=-1)
    assert [own.read_text() for own in file.parent.iterdir()] == ["port = 9000\n"]


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert tuple(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)) == Settings.__struct_fields__
