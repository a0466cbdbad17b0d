"""One run, from starting the servers to gathering the evidence."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import MISSING, fields
from pathlib import Path

from benchmarks.faults import journal, kills, remains
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.verdict import Evidence
from graphmem import GraphMemory
from graphmem.guards.root import open_store
from graphmem.ledger.store import Store
from graphmem.scheduling import cleanup
from graphmem.settings import Settings
from tests import servers

_SETTLING_SECONDS = 240


def run(
    folder: Path,
    back_end: str,
    *,
    count: int,
    seed: int,
    pause: float,
    max_seconds: float,
    tell: Callable[[str], object] = lambda _: None,
) -> Evidence:
    """Kill `count` times, about `pause` seconds apart. `folder` is empty, and keeps the journals and logs."""
    with ExitStack() as stack:
        redis = stack.enter_context(servers.Redis())
        postgres = stack.enter_context(servers.Postgres()) if back_end == "postgres" else None
        cluster = stack.enter_context(closing(Cluster(folder.resolve(), seed, redis, postgres)))
        # Every setting is given, so that none comes from the environment or a .env file.
        defaults = {f.name: f.default for f in fields(Settings) if f.default is not MISSING}
        del defaults["root_source"]
        urls = {"database_url": cluster.database_url, "redis_url": cluster.redis_url}
        memory = GraphMemory(cluster.root("examiner"), **defaults | urls)
        store = stack.enter_context(closing(open_store(memory.settings)))
        killer = kills.Killer(cluster, seed, time.monotonic() + max_seconds)
        try:
            _start(cluster, store, killer)
            for number, kill in enumerate(kills.plan(seed, count, pause, list(cluster.servers)), 1):
                killer.carry_out(kill)
                tell(f"{number}/{count}: {kill.victim}" + (f", during {kill.during}" if kill.during else ""))
        except TimeoutError:
            cluster.crashes.append(f"The kills were not over after {max_seconds:g} s.")
        tell("Letting the writers and workers finish.")
        _settle(cluster, store)
        tell("Examining the store.")
        traces = remains.traces(cluster.folder / "roots", cluster.database_url)
        held = asyncio.run(_read(memory, cognee_scopes=count))
    return Evidence(
        journal.Follower(folder).news(),
        held,
        traces,
        cluster.orphans,
        cluster.crashes,
        "".join(log.read_text() for log in (folder / "logs").iterdir()),
        [servers.Postgres.password, servers.Redis.password],
    )


def _start(cluster: Cluster, store: Store, killer: kills.Killer) -> None:
    for name in cluster.workers:
        cluster.start(name)
    while not store.database.has_workers():
        killer.sleep(0.1)
    for name in (*cluster.writers, *cluster.readers):
        cluster.start(name)
    # On a busy machine, a few early kills could otherwise keep every build from finishing.
    readers = journal.Follower(cluster.folder, "reader-*")
    while not any(event["event"] == "search" and event["found"] for event in readers.news()):
        killer.sleep(0.1)


def _settle(cluster: Cluster, store: Store) -> None:
    (cluster.folder / "stop").touch()
    cluster.finish([*cluster.writers, *cluster.readers], _SETTLING_SECONDS)
    deadline = time.monotonic() + _SETTLING_SECONDS
    while store.status().pending or any(cleanup.due(store)):
        if time.monotonic() > deadline:
            cluster.crashes.append("The workers left builds or deletions unfinished.")
            break
        time.sleep(0.2)
    cluster.finish(cluster.workers, 60, terminate=True)
    # SQLite's locks on a file go when this process closes any handle on it, as the scan for traces will.
    store.close()


async def _read(memory: GraphMemory, cognee_scopes: int) -> remains.Remains:
    async with memory:
        return await remains.read(memory, cognee_scopes)
