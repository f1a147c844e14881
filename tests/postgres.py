"""A real PostgreSQL server, in a folder of its own, on a Unix socket, asking for a password."""

import glob
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
from servers import program

PASSWORD = "marzipan-otter"


class PostgresServer:
    def __init__(self):
        debian = sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)
        found = program("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
        self._programs, self._names = Path(found).resolve().parent, itertools.count()
        self._user = "nobody" if os.getuid() == 0 else None  # the server refuses to run as root
        self.folder = Path(tempfile.mkdtemp())  # pytest's own paths are too long for a socket
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        options = (
            "--username clinic --pwfile password --auth scram-sha-256 --encoding UTF8 --locale C --no-sync"
        )
        self._run("initdb", *options.split())
        self.start()

    def url(self, name="postgres", password=PASSWORD):
        return f"postgresql://clinic:{password}@/{name}?host={self.folder}"

    def new_database(self, options):
        return self.url(self._create("DATABASE", options))

    def new_schema(self):
        """As empty as a new database, and far quicker to make and to remove."""
        return f"{self.url()}&options=-csearch_path%3D{self._create('SCHEMA')}"

    def start(self):
        options = f"-c listen_addresses='' -k {self.folder} -c fsync=off -c autovacuum=off"
        self._run("pg_ctl", "start", "--log", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _create(self, kind, options=""):
        name = f"archive{next(self._names)}"
        with psycopg.connect(self.url(), autocommit=True) as db:
            db.execute(f"CREATE {kind} {name} {options}")
        return name

    def _run(self, name, *arguments):
        command = [self._programs / name, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
