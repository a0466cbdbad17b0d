"""`graphmem worker` processes, each with a root of its own, and members who start no builder."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from benchmarks.faults.remains import rows
from graphmem import ConfigurationError, GraphMemory, InvalidInputError, Scope
from graphmem.guards.root import open_store
from graphmem.index import search
from graphmem.ledger import meta
from tests.support import PROJECT, builders, files_holding, texts, until
from tests.teams.sql import END_LOCK_HOLDERS, sql

BEES = "Ana Reis keeps Quillwort bees in Porto."
FERRY = "The Heron ferry is painted Zaffre."


class Worker:
    def __init__(self, root, url, schema):
        self.root, self._log = root, root.with_suffix(".log")
        settings = {
            "DATABASE_URL": url,
            "DATABASE_SCHEMA": schema,
            "EXTRACTOR": "tests.teams.stalling:Extractor",
        }
        environment = {f"GRAPHMEM_{name}": value for name, value in settings.items()}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "graphmem", "--root", root, "worker"],
                env={**os.environ, **environment, "PYTHONPATH": str(PROJECT)},
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    async def working(self, times=1):
        await until(lambda: self.log.count("Working on") >= times)

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start_worker(tmp_path):
    with ExitStack() as stack:

        async def start(name, url, schema):
            worker = Worker(tmp_path / name, url, schema)
            stack.callback(worker.kill)
            await worker.working()
            return worker

        yield start


def tables_hold(url, word):
    sql(url, "ANALYZE")
    return any(word.lower() in row.lower() for row in rows(url))


async def test_workers_divide_the_scopes_take_over_and_leave_no_erased_text(
    shared_store, postgres, start_worker, tmp_path, scope, user
):
    neighbour = shared_store("postgres")
    url = neighbour.settings.database_url
    await neighbour.add("The neighbour's kiln is cold.", scope=scope)
    await neighbour.build(scope=scope)
    sql(url, "CREATE TABLE public.versions AS SELECT 'foreign' AS text")
    sql(url, "CREATE SCHEMA team_app; CREATE TABLE team_app.datasets AS SELECT 'foreign' AS text")
    settings = {"database_url": url, "database_schema": "team"}
    async with GraphMemory(tmp_path / "member", allow_reset=True, **settings) as member:
        first = await start_worker("first", url, "team")
        (first.root / "stall").touch()
        await member.add_many([BEES, f"Yes: {BEES}"], scope=user)
        await until((first.root / "stalled").exists)

        second = await start_worker("second", url, "team")
        await member.add(FERRY, scope=scope)
        assert texts(await member.search("ferry", scope=scope)) == [FERRY]
        assert not await member.search("bees", scope=user, on_pending="stale")

        first.kill()
        assert BEES in texts(await member.search("bees", scope=user))
        await until(lambda: not builders(first.root))

        sql(url, END_LOCK_HOLDERS)
        await second.working(times=2)
        assert tables_hold(url, "Quillwort")
        await member.erase(user)
        assert not tables_hold(url, "Quillwort")
        assert not files_holding(tmp_path, "Quillwort")

        await member.reset()
        assert not sql(url, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^team_[0-9a-f]{32}$'")
        assert await member.restore() == 1
        assert not builders(member.root)

    for table in ("public.versions", "team_app.datasets"):
        assert sql(url, f"SELECT text FROM {table}") == [("foreign",)]
    assert "kiln" in (await neighbour.cognee_search("kiln", scope=scope, query_type="CHUNKS")).context

    second.process.terminate()
    assert second.process.wait(60) == 0
    assert not builders(second.root)
    assert "Built 2" in second.log
    for secret in ("Zaffre", "Quillwort", user.name, postgres.password):
        assert secret not in first.log + second.log


async def test_a_backup_moves_a_store_to_postgresql_and_back(
    embedded, postgres_url, tmp_path, user, monkeypatch
):
    """Also with pgvector in a schema of its own, as some hosts have it."""
    sql(postgres_url, 'CREATE SCHEMA "Our extensions"; CREATE EXTENSION vector SCHEMA "Our extensions"')
    monkeypatch.setattr(search, "LOADED_PARTS", 0)
    await embedded.add("Ana Reis keeps wasps.", scope=user, key="hobby", at="2020-01-01")
    note = await embedded.add(BEES, scope=user, key="hobby", metadata={"hives": 3})
    await embedded.build(scope=user)
    history = await embedded.history(note.id)

    archive = await embedded.backup(tmp_path / "embedded.zip")
    for name, url in [("server", postgres_url), ("back", "")]:
        async with GraphMemory(tmp_path / name, database_url=url) as moved:
            await moved.restore(archive)
            assert await moved.history(note.id) == history
            assert texts(await moved.search("honey", scope=user, on_pending="raise")) == [BEES]
            archive = await moved.backup(tmp_path / f"{name}.zip")


@pytest.mark.parametrize("arriving", [0, 0.5], ids=["at work", "stopped as it arrives"])
async def test_a_worker_is_known_for_as_long_as_it_runs(new_store, monkeypatch, arriving):
    async with GraphMemory(**new_store) as memory:
        onlooker = open_store(memory.settings)
        as_worker = type(onlooker.database).as_worker

        @contextmanager
        def slowly(database, on_loss):
            with as_worker(database, on_loss):
                time.sleep(arriving)
                yield

        monkeypatch.setattr(type(onlooker.database), "as_worker", slowly)
        assert not onlooker.database.has_workers()
        working = asyncio.create_task(memory.work())
        await until(onlooker.database.has_workers)
        working.cancel()
        await asyncio.wait([working])
        assert not onlooker.database.has_workers()
        onlooker.close()


async def test_a_worker_with_wrong_settings_stops_and_says_why(tmp_path):
    async with GraphMemory(tmp_path) as memory:
        with pytest.raises(InvalidInputError, match="interval"):
            await memory.work(interval=0)
        await memory.add(BEES, scope=Scope("notes"))
        store = open_store(memory.settings)
        with store.database.write() as connection:
            meta.put(connection, "embedder", "another model")
        store.close()
        with pytest.raises(ConfigurationError, match="another model"):
            await memory.work()
