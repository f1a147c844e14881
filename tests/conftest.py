import asyncio
import os
import subprocess
import sys
from pathlib import Path

import fakes
import pytest

from live.home import Home
from live.pipeline.kit import load_kit
from live.server.service import running

PROGRAM = str(Path(sys.executable).with_name("rupturewatch"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "home"))
    for name in ("RUPTUREWATCH_SERVER", "RUPTUREWATCH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return Home.of_user()


@pytest.fixture
async def service(home):
    """A real service with scripted models."""
    async with running(home, 0, fakes.kit) as address:
        yield address


@pytest.fixture(scope="session")
def real_kit(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # not with the developer's own settings
        patch.setenv("RUPTUREWATCH_HOME", str(tmp_path_factory.mktemp("home")))
        return load_kit("balanced", "base")


@pytest.fixture
def until():
    async def wait(condition, seconds=30):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)

    return wait


@pytest.fixture
def launch():
    """Starts the installed command, and kills whatever is still running after the test."""
    started = []

    def start(*arguments, stdin=subprocess.DEVNULL, **environment):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(
            subprocess.Popen(
                [PROGRAM, *map(str, arguments)], **pipes, text=True, env=os.environ | environment
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
