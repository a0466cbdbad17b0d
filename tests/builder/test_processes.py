import asyncio
import json
import subprocess
import sys
import textwrap
import threading

import psutil
import pytest

from graphmem import GraphMemory, ModelError, Scope
from tests.support import builders, cli, texts, until

NOTES = Scope("notes")


def python(program, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)], text=True, **options
    )


async def test_another_process_in_another_folder_searches_and_writes_meanwhile(
    memory, scope, tmp_path, monkeypatch
):
    await memory.add("The first process likes tea.", scope=scope)
    await memory.cognee_search("tea", scope=scope)
    monkeypatch.setenv("GRAPHMEM_ROOT", str(memory.root))
    monkeypatch.setenv("GRAPHMEM_DATABASE_URL", memory.settings.database_url)
    added = cli("add", "The second process likes coffee.", "--scope", scope, cwd=tmp_path)
    assert added.returncode == 0, added.stderr
    assert len(json.loads(cli("search", "likes", "--scope", scope, "--json", cwd=tmp_path).stdout)) == 2
    assert len(await memory.search("likes", scope=scope, on_pending="raise")) == 2
    assert len((await memory.cognee_search("likes", scope=scope, query_type="CHUNKS")).hits) == 2


async def test_after_kill_9_in_mid_build_the_next_call_finishes_the_work(tmp_path):
    program = """
        import asyncio, sys
        from graphmem import GraphMemory, Scope
        async def main():
            memory = GraphMemory(sys.argv[1])
            crates = [f"Crate {n} went to Depot {n % 7}." for n in range(810)]
            await memory.add_many(crates, scope=Scope("notes"))
            await memory.build(progress=lambda progress: print(progress.done, flush=True))
        asyncio.run(main())
    """
    with python(program, tmp_path, stdout=subprocess.PIPE) as host:
        assert [host.stdout.readline().strip() for _ in range(2)] == ["0", "200"]
        (orphan,) = builders(tmp_path)
        await asyncio.sleep(0.2)
        host.kill()
    await until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)

    async with GraphMemory(tmp_path) as memory:
        search = asyncio.ensure_future(memory.search("crate", limit=1000))
        (builder,) = await until(lambda: builders(tmp_path))
        builder.kill()
        assert len(set(texts(await search))) == len(await search) == 810
        found = await memory.cognee_search("Crate 3", query_type="CHUNKS", limit=1000)
        assert len(found.hits) == 810


async def test_an_idle_builder_stops_and_the_next_call_starts_another(tmp_path):
    async with GraphMemory(tmp_path, builder_idle=0.5) as memory:
        await memory.add("One.", scope=NOTES)
        await memory.build()
        await until(lambda: not builders(tmp_path))
        await memory.add("Two.", scope=NOTES)
        assert len(await memory.search("number")) == 2


async def test_with_no_network_on_first_use_the_error_is_clear_and_the_note_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    async with GraphMemory(tmp_path / "store") as memory:
        await memory.add("Keep me.", scope=NOTES)
        with pytest.raises(ModelError, match="could not be downloaded"):
            await memory.search("keep")
        assert (await memory.status()).pending == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size to fill.")
def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path):
    program = """
        import asyncio, resource, sys
        from graphmem import GraphMemory, Scope, StorageError
        async def main():
            memory = GraphMemory(sys.argv[1])
            await memory.add("Saved in time.", scope=Scope("notes"))
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
            try:
                await memory.add("too much " * 100_000, scope="notes")
            except StorageError as error:
                print(error)
            print([note.text for note in await memory.list()])
        asyncio.run(main())
    """
    error, notes = python(program, tmp_path, stdout=subprocess.PIPE).communicate()[0].splitlines()
    assert "disk has space" in error
    assert notes == "['Saved in time.']"


@pytest.mark.skipif(sys.platform == "win32", reason="There, asyncio itself connects a socket.")
def test_graphmem_is_a_good_guest(tmp_path):
    program = """
        import asyncio, logging, os, sys, threading
        environment, policy = dict(os.environ), asyncio.get_event_loop_policy()
        sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print(event))
        from graphmem import GraphMemory, Scope
        async def main():
            async with GraphMemory(sys.argv[1]) as memory, GraphMemory(sys.argv[1] + "2") as second:
                await second.add("The second store's van.", scope=Scope("notes"))
                await memory.add("The van is diesel.", scope=Scope("notes"))
                await memory.search("van")
                threads = threading.active_count()
                for _ in range(200):
                    hits = await memory.search("van")
                    assert [hit.text for hit in hits] == ["The van is diesel."], hits
                assert threading.active_count() <= threads + 3, (threads, threading.enumerate())
                reply = await memory.cognee_search("van")
                assert "diesel" in reply.context, reply
        asyncio.run(main())
        assert not (heavy := {"cognee", "litellm", "torch"} & sys.modules.keys()), heavy
        assert dict(os.environ) == environment, {name for name, _ in os.environ.items() ^ environment.items()}
        assert asyncio.get_event_loop_policy() is policy, "the event loop's policy has changed"
        assert (logging.root.handlers, logging.root.level) == ([], logging.WARNING), vars(logging.root)
        print("done")
    """
    from huggingface_hub.constants import HF_HUB_CACHE

    from graphmem.models.local import load_local_embedder

    load_local_embedder(GraphMemory().settings.embedding_model)  # The one download that is allowed.
    outside = [tmp_path / name for name in ("home", "temp", "work")]
    for folder in outside:
        folder.mkdir()
    # Cognee would let this file override its environment.
    (tmp_path / ".env").write_text(f"DATA_ROOT_DIRECTORY={outside[0]}\nSYSTEM_ROOT_DIRECTORY={outside[0]}\n")
    environment = {"HOME": str(outside[0]), "TMPDIR": str(outside[1]), "HF_HUB_CACHE": HF_HUB_CACHE}
    host = python(program, tmp_path / "store", env=environment, cwd=outside[2], stdout=-1, stderr=-1)
    output, errors = host.communicate()
    assert (output, errors) == ("done\n", ""), errors
    assert [path for folder in outside for path in folder.rglob("*")] == []


async def test_two_hundred_rounds_of_save_and_build_leave_no_heap_of_files(embedded, scope):
    def files():
        return sum(path.is_file() for path in embedded.root.rglob("*"))

    before = files()
    for number in range(200):
        await embedded.add(f"Crate {number} went to Depot {number % 7}.", scope=scope)
        await embedded.build(scope=scope)
    assert files() - before < 50
    assert (
        len((await embedded.cognee_search("crate", scope=scope, query_type="CHUNKS", limit=300)).hits) == 200
    )


async def test_calls_that_follow_each_other_share_a_thread(tmp_path):
    async with GraphMemory(tmp_path) as memory:
        used = {await memory._runtime.in_thread(threading.get_ident) for _ in range(2000)}
    assert len(used) == 1
