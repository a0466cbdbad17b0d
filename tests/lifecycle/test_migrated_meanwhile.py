"""A process that has the store open while a newer graphmem migrates it."""

from contextlib import closing

import pytest

from graphmem import ConfigurationError, Scope, StorageError
from graphmem.guards.root import open_store
from graphmem.ledger import meta, migrations

NOTES = Scope("notes")


async def test_its_writes_are_refused(fresh):
    saved = await fresh.add("Before.", scope=NOTES)
    with closing(open_store(fresh.settings)) as newer, newer.database.write() as connection:
        meta.put(connection, "format", str(migrations.FORMAT + 1))
    message = fresh.session("s", scope=NOTES).append({"role": "user", "content": "After."})
    for call in (
        fresh.add("After.", scope=NOTES),
        fresh.forget(saved.id),
        fresh.reset(),
        fresh.health(),
        message,
    ):
        with pytest.raises(ConfigurationError, match="Upgrade graphmem"):
            await call
    assert await fresh.list() == await fresh.history(saved.id)


async def test_so_are_those_of_a_release_that_did_not_check(fresh):
    await fresh.add("Before.", scope=NOTES)
    with (
        closing(open_store(fresh.settings)) as older,
        pytest.raises(StorageError, match="upgrade graphmem"),
        older.database.write() as connection,
    ):
        connection.exec_driver_sql("UPDATE scopes SET revision = revision + 1")
