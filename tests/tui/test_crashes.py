import subprocess
import sys

import pytest

SCRIPT = """
import asyncio, sys, threading
from tui import cli
from tui.commands import sessions

def fail(said="auber" + "gine"):
    raise ValueError(said)

async def failing():
    fail()

async def forgotten():
    asyncio.ensure_future(failing())
    await asyncio.sleep(0.01)

async def called_back():
    asyncio.get_running_loop().call_soon(fail, "aubergine")
    await asyncio.sleep(0.01)

def in_thread():
    (thread := threading.Thread(target=fail)).start()
    thread.join()

class Finalised:
    def __del__(self):
        fail()

sessions.run = lambda options: {} and None
sys.exit(cli.main(["sessions"]))
"""


@pytest.mark.parametrize(
    "crash",
    ["fail()", "in_thread()", "Finalised()", "asyncio.run(forgotten())", "asyncio.run(called_back())"],
)
def test_a_crash_names_its_type_and_place_but_not_what_was_said(crash):
    ended = subprocess.run([sys.executable, "-c", SCRIPT.format(crash)], capture_output=True, text=True)
    (line,) = ended.stderr.splitlines()
    assert "unforeseen ValueError at " in line and "<string>:7" in line and "aubergine" not in line
    assert ended.returncode == (crash == "fail()")
