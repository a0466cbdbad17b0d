"""What an erasure needs does not grow with the store."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from graphmem import GraphMemory, Scope
from graphmem.builder.resources import BuilderResources
from tests.support import builders, files_holding

ERASES_IN_80_MB = """
import resource, sqlite3, sys
from graphmem import Scope
from graphmem.sync import GraphMemory
def own_peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
with GraphMemory(sys.argv[1]) as memory:
    memory.add("My boat is called Quillwort.", scope=Scope.user("ana"))
    with sqlite3.connect(memory.root / "ledger.sqlite") as ledger:
        ledger.execute("CREATE TABLE padding (data)")
        ledger.executemany("INSERT INTO padding VALUES (zeroblob(4000))", [()] * 20_000)
    before = own_peak()
    memory.erase(Scope.user("ana"))
    print(max(own_peak(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_erasing_does_not_copy_the_ledger_into_memory(tmp_path):
    done = subprocess.run([sys.executable, "-c", ERASES_IN_80_MB, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) < 20_000  # Kilobytes.
    assert not files_holding(tmp_path, "Quillwort")


async def test_erasing_a_built_user_needs_no_builder(memory, user, tmp_path):
    await memory.add("My boat is called Zanzibarine.", scope=user)
    await memory.build(scope=user)
    url = memory.settings.database_url
    async with GraphMemory(tmp_path if url else memory.root, database_url=url) as other:
        before = builders(other.root)
        assert await other.erase(user) == 1
        assert builders(other.root) == before
    assert not files_holding(memory.root, "Zanzibarine")


async def test_a_builder_lets_go_of_a_user_whom_another_process_erases(tmp_path):
    ana, bo, dropped = Scope.user("ana"), Scope.user("bo"), []
    async with GraphMemory(tmp_path) as memory:
        for user in (ana, bo):
            await memory.add("I keep bees.", scope=user)
        resources = BuilderResources(memory.settings)
        resources.users = SimpleNamespace(drop=dropped.append)
        resources.drop_erased_users()
        await memory.erase(ana)
        for _ in range(2):
            resources.drop_erased_users()
        resources.database.close()
    assert dropped == [ana.node_set]
