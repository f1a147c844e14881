"""Real servers for the tests to start, each in a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time

import pytest
import redis


def program(*names, path=None):
    """Skips the test without one, unless .ci/run has said that the servers are installed."""
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    absent = pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip
    absent(f"no {' or '.join(names)} is installed, so this was not tested against a real server")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


class QueueServer:
    """Valkey or Redis, on a Unix socket, keeping nothing on disk unless `start` is told otherwise."""

    def __init__(self):
        self._program = program("valkey-server", "redis-server")
        self._folder = tempfile.TemporaryDirectory()  # pytest's own paths are too long for a socket
        self.folder, self.process = self._folder.name, None
        self.socket = f"{self.folder}/socket"
        self.url = f"unix://{self.socket}"
        self.client = redis.Redis(unix_socket_path=self.socket, protocol=2)

    def start(self, *options):
        self.kill()
        usual = ["--port", "0", "--bind", "127.0.0.1", "--unixsocket", self.socket, "--dir", self.folder]
        saving = [] if "--save" in options else ["--save", ""]
        self.process = subprocess.Popen(
            [self._program, *usual, *saving, *map(str, options)], stdout=subprocess.DEVNULL
        )
        wait_for(self._listens)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def close(self):
        self.kill()
        self._folder.cleanup()

    def _listens(self):
        assert self.process.poll() is None, "the server did not start"
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(self.socket) == 0
