"""The test plays the worker, by changing the ledger as one would."""

import asyncio
from contextlib import closing

import pytest

from graphmem import GraphMemory, Progress
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger import builds
from graphmem.ledger.schema import versions
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.delegation import done_by_workers
from graphmem.scheduling.runtime import Runtime
from tests.support import builders, until


@pytest.fixture
def store(tmp_path):
    with closing(open_store(load_settings(tmp_path))) as store:
        yield store


@pytest.fixture
def runtime(store):
    with closing(Runtime(store.settings, open_store)) as runtime:
        yield runtime


def watch(monkeypatch, name):
    """The list grows with each answer that this function of `builds` gives."""
    look, seen = getattr(builds, name), []

    def watched(*arguments):
        seen.append(answer := look(*arguments))
        return answer

    monkeypatch.setattr(builds, name, watched)
    return seen


async def test_a_build_waits_for_a_worker_only_if_there_is_one(store, runtime, scope, other, monkeypatch):
    assert not await done_by_workers(runtime, lambda connection: 2)
    seen, steps = watch(monkeypatch, "backlog"), []
    async with GraphMemory(store.settings.root) as memory:
        await memory.add_many(["Oak.", "Ash."], scope=scope)
        await memory.add("Yew.", scope=other)
        with store.database.as_worker(lambda: None):
            waiting = asyncio.create_task(memory.build(scope=scope, progress=steps.append))
            await until(lambda: seen)
            with store.database.write() as connection:
                connection.execute(versions.update().where(versions.c.text != "Yew.").values(build="ready"))
            assert (await waiting).built == 2
        assert not builders(memory.root)
    assert steps == [Progress(0, 2), Progress(2, 2)]


async def test_a_sweep_does_not_wait_for_datasets_condemned_later(store, runtime, monkeypatch):
    def change(*, condemn=(), drop=()):
        with store.database.write() as connection:
            for key in condemn:
                builds.begin_fill(connection, key)
                builds.condemn(connection, key)
            for key in drop:
                builds.dropped(connection, key)

    change(condemn=["first", "second"])
    seen = watch(monkeypatch, "condemned")
    with store.database.as_worker(lambda: None):
        waiting = asyncio.create_task(finish_deleting(runtime))
        await until(lambda: seen)
        change(condemn=["later"], drop=["first"])
        await until(lambda: "later" in seen[-1], 30)
        assert not waiting.done()
        change(drop=["second"])
        await waiting
    assert seen[-1] == ["later"]
    assert not builders(store.settings.root)
