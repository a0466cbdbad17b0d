"""A store that cannot be written can still be searched, exported and backed up."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from graphmem import GraphMemory, Scope, StorageError
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger import migrations
from graphmem.ledger.queries import Filter
from tests.released.make_store import USER
from tests.support import PROJECT, texts

NOTES = Scope("notes")
READER = """
import asyncio, json, resource, sys
from graphmem import GraphMemory, StorageError
from tests.released.make_store import USER

async def main(root, out, limit):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), -1))
    async with GraphMemory(root) as memory:
        seen = [hit.text for hit in await memory.search("allergy", scope=USER)]
        assert (await memory.search("ferry", scope="Harbour Notes")).pending == 1
        await memory.export(out + "/all.jsonl")
        await memory.backup(out + "/all.zip")
        try:
            await memory.add("Refused.", scope=USER)
        except StorageError as error:
            print(json.dumps([seen, str(error)]))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits and capabilities")
@pytest.mark.parametrize("trouble", ["read-only", "full"])
async def test_search_export_and_backup_work(released, tmp_path, trouble):
    async with GraphMemory(released / "store") as memory:
        await memory.add("Only in the log.", scope=NOTES)
        root = shutil.copytree(memory.root, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    # No file may grow to the 32 kB of SQLite's shared index, as on a full disk.
    command = [sys.executable, "-c", READER, root, tmp_path, "30000" if trouble == "full" else "-1"]
    if trouble == "read-only":
        for path in [root, *root.iterdir()]:
            path.chmod(0o500)
        if os.geteuid() == 0:
            command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
    done = subprocess.run(command, capture_output=True, text=True, cwd=PROJECT)
    root.chmod(0o700)
    assert done.returncode == 0, done.stderr
    seen, refusal = json.loads(done.stdout)
    assert seen == ["I have a peanut allergy."]
    assert "read-only, or its disk is full" in refusal
    assert "Only in the log." in (tmp_path / "all.jsonl").read_text()
    async with GraphMemory(tmp_path / "restored") as restored:
        await restored.restore(tmp_path / "all.zip")
        assert texts(await restored.list(scope=[NOTES, USER]))[0] == "Only in the log."


@pytest.fixture
def open_read_only(monkeypatch):
    def opened(root):
        with monkeypatch.context() as patch:
            patch.setattr(os, "access", lambda *_: False)
            store = open_store(load_settings(root))
        assert store.database.read_only
        return closing(store)

    return opened


def listed(store):
    return texts(store.page(USER, Filter(), 10))


def test_a_reader_sees_what_others_save_and_writes_again_once_it_can(released, open_read_only):
    with open_read_only(released / "store") as reader:
        assert len(listed(reader)) == 1
        with closing(open_store(reader.settings)) as owner:
            owner.add_one(USER, "Second.")
            assert len(listed(reader)) == 2
        assert len(listed(reader)) == 2
        reader.add_one(USER, "Third.")
        assert (len(listed(reader)), reader.database.read_only) == (3, False)


def test_a_read_that_held_no_lock_fails_if_the_file_changed_under_it(released, open_read_only):
    open_store(load_settings(released / "store")).close()
    with open_read_only(released / "store") as reader:
        lines = reader.dump()
        next(lines)
        with closing(open_store(reader.settings)) as owner:
            owner.add_one(USER, "Second.")
        with pytest.raises(StorageError):
            list(lines)


def test_a_store_of_an_older_format_is_read_from_a_migrated_copy(released, open_read_only, monkeypatch):
    script, step = migrations._script, migrations.FORMAT + 1
    later = "ALTER TABLE versions ADD COLUMN later TEXT DEFAULT 'new'"
    monkeypatch.setattr(migrations, "FORMAT", step)
    monkeypatch.setattr(
        migrations, "_script", lambda n, words: later if n == f"{step}.sql" else script(n, words)
    )
    before = {path: path.read_bytes() for path in (released / "store").iterdir()}
    with open_read_only(released / "store") as reader, reader.database.read() as connection:
        assert connection.exec_driver_sql("SELECT later FROM versions").scalar() == "new"
        assert listed(reader) == ["I have a peanut allergy."]
    assert {path: path.read_bytes() for path in (released / "store").iterdir()} == before
