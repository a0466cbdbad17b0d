"""The run's processes. Only those started here, and their children, are ever signalled."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.faults.workload import READERS, WORKERS, WRITERS
from tests import servers

_PROJECT = Path(__file__).parents[2]
_ORPHAN_SECONDS = 15


class Cluster:
    def __init__(
        self, folder: Path, seed: int, redis: servers.Redis, postgres: servers.Postgres | None
    ) -> None:
        self.folder, self._seed = folder, seed
        self.servers: dict[str, servers.Server] = {"redis": redis} | (
            {"postgres": postgres} if postgres else {}
        )
        self.database_url = postgres.new_database() if postgres else ""
        self.redis_url = redis.url
        self.writers = [f"writer-{n}" for n in range(WRITERS)]
        self.readers = [f"reader-{n}" for n in range(READERS)]
        self.workers = [f"worker-{n}" for n in range(WORKERS)]
        self.processes: dict[str, psutil.Popen] = {}
        self.orphans: list[str] = []
        self.crashes: list[str] = []
        self._bereaved: dict[psutil.Process, float] = {}
        """Children of the killed, each with the time by which it must have left."""
        for name in ("journals", "logs", "roots"):
            (folder / name).mkdir()

    def root(self, name: str) -> Path:
        """On PostgreSQL, no two processes share a file of the store."""
        return self.folder / "roots" / (name if self.database_url else "shared")

    def start(self, name: str) -> None:
        role, number = name.split("-")
        actor = ["benchmarks.faults.actors", role, number, str(self.folder), str(self._seed)]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("GRAPHMEM_")} | {
            "PYTHONPATH": str(_PROJECT),
            "GRAPHMEM_ROOT": str(self.root(name)),
            "GRAPHMEM_DATABASE_URL": self.database_url,
            "GRAPHMEM_REDIS_URL": self.redis_url,
            "GRAPHMEM_EXTRACTOR": "benchmarks.faults.witness:Extractor",
        }
        with (self.folder / "logs" / name).open("ab") as log:
            self.processes[name] = psutil.Popen(
                [sys.executable, "-m", *(["graphmem", "worker"] if role == "worker" else actor)],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Like separate services: Linux shares out the CPU by session.
            )

    def builders(self) -> list[psutil.Process]:
        return [child for name in self.processes for child in self._children(name) if _lives(child)]

    def owners(self) -> list[str]:
        return [name for name in self.processes if any(map(_lives, self._children(name)))]

    def kill_and_restart(self, name: str, down: float) -> None:
        if server := self.servers.get(name):
            server.kill()
            time.sleep(down)
            server.start()
            return
        self._bereaved |= dict.fromkeys(self._children(name), time.monotonic() + _ORPHAN_SECONDS)
        self.processes[name].kill()
        self.processes[name].wait()
        self.start(name)

    def look_after(self) -> None:
        """Note children that outlived their parent, and restart whatever died of itself."""
        for child, deadline in list(self._bereaved.items()):
            if not _lives(child) or time.monotonic() > deadline:
                del self._bereaved[child]
                self._end_orphans([child])
        for name, process in list(self.processes.items()):
            if process.poll() is not None:
                self._note_crash(name)
                self.start(name)

    def finish(self, names: Iterable[str], seconds: float, *, terminate: bool = False) -> None:
        """Wait for these to leave in good order, taking their builders with them."""
        deadline = time.monotonic() + seconds
        for name in names:
            children, process = self._children(name), self.processes[name]
            if terminate:
                process.terminate()
            with suppress(psutil.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            if process.poll() != 0:
                self._note_crash(name)
            if process.poll() is not None:
                del self.processes[name]
                self._bereaved |= dict.fromkeys(children, deadline)

    def close(self) -> None:
        for name, process in self.processes.items():
            self._bereaved |= dict.fromkeys(self._children(name), 0.0)
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()
        self.processes.clear()
        deadline = time.monotonic() + _ORPHAN_SECONDS
        while self._left_behind() and time.monotonic() < deadline:
            time.sleep(0.1)
        self._end_orphans(self._left_behind())

    def _left_behind(self) -> list[psutil.Process]:
        """A builder born just as its parent was killed is known only by working in one of the run's roots."""
        return [
            process
            for process in psutil.process_iter(["cwd", "cmdline"])
            if Path(process.info["cwd"] or "/").parent == self.folder / "roots"
            and "graphmem.builder.child" in (process.info["cmdline"] or ())
        ]

    def _end_orphans(self, processes: Iterable[psutil.Process]) -> None:
        for process in filter(_lives, processes):
            self.orphans.append(f"process {process.pid}")
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _note_crash(self, name: str) -> None:
        last_line = (self.folder / "logs" / name).read_text().strip().rpartition("\n")[2]
        code = self.processes[name].poll()
        self.crashes.append(f"{name} {'hung' if code is None else f'exited with {code}'}: {last_line}")

    def _children(self, name: str) -> list[psutil.Process]:
        try:
            return self.processes[name].children(recursive=True)
        except psutil.NoSuchProcess:
            return []


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
