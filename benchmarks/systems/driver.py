"""The benchmark's side of the pipe: starts a system on a store in the work folder, and gives it jobs."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import psutil

from benchmarks.data import BenchmarkError, Corpus, Row
from benchmarks.systems.setups import SETUPS

Result: TypeAlias = dict[str, Any]


class System:
    """One system on one store. Each `with` block is a fresh process."""

    def __init__(self, work: Path, name: str, store: str, *, empty: bool = False, **environment: str) -> None:
        self.name = name
        self.folder = work / "stores" / name / store
        if empty and self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._setup = SETUPS[name](work, self.folder)
        self._setup.environment.update(environment)
        self._log = self.folder / "log.txt"

    @classmethod
    def for_corpus(cls, work: Path, name: str, corpus: Corpus) -> System:
        """On the store that holds just this corpus. One that was left half built is emptied."""
        system = cls(work, name, corpus.scope)
        return system if system.is_complete else cls(work, name, corpus.scope, empty=True)

    @property
    def is_complete(self) -> bool:
        return (self.folder / "complete").exists()

    def mark_complete(self) -> None:
        (self.folder / "complete").touch()

    def __enter__(self) -> Self:
        with self._log.open("a") as log:
            self.started = time.perf_counter()
            self._process = subprocess.Popen(
                [self._setup.python, "-m", f"benchmarks.systems.{self.name}_adapter"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=self._setup.environment,
                text=True,
            )
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self._process.terminate()
        self._process.communicate()

    def fill(self, corpus: Corpus) -> None:
        """Build the corpus, unless an earlier run did."""
        if not self.is_complete:
            self.build(corpus.scope, corpus.memories)
            self.mark_complete()

    def build(self, scope: str, rows: Sequence[Row], *, user: bool = False) -> float:
        """The seconds from handing over the memories until they can be found."""
        (result,) = self.ask("build", [{"scope": scope, "rows": rows, "user": user}])
        return float(result["seconds"])

    def search(self, scope: str, queries: Iterable[str], limit: int = 10, **options: Any) -> list[Result]:
        fixed = {"scope": scope, "limit": limit, "user": False} | options
        return self.ask("search", [fixed | {"query": query} for query in queries])

    def time_python(self, *arguments: str) -> float:
        """The seconds that a new Python process takes, with this system's environment and store."""
        with self._log.open("a") as log:
            command, start = [str(self._setup.python), *arguments], time.perf_counter()
            done = subprocess.run(
                command, cwd=self.folder, env=self._setup.environment, stdout=subprocess.DEVNULL, stderr=log
            )
        if done.returncode:
            raise self._failed()
        return time.perf_counter() - start

    def disk(self) -> int:
        """The store's size in bytes."""
        return sum(path.stat().st_size for path in (self.folder / "store").rglob("*") if path.is_file())

    def peak_memory(self) -> int:
        """The most bytes that the process has held, its children aside."""
        return _peak(psutil.Process(self._process.pid))

    @contextlib.contextmanager
    def watching_children(self) -> Iterator[dict[int, int]]:
        """Gives the peak memory of each child process, by its id, and keeps it up to date."""
        peaks: dict[int, int] = {}
        parent, done = psutil.Process(self._process.pid), threading.Event()

        def look() -> None:
            with contextlib.suppress(psutil.Error):  # A builder may exit at any moment.
                for child in parent.children():
                    peaks[child.pid] = max(peaks.get(child.pid, 0), _peak(child))

        def watch() -> None:
            while not done.wait(0.2):
                look()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield peaks
        finally:
            done.set()
            watcher.join()
            look()

    def ask(self, job: str, calls: list[dict[str, Any]]) -> list[Result]:
        """Call the adapter's method `job` with each set of arguments."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):  # The missing reply reports it.
            print(json.dumps({"job": job, "calls": calls}), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise self._failed()
        results: list[Result] = json.loads(reply)
        return results

    def _failed(self) -> BenchmarkError:
        return BenchmarkError(f"{self.name} failed. Its log is {self._log}.")


def _peak(process: psutil.Process) -> int:
    """Linux keeps a high-water mark of resident memory. Elsewhere this is the present size."""
    with contextlib.suppress(OSError):
        if mark := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(mark[1]) * 1024
    return int(process.memory_info().rss)
