"""Real servers for the tests and the fault run, on free loopback ports."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psutil


class MissingServer(Exception):
    pass


def program(name):
    """Looks in GRAPHMEM_TEST_BIN (a list like PATH), then on PATH."""
    path = os.pathsep.join(filter(None, [_TEST_BIN, os.environ["PATH"]]))
    if found := shutil.which(name, path=path):
        return Path(found)
    raise MissingServer(f"{name} is not installed: put it on PATH or in GRAPHMEM_TEST_BIN")


_TEST_BIN = os.environ.get("GRAPHMEM_TEST_BIN")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """A process that can be killed and started again on the same port and files."""

    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="graphmem-server-"))
        self.process = None

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user
            )
        deadline = time.monotonic() + 90
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self.folder / "log").read_text()[-2000:])
            time.sleep(0.05)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        """kill -9, for the server and every process that it started."""
        server = psutil.Process(self.process.pid)
        server.suspend()
        family = [*server.children(recursive=True), server]
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.wait()
        psutil.wait_procs(family, timeout=5)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    stop_signal = signal.SIGINT
    password = "pg-test-password"

    def __init__(self, *options):
        self.options = options
        self.bin = program("postgres").resolve().parent
        super().__init__()
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # The server refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        initdb = [self.bin / "initdb", "-D", "data", "-U", "graphmem", "--pwfile=password", "--no-sync"]
        initdb += ["-A", "scram-sha-256", "-E", "UTF8", "--locale=C"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        settings = ["-c", "listen_addresses=127.0.0.1", "-c", "max_connections=300"]
        return [self.bin / "postgres", "-D", "data", "-p", str(self.port), "-k", "", *settings, *self.options]

    def url(self, database="postgres"):
        return f"postgresql://graphmem:{self.password}@127.0.0.1:{self.port}/{database}"

    def connect(self):
        import psycopg

        return psycopg.connect(self.url(), autocommit=True)

    def answers(self):
        import psycopg

        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:12]}"
        with self.connect() as connection:
            if not connection.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").rowcount:
                raise MissingServer("this PostgreSQL has no pgvector")
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    password = "redis-test-password"

    def __init__(self, *options):
        self.program = program("redis-server")
        self.options = options
        super().__init__()

    def command(self):
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        access = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password]
        return [self.program, *access, *durable, *self.options]

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"
