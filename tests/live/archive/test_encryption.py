import asyncio
import signal
import stat
import subprocess
import sys

import pytest
from keeping import SOUND, configured, found_in, store_brief

from live.archive.encryption import make_key
from live.archive.store import opened
from live.home import Home
from tui.cli import main


@pytest.fixture
def key(tmp_path):
    return tmp_path / "it's my.key"


@pytest.fixture(autouse=True)
def plain(home):
    with opened(home, create=True) as store:
        store_brief(store, "s", "aubergine", "K7")


def assert_whole():
    with opened(Home.of_user()) as store:
        assert store.log("s")[1].message == "aubergine" and store.audio("s", 0, 1)[0].pcm == SOUND


def test_it_makes_a_key_and_leaves_no_plain_word_even_in_the_replaced_file(home, key):
    with home.database.open("rb") as replaced:
        assert main(["encrypt", str(key)]) == 0
        assert set(replaced.read()) == {0}
    assert_whole()
    with opened(Home.of_user()) as store:
        store_brief(store, "later", "aubergine")
        assert [position for position, _ in store.feed(3, 0)] == [4, 5, 6]
        assert not found_in(home, "aubergine", SOUND[:16], "SQLite format", key.read_text().strip())
    assert {stat.S_IMODE(file.stat().st_mode) for file in (key, *home.folder.iterdir())} == {0o600}


def test_running_it_again_changes_nothing_and_makes_no_second_key(home, key, tmp_path, capsys):
    main(["encrypt", str(key)])
    before = key.read_text(), home.settings_file.read_text()
    assert main(["encrypt"]) == 0 and "already encrypted" in capsys.readouterr().err
    assert main(["encrypt", str(tmp_path / "second.key")]) == 1 and not (tmp_path / "second.key").exists()
    assert (key.read_text(), home.settings_file.read_text()) == before


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda home, key: key.unlink(), "key cannot be read (No such file"),
        (lambda home, key: key.write_text("my password"), "this is not a key"),
        (lambda home, key: (key.unlink(), make_key(key)), "does not open it"),
        (lambda home, key: configured(home, key_file=None), "the key_file setting is missing"),
    ],
)
def test_a_missing_or_wrong_key_is_one_clear_line_and_harms_nothing(home, key, capfd, spoil, why):
    main(["encrypt", str(key)])
    before, _ = home.database.read_bytes(), capfd.readouterr()
    spoil(home, key)
    assert main(["sessions"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert why in line and "my password" not in line and home.database.read_bytes() == before


def test_a_key_that_is_only_named_in_the_settings_is_not_taken_for_encryption(home, key_file, capsys):
    configured(home, key_file=key_file)
    assert main(["sessions"]) == 1 and "run `rupturewatch encrypt`" in capsys.readouterr().err
    assert main(["encrypt"]) == 0 and not found_in(home, "aubergine")


def test_without_sqlcipher_it_says_what_to_install(key, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sqlcipher3", None)
    assert main(["encrypt", str(key)]) == 1 and "rupturewatch[encryption]" in capsys.readouterr().err


async def test_it_is_refused_while_the_service_runs(home, service, key, launch):
    _, told = await asyncio.to_thread(launch("encrypt", key).communicate)
    assert "stop the service" in told and not Home.of_user().settings.key_file
    assert_whole()


@pytest.mark.parametrize("after", ["_export", "change_settings", "put_in_place"])
def test_killed_at_any_step_it_loses_nothing_and_can_be_run_again(home, key, after):
    script = f"""
import os
from live.archive import encryption
from tui import cli
from tui.commands import encrypt
module = encryption if hasattr(encryption, {after!r}) else encrypt
step = getattr(module, {after!r})
setattr(module, {after!r}, lambda *given, **named: (step(*given, **named), os.kill(os.getpid(), 9)))
cli.main(["encrypt", {str(key)!r}])
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert main(["encrypt", str(key)]) == 0 and not found_in(home, "aubergine")
    assert_whole()
    assert not list(home.folder.glob("*.partial"))
