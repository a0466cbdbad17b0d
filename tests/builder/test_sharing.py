"""A root has one builder, whichever processes use it."""

import asyncio
import subprocess
import sys

import psutil
import pytest
from filelock import FileLock

from graphmem import BuildError, GraphMemory, Scope
from tests.builder.test_processes import python
from tests.support import builders, texts, until

NOTES = Scope("notes")
SAVES_EACH_LINE = """
    import asyncio, sys
    from graphmem import GraphMemory, Scope
    async def main():
        async with GraphMemory(sys.argv[1], database_url=sys.argv[2]) as memory:
            for line in sys.stdin:
                await memory.add(line.strip(), scope=Scope("notes"))
                print(len(await memory.search("note")), flush=True)
    asyncio.run(main())
"""


def saves(host, text):
    print(text, file=host.stdin, flush=True)
    return int(host.stdout.readline())


async def test_processes_share_a_builder_take_it_over_and_leave_none(new_store):
    root, url = new_store["root"], new_store["database_url"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        python(SAVES_EACH_LINE, root, url, **pipes) as owner,
        python(SAVES_EACH_LINE, root, url, **pipes) as guest,
    ):
        assert (saves(owner, "Note one."), saves(guest, "Note two.")) == (1, 2)
        async with GraphMemory(**new_store) as memory:
            await memory.add("Note three.", scope=NOTES)
            assert len(await memory.search("note")) == 3
        (first,) = builders(root)  # A guest that closes leaves it running.
        assert psutil.Process(owner.pid) in first.parents()

        owner.kill()
        assert saves(guest, "Note four.") == 4
        await until(lambda: first not in builders(root))
        assert saves(guest, "Note five.") == 5
        (second,) = builders(root)
        assert psutil.Process(guest.pid) in second.parents()
    assert builders(root) == []
    assert list(root.glob("builder-*.json")) == []


async def test_those_who_tire_of_a_slow_start_share_one_other_builder(tmp_path, monkeypatch):
    monkeypatch.setattr("graphmem.builder.connection._START_SECONDS", 0.1)
    async with GraphMemory(tmp_path) as one, GraphMemory(tmp_path) as two, GraphMemory(tmp_path) as three:
        await one.add("Note one.", scope=NOTES)
        with FileLock(tmp_path / "builder-start.lock"):
            found = await asyncio.gather(*(memory.search("note") for memory in (one, two, three)))
        assert list(map(texts, found)) == [["Note one."]] * 3
        assert len(builders(tmp_path)) == 1


async def test_two_schemas_under_one_root_get_a_builder_each(tmp_path, postgres_url):
    async with (
        GraphMemory(tmp_path, database_url=postgres_url, database_schema="one") as one,
        GraphMemory(tmp_path, database_url=postgres_url, database_schema="two") as two,
    ):
        for memory, text in ((one, "Note one."), (two, "Note two.")):
            await memory.add(text, scope=NOTES)
            assert texts(await memory.search("note")) == [text]
        assert len(builders(tmp_path)) == 2


async def test_an_idle_builder_goes_on_after_the_server_hung_up(tmp_path, postgres, postgres_url):
    async with GraphMemory(tmp_path, database_url=postgres_url) as memory:
        await memory.add("Note one.", scope=NOTES)
        await memory.cognee_search("note")
        before = builders(tmp_path)
        with postgres.connect() as connection:
            ended = connection.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s",
                [postgres_url.rpartition("/")[2]],
            )
            assert ended.rowcount > 2
        await memory.add("Note two.", scope=NOTES)
        assert sorted(texts(await memory.search("note"))) == ["Note one.", "Note two."]
        assert len((await memory.cognee_search("note", query_type="CHUNKS")).hits) == 2
        assert builders(tmp_path) == before


async def test_another_extractor_gets_its_own_builder_and_both_go_on(tmp_path):
    async with (
        GraphMemory(tmp_path) as plain,
        GraphMemory(tmp_path, extractor="tests.support:FussyExtractor") as fussy,
    ):
        await plain.status()
        (tmp_path / "refuse").write_text("secret")
        for number in range(2):
            await plain.add(f"A secret note, number {number}.", scope=NOTES)
            await plain.build()
            await fussy.add(f"An open note, number {number}.", scope=NOTES)
            await fussy.build()
        assert len(builders(tmp_path)) == 2
        assert len(await plain.search("note")) == 4


async def test_a_stopped_builder_is_a_clear_error_and_the_next_call_works(tmp_path):
    async with (
        GraphMemory(tmp_path, stall_timeout=6) as owner,
        GraphMemory(tmp_path, stall_timeout=2) as guest,
    ):
        await owner.add("Note one.", scope=NOTES)
        await owner.build()
        (builder,) = builders(tmp_path)
        for memory, text in ((guest, "Note two."), (owner, "Note three.")):
            await memory.add(text, scope=NOTES)
        builder.suspend()
        with pytest.raises(BuildError, match=r"silence \(GRAPHMEM_STALL_TIMEOUT\).*memories are kept"):
            await asyncio.wait_for(guest.search("note"), 100)
        await until(lambda: not builder.is_running() or builder.status() == psutil.STATUS_ZOMBIE)
        assert sorted(texts(await owner.search("note"))) == ["Note one.", "Note three.", "Note two."]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork.")
def test_close_as_the_first_call_after_a_fork_returns_and_leaves_the_parent_working(tmp_path):
    program = """
        import asyncio, os, signal, sys
        from graphmem import GraphMemory, Scope
        memory = GraphMemory(sys.argv[1])
        asyncio.run(memory.add("Before the fork.", scope=Scope("notes")))
        if not os.fork():
            signal.alarm(60)
            asyncio.run(memory.close())
            os._exit(0)
        print(os.wait()[1], len(asyncio.run(memory.list())))
    """
    assert python(program, tmp_path, stdout=subprocess.PIPE).communicate()[0] == "0 1\n"


def test_processes_that_ask_for_a_worker_do_not_take_each_other_for_one(tmp_path):
    program = """
        import sys
        from graphmem.guards.root import open_store
        from graphmem.guards.root import load_settings
        database = open_store(load_settings(sys.argv[1])).database
        print("ready", flush=True)
        input()
        print(sum(database.has_workers() for _ in range(500)))
    """
    asyncio.run(GraphMemory(tmp_path).add("A note.", scope=NOTES))
    (tmp_path / "worker-0.lock").touch()  # As a worker leaves it.
    askers = [python(program, tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    assert [asker.stdout.readline() for asker in askers] == ["ready\n"] * 3
    for asker in askers:
        print(file=asker.stdin, flush=True)
    assert [asker.communicate()[0] for asker in askers] == ["0\n"] * 3
