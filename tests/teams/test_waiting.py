"""What waits on a lock or a stopped server has a bound, and holds up nothing else."""

import asyncio
import contextlib
import signal
import threading

import psutil
import pytest

from graphmem import GraphMemory, Scope, StorageError
from graphmem.guards.root import open_store
from tests import servers
from tests.model_server import ModelServer
from tests.support import needs_server, texts, until

NOTES, USER = Scope("notes"), Scope.user("ada")


@contextlib.contextmanager
def stopped(*processes):
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def another_writer(memory):
    """Holds the whole store's write lock, as a large import does."""
    with contextlib.closing(open_store(memory.settings)) as store, store.database.write():
        yield


async def test_reads_go_on_while_many_saves_wait_for_an_import(new_store):
    async with GraphMemory(**new_store) as memory:
        await memory.add("Saved before.", scope=NOTES)
        with another_writer(memory):
            saves = asyncio.gather(*(memory.add("Hello.", scope=Scope.user(f"u{n}")) for n in range(30)))
            await asyncio.sleep(0.5)
            assert texts(await asyncio.wait_for(memory.list(scope=NOTES), 60)) == ["Saved before."]
            assert not saves.done()
        assert len(await saves) == 30


async def test_a_write_that_never_gets_its_turn_says_so(new_store):
    async with GraphMemory(**new_store, stall_timeout=0.5) as memory:
        await memory.add("Saved before.", scope=NOTES)
        with (
            another_writer(memory),
            pytest.raises(StorageError, match=r"locked.* 2 s.*GRAPHMEM_STALL_TIMEOUT"),
        ):
            await memory.add("Refused.", scope=NOTES)
        await memory.add("Saved after.", scope=NOTES)
        assert sorted(texts(await memory.list())) == ["Saved after.", "Saved before."]


async def test_saves_and_lists_go_on_while_searches_wait_for_a_hosted_embedder(tmp_path):
    answer = threading.Event()
    with ModelServer() as server:
        hosted = {
            "embedding_provider": "openai",
            "embedding_model": "embed",
            "embedding_api_key": "sk-stand-in",
        }
        async with GraphMemory(tmp_path, embedding_endpoint=server.url, **hosted) as memory:
            await memory.add("The van is diesel.", scope=NOTES)
            await memory.search("van")
            server.reset()
            server.rule = lambda _: answer.wait(100) and None
            searches = asyncio.gather(*(memory.search(f"van {n}", scope=NOTES) for n in range(6)))
            await until(lambda: server.requests)
            await asyncio.wait_for(memory.add("I keep bees.", scope=USER), 60)
            assert len(await memory.list(scope=USER)) == 1
            assert not searches.done()
            answer.set()
            assert [len(hits) for hits in await searches] == [1] * 6


@pytest.mark.server
async def test_memories_are_saved_while_redis_hangs_under_sessions(new_store):
    with needs_server(), servers.Redis() as redis:
        async with GraphMemory(**new_store, redis_url=redis.url + "?socket_timeout=100") as memory:
            chat, ending = memory.session("chat", scope=USER), memory.session("ending", scope=USER)
            for session in (chat, ending):
                await session.append({"role": "user", "content": "Hello."})
            with stopped(redis.process):
                waiting = asyncio.gather(
                    ending.end(), *(chat.append({"role": "user", "content": f"Line {n}."}) for n in range(5))
                )
                await asyncio.sleep(0.5)
                await asyncio.wait_for(memory.add("I keep bees.", scope=USER), 60)
                assert texts(await memory.list(scope=USER)) == ["I keep bees."]
                assert not waiting.done()
            await waiting
            assert len(await chat.transcript()) == 6


@pytest.mark.server
@pytest.mark.parametrize("whole_server", [True, False])
async def test_a_stopped_postgres_is_not_waited_for_without_end(tmp_path, whole_server):
    with needs_server(), servers.Postgres("-c", "fsync=off") as server:
        async with GraphMemory(tmp_path, database_url=server.new_database(), stall_timeout=3) as memory:
            await memory.add("Saved before.", scope=NOTES)
            postmaster = psutil.Process(server.process.pid)
            if whole_server:
                refused = pytest.raises(StorageError, match=r"that the server is up.*saved before is kept")
                with stopped(postmaster, *postmaster.children()), refused:
                    await asyncio.wait_for(memory.add("Refused.", scope=NOTES), 100)
            else:
                with server.connect() as admin:
                    ours = admin.execute(
                        "SELECT pid FROM pg_stat_activity WHERE application_name = 'graphmem'"
                    )
                    backends = [psutil.Process(pid) for (pid,) in ours]
                with stopped(*backends):
                    assert backends and len(await asyncio.wait_for(memory.list(), 100)) == 1
            assert texts(await memory.list()) == ["Saved before."]


def test_a_long_statement_on_a_live_server_is_no_stall(tmp_path, postgres_url):
    settings = GraphMemory(tmp_path, database_url=postgres_url, stall_timeout=0.6).settings
    with contextlib.closing(open_store(settings)) as store, store.database.read() as connection:
        assert connection.exec_driver_sql("SELECT 7 FROM pg_sleep(2)").scalar() == 7
