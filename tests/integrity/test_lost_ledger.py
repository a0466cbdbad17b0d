import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope, StorageError
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger import migrations
from tests.released.make_store import USER
from tests.support import texts

NOTES = Scope("notes")
HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: os.truncate(path, 0),
    "cut in the header": lambda path: os.truncate(path, 50),
    "cut to a page": lambda path: os.truncate(path, 4096),
    "cut in half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "cut by a byte": lambda path: os.truncate(path, path.stat().st_size - 1),
    "overwritten": lambda path: path.write_bytes(b"not a database " * 999),
}


@pytest.mark.parametrize("harm", HARMS)
async def test_a_lost_ledger_fails_every_call_until_a_backup_is_restored(released, harm):
    root, ledger = released / "store", released / "store/ledger.sqlite"
    HARMS[harm](ledger)
    remains = ledger.read_bytes() if ledger.exists() else None
    async with GraphMemory(root, allow_reset=True) as memory:
        calls = [memory.status(), memory.search("ferry"), memory.add("New.", scope=NOTES), memory.erase(USER)]
        for call in [*calls, memory.reset(), memory.restore(), memory.backup(released / "backup.zip")]:
            with pytest.raises(StorageError, match=r"is (missing|empty|damaged).*graphmem restore"):
                await call
        with pytest.raises(InvalidInputError):
            await memory.restore(released / "export.jsonl")
        assert (ledger.read_bytes() if ledger.exists() else None) == remains

        await memory.restore(released / "backup.zip")
        assert texts(await memory.list(scope=USER)) == ["I have a peanut allergy."]
    kept = [path.read_bytes() for path in root.glob("damaged-*/ledger.sqlite")]
    assert kept == ([] if remains is None else [remains])


async def test_doctor_names_a_lost_ledger(released):
    (released / "store/ledger.sqlite").unlink()
    async with GraphMemory(released / "store") as memory:
        assert "is missing" in (await memory.doctor()).problems[0].fix


async def test_damage_in_the_middle_is_named_and_erase_mentions_the_kept_file(released, caplog):
    with (released / "store/ledger.sqlite").open("r+b") as ledger:
        ledger.seek(5 * 4096)
        ledger.write(b"\xff" * 20 * 4096)
    async with GraphMemory(released / "store") as memory:
        with pytest.raises(StorageError, match="is damaged"):
            await memory.list(scope=USER)
        await memory.restore(released / "backup.zip")
        assert await memory.erase(USER) == 1
    assert "cannot reach the damaged ledger" in caplog.text


async def test_a_checkpoint_that_was_cut_short_is_no_damage(local, tmp_path):
    await local.add("Only in the log.", scope=NOTES)
    copy = shutil.copytree(local.root, tmp_path / "copy")
    await local.close()
    (copy / "ledger.sqlite").write_bytes((local.root / "ledger.sqlite").read_bytes()[:8192])
    async with GraphMemory(copy) as memory:
        assert texts(await memory.list()) == ["Only in the log."]


async def test_an_emptied_ledgers_log_is_kept(local, tmp_path):
    await local.add("Only in the log.", scope=NOTES)
    copy = shutil.copytree(local.root, tmp_path / "copy")
    os.truncate(copy / "ledger.sqlite", 0)
    async with GraphMemory(copy) as memory:
        with pytest.raises(StorageError, match="is empty"):
            await memory.status()
    assert b"Only in the log." in (copy / "ledger.sqlite-wal").read_bytes()


async def test_a_ledger_that_goes_while_open_can_be_restored(released):
    async with GraphMemory(released / "store") as memory:
        await memory.add("Saved after the backup.", scope=USER)
        await memory.search("allergy", scope=USER, on_pending="stale")
        (memory.root / "ledger.sqlite").unlink()
        with pytest.raises(StorageError, match="deleted or moved"):
            await memory.list(scope=USER)
        await memory.restore(released / "backup.zip")
        assert texts(await memory.search("allergy", scope=USER)) == ["I have a peanut allergy."]


async def test_a_restore_that_fails_halfway_leaves_no_healthy_empty_store(released, monkeypatch):
    (released / "store/ledger.sqlite").unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("graphmem.ledger.audit.log", lambda *_: 1 / 0)
        async with GraphMemory(released / "store") as memory:
            await memory.restore(released / "backup.zip")
    async with GraphMemory(released / "store") as memory:
        with pytest.raises(StorageError, match="empty"):
            await memory.status()
        assert await memory.restore(released / "backup.zip")


@pytest.mark.parametrize("step", [(sqlite3, "connect"), (migrations, "migrate")], ids=["file", "tables"])
async def test_a_store_whose_creation_was_cut_short_opens(tmp_path, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def die(*_, **__):
            raise KeyboardInterrupt

        patch.setattr(*step, die)
        open_store(load_settings(tmp_path))
    async with GraphMemory(tmp_path) as memory:
        assert (await memory.add("First.", scope=NOTES)).outcome == "added"


def test_many_may_open_a_new_store_at_once(tmp_path):
    def save(number):
        store = open_store(load_settings(tmp_path / str(number // 6)))
        store.add_one(NOTES, f"Note {number}.")
        return store

    with ThreadPoolExecutor(6) as threads:
        stores = list(threads.map(save, range(30)))
    assert [store.status().pending for store in stores] == [6] * 30
    for store in stores:
        store.close()


async def test_a_postgres_store_is_missed_without_its_url_or_its_schema(postgres_url, tmp_path):
    import psycopg

    root = tmp_path / "store"
    async with GraphMemory(root, database_url=postgres_url) as memory:
        await memory.add("On the server.", scope=NOTES)
        await memory.backup(tmp_path / "backup.zip")
    async with GraphMemory(root) as memory:
        with pytest.raises(StorageError, match=r"used with PostgreSQL.*GRAPHMEM_DATABASE_URL"):
            await memory.status()
    async with GraphMemory(root, database_url=postgres_url, database_schema="second") as memory:
        assert await memory.list() == []

    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(
            "DROP SCHEMA graphmem CASCADE; CREATE SCHEMA graphmem_cognee CREATE TABLE left_over ()"
        )
        async with GraphMemory(root, database_url=postgres_url) as memory:
            with pytest.raises(StorageError, match="is missing"):
                await memory.erase(USER)
            assert await memory.restore(tmp_path / "backup.zip") == 1
            assert texts(await memory.list()) == ["On the server."]
        assert server.execute("SELECT to_regnamespace('graphmem_cognee')").fetchone() == (None,)
