"""How costs grow with the number of users, and with the parts in one scope, on PostgreSQL.

A small store and a large one are open at once and take turns, so that a noisy machine slows both alike.
"""

from __future__ import annotations

import asyncio
import random
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest import mock

import psycopg

from benchmarks import synthetic
from benchmarks.data import BenchmarkError
from benchmarks.running import Results, common_parser, run, size, table
from benchmarks.systems.driver import System
from graphmem import GraphMemory, Scope
from graphmem.guards.root import open_store
from graphmem.index import Request, postgres
from graphmem.ledger import scopes
from graphmem.ledger.store import Store
from graphmem.models import load_embedder
from tests import servers

_NOTES = Scope("notes")
# Prints the peak resident kilobytes of this process, or of a child of it if that is more.
_ERASE = """
import re, resource, sys
from graphmem import Scope
from graphmem.sync import GraphMemory
root, url, what = sys.argv[1:]
with GraphMemory(root, database_url=url) as memory:
    assert memory.erase(id=what) if what.startswith("m_") else memory.erase(Scope.user(what))
own = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


class Figures:
    """For each measure, its samples on the small side and on the large."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = list(sizes)
        self._samples: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        self._shares: set[str] = set()

    def add(self, name: str, side: int, value: float, *, is_share: bool = False) -> None:
        self._samples[name][side].append(value)
        self._shares |= {name} if is_share else set()

    @contextmanager
    def timing(self, name: str, side: int) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.add(f"{name}, ms", side, 1000 * (time.perf_counter() - start))

    def results(self) -> Results:
        rows = {
            name: list(map(mean if name in self._shares else median, sides))
            for name, sides in self._samples.items()
        }
        return {"sizes": self._sizes, "rows": rows}


async def users(server: servers.Postgres, options: Namespace) -> Results:
    """Each has ten memories. Those that are timed are really built, and the rest are copies."""
    figures = Figures(options.users)
    async with _pair(options.work, "users", server) as pair:
        for memory, count in zip(pair, options.users, strict=True):
            await _fill_with_users(memory, count)
        for number, side, memory in _in_turns(pair, options.repeats):
            user, said = Scope.user(f"new-{number}"), synthetic.messages(random.Random(number))
            with figures.timing("A new user's first save, until it is confirmed", side):
                await memory.add(said[0], scope=user)
                await memory.build(scope=user)
            await memory.add_many(said[1:-2], scope=user)
            await memory.build(scope=user)
            with figures.timing("A later save, until it is confirmed", side):
                with figures.timing("A save", side):
                    await memory.add(said[-2], scope=user)
                await memory.build(scope=user)
            with figures.timing("A turn: `context`, then `remember`", side):
                await memory.context(said[-1], scope=user, on_pending="include")
                exchange = [
                    {"role": "user", "content": said[-1]},
                    {"role": "assistant", "content": "A tenth."},
                ]
                await memory.remember(exchange, scope=user)
            await memory.build(scope=user)
            with figures.timing("Erasing a user", side):
                await memory.erase(user)
        for number, side, memory in _in_turns(pair, min(options.searched, options.users[0])):
            with figures.timing("A user's first `cognee_search`", side):
                await memory.cognee_search("dinner", scope=Scope.user(f"user-{number}"), query_type="CHUNKS")
        for side, memory in enumerate(pair):
            ours = "SELECT count(*) FROM pg_namespace WHERE nspname ~ '^graphmem'"
            figures.add("Schemas after those", side, _scalar(memory.settings.database_url, ours))
            figures.add("Peak memory of erasing a user, MB", side, _peak_of_erase(memory, "model"))
    async with _pair(options.work, "embedded", None) as pair:
        for side, memory in enumerate(pair):
            await _fill_with_users(memory, options.users[side])
            await memory.close()
            figures.add("The same on SQLite, MB", side, _peak_of_erase(memory, "model"))
    return figures.results()


async def search(server: servers.Postgres, options: Namespace) -> Results:
    """Each query has five of the words of one note."""
    figures, notes, rng = Figures(options.parts), synthetic.Notes(options.seed), random.Random(options.seed)
    async with _pair(options.work, "search", server) as pair:
        sought = []
        for memory, count in zip(pair, options.parts, strict=True):
            await memory.add("The first note.", scope=_NOTES)
            await memory.build()
            await memory.close()
            with closing(open_store(memory.settings)) as store:
                sought.append(
                    rng.choices(synthetic.add_notes(store, _NOTES, notes, count - 1), k=options.queries)
                )
            _scalar(memory.settings.database_url, "VACUUM")
            await memory.search("a warm start", scope=_NOTES)
        asked = [[" ".join(rng.sample(text.split()[:14], 5)) for text in texts] for texts in sought]
        found = {}
        for number, side, memory in _in_turns(pair, options.queries):
            with figures.timing("A search", side):
                found[number, side] = {
                    hit.text for hit in await memory.search(asked[side][number], scope=_NOTES)
                }
        for side, memory in enumerate(pair):
            with closing(open_store(memory.settings)) as store:
                for number, (query, text) in enumerate(zip(asked[side], sought[side], strict=True)):
                    nearest, hits = _nearest(store, query), found[number, side]
                    with mock.patch.object(postgres, "SCANNED_PARTS", sys.maxsize):
                        exact = {hit.text for hit in await memory.search(query, scope=_NOTES)}
                        truly_nearest = _nearest(store, query)
                    for name, share in {
                        "Recall@10 of the note that was asked for": text in hits,
                        "The same with an exact scan": text in exact,
                        "An exact scan's ten hits that are found": len(hits & exact) / len(exact),
                        "The ten nearest vectors that HNSW finds": len(nearest & truly_nearest) / 10,
                    }.items():
                        figures.add(name, side, float(share), is_share=True)
            url, (last,) = memory.settings.database_url, await memory.list(scope=_NOTES, limit=1)
            hnsw = "SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE relname ~ '^search_parts_by_vector'"
            figures.add("Disk for each part, kB", side, _table_bytes(url) / options.parts[side] / 1000)
            figures.add("Of that, HNSW, kB", side, _scalar(url, hnsw) / options.parts[side] / 1000)
            figures.add("Peak memory of erasing one memory, MB", side, _peak_of_erase(memory, last.id))
    return figures.results()


async def disk(server: servers.Postgres, options: Namespace) -> Results:
    """How much the database and the root grow with each user, all really built."""
    first, url, sizes = options.disk_users // 4, server.new_database(), []
    with System(options.work, "graphmem", "disk", empty=True, GRAPHMEM_DATABASE_URL=url) as system:
        for number in range(options.disk_users):
            rows = [{"text": text} for text in synthetic.messages(random.Random(number))]
            system.build(f"user-{number}", rows, user=True)
            if number + 1 in (first, options.disk_users):
                sizes.append(system.disk() + _scalar(url, "SELECT pg_database_size(current_database())"))
    return {"graphmem": (sizes[1] - sizes[0]) / (options.disk_users - first) / 1000}


@asynccontextmanager
async def _pair(work: Path, name: str, server: servers.Postgres | None) -> AsyncIterator[list[GraphMemory]]:
    folder = work / "stores" / "scale" / name
    shutil.rmtree(folder, ignore_errors=True)
    async with AsyncExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        yield [
            await stack.enter_async_context(
                GraphMemory(
                    folder / side, database_url=server.new_database() if server else "", builder_idle=3600
                )
            )
            for side in ("small", "large")
        ]


def _in_turns(pair: Sequence[GraphMemory], rounds: int) -> Iterator[tuple[int, int, GraphMemory]]:
    """Each side goes first in every other round."""
    return ((number, side, pair[side]) for number in range(rounds) for side in (number % 2, 1 - number % 2))


async def _fill_with_users(memory: GraphMemory, count: int) -> None:
    await memory.add_many(synthetic.messages(random.Random(-1)), scope=(model := Scope.user("model")))
    await memory.build(scope=model)
    with closing(open_store(memory.settings)) as store:
        synthetic.copy_user(store, model, [Scope.user(f"user-{number}") for number in range(count)])
    await memory.context("a warm start", scope=model)


def _nearest(store: Store, query: str) -> set[int]:
    (vector,) = load_embedder(store.settings).embed([query])
    with store.database.read() as connection:
        covered = scopes.to_read(connection, _NOTES)
        source = postgres.PostgresSource(connection, covered, Request(query, None, 10), time.time())
        return set(source.nearest(vector, 80)[:10])


def _peak_of_erase(memory: GraphMemory, what: str) -> float:
    command = [sys.executable, "-c", _ERASE, str(memory.root), memory.settings.database_url, what]
    return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) * 1024 / 1e6


def _table_bytes(url: str) -> float:
    ours = "relkind = 'r' AND relnamespace = 'graphmem'::regnamespace"
    return _scalar(url, f"SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE {ours}")


def _scalar(url: str, statement: str) -> float:
    with psycopg.connect(url, autocommit=True) as connection:
        result = connection.execute(statement)
        return float(result.fetchall()[0][0]) if result.description else 0


def _with_server(part: Callable[[servers.Postgres, Namespace], Awaitable[Results]]) -> Any:
    async def measure(options: Namespace) -> Results:
        try:
            with servers.Postgres(
                "-c", f"shared_buffers={options.buffers}", "-c", "max_wal_size=4GB"
            ) as server:
                return await part(server, options)
        except servers.MissingServer as missing:
            raise BenchmarkError(str(missing)) from None

    return lambda _, options: asyncio.run(measure(options))


def _report(results: Results) -> dict[str, str]:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    tables = [
        table(
            ["Measure", *(f"{count:,} {unit}" for count in results[part]["sizes"]), "Ratio"],
            (
                [name, figure(a), figure(b), f"{b / a:.2f}" if a else ""]
                for name, (a, b) in results[part]["rows"].items()
            ),
        )
        for part, unit in (("users", "users"), ("search", "parts"))
        if part in results
    ]
    if "disk" in results:
        tables.append(
            table(["Disk for each user", "kB"], ([k, figure(v)] for k, v in results["disk"].items()))
        )
    return {"scale.md": "\n\n".join(tables)}


def main() -> None:
    parts = {part.__name__: _with_server(part) for part in (users, disk, search)}
    parser, pair = common_parser("scale", __doc__, parts), {"nargs": 2, "metavar": ("SMALL", "LARGE")}
    parser.add_argument("--users", type=size, default=[200, 2000], help="users in the store", **pair)
    parser.add_argument("--parts", type=size, default=[20_000, 200_000], help="parts in one scope", **pair)
    parser.add_argument("--repeats", type=size, default=30, help="users who are timed, on each side")
    parser.add_argument("--searched", type=size, default=70, help="users who then use cognee_search")
    parser.add_argument("--queries", type=size, default=100, help="searches on each side")
    parser.add_argument("--disk-users", type=size, default=40, help="users whose disk is measured")
    parser.add_argument("--buffers", default="1GB", help="the server's shared_buffers")
    run("scale", parser.parse_args(), parts, _report, lambda _: None)


if __name__ == "__main__":
    main()
