"""The test plays the worker, by changing the ledger as one would."""

import asyncio
from contextlib import closing

import pytest

from graphmem import GraphMemory
from graphmem.builder.delegation import Workers
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger import builds
from graphmem.ledger.schema import versions
from tests.support import until


@pytest.fixture
def store(tmp_path):
    with closing(open_store(load_settings(tmp_path))) as store:
        yield store


@pytest.fixture
def workers(store):
    with closing(Workers(store.settings)) as workers:
        yield workers


async def started(workers, *job):
    """Starts the wait, and returns its task once it has seen what there is to do."""
    look, seen = workers._work_left, []

    def watched(*arguments):
        seen.append(look(*arguments))
        return seen[-1]

    workers._work_left = watched
    waiting = asyncio.create_task(workers.wait_for_job(*job))
    await until(lambda: seen)
    return waiting


async def test_a_build_waits_for_a_worker_only_if_there_is_one(store, workers, scope, other):
    async with GraphMemory(store.settings.root) as memory:
        await memory.add_many(["Oak.", "Ash."], scope=scope)
        await memory.add("Yew.", scope=other)
    with store.database.read() as connection:
        ours = next(id for id, pending in builds.backlog(connection, range(99), 99).items() if pending == 2)
    job, steps = {"scope_ids": [ours], "upto": 99}, []
    assert not await workers.wait_for_job("build", job, steps.append)

    with store.database.as_worker(lambda: None):
        waiting = await started(workers, "build", job, steps.append)
        with store.database.write() as connection:
            connection.execute(versions.update().where(versions.c.scope_id == ours).values(build="ready"))
        assert await waiting
    assert steps == [{"built": 2, "left": 0, "usage": {}}]


async def test_a_sweep_does_not_wait_for_datasets_condemned_later(store, workers):
    def change(*, condemn=(), drop=()):
        with store.database.write() as connection:
            for key in condemn:
                builds.open_pack(connection, key)
                builds.condemn(connection, key)
            for key in drop:
                builds.dropped(connection, key)

    change(condemn=["first", "second"])
    steps = []
    with store.database.as_worker(lambda: None):
        waiting = await started(workers, "sweep", {}, steps.append)
        change(condemn=["later"], drop=["first"])
        await until(lambda: steps, 30)
        change(drop=["second"])
        assert await waiting
    assert [step["left"] for step in steps] == [1, 0]
