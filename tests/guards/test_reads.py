"""A read changes nothing in the ledger, and a process holds what it has read until that is erased."""

import zipfile
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import Engine, event

from graphmem import GraphMemory, Scope
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger.schema import tables
from graphmem.statements.reader import Reader
from tests.released.make_store import HERE, USER
from tests.support import builders, texts


@pytest.fixture(params=[1, 3], ids="format-{}".format)
def older(request, tmp_path):
    """A store from before there were readings."""
    with zipfile.ZipFile(HERE / f"format-{request.param}.zip") as fixture:
        fixture.extractall(tmp_path)
    return tmp_path / "store"


def rows(root):
    with closing(open_store(load_settings(root))) as store, store.database.read() as connection:
        return {name: connection.execute(table.select()).all() for name, table in tables.tables.items()}


@contextmanager
def statements():
    seen = []

    def note(connection, cursor, statement, *_):
        seen.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        event.remove(Engine, "before_cursor_execute", note)


async def read_everything(memory, **options):
    profile = await memory.profile(USER, **options)
    assert texts(profile) == ["I have a peanut allergy."]
    assert "peanut" in (await memory.get(profile[0].id)).text
    assert "peanut" in (await memory.search("allergy", scope=USER, **options))[0].text
    assert "peanut" in await memory.context("Book a table.", scope=USER, **options)
    assert "peanut" in await memory.context("Book a table.", scope=USER, on_pending="include")
    assert await memory.history(profile[0].memory_id) and await memory.list(scope=USER)
    assert (
        await memory.status()
        and await memory.export_text(USER)
        and await memory.doctor("allergy", scope=USER)
    )
    assert (await memory.visualize(scope=USER, **options)).memories


@pytest.mark.parametrize("on_pending", ["stale", "raise"])
async def test_reads_change_nothing(older, on_pending):
    before = rows(older)
    async with GraphMemory(older) as memory:
        await read_everything(memory, on_pending=on_pending)
    assert rows(older) == before


@pytest.mark.parametrize("build", ["build", "profile"])
async def test_a_build_keeps_an_older_stores_readings_for_later_processes(older, build, monkeypatch):
    async with GraphMemory(older) as memory:
        status = await memory.status()
        await getattr(memory, build)(scope=USER)
        assert await memory.status() == status and not builders(older)
    before = rows(older)
    monkeypatch.setattr(Reader, "readings", None)
    async with GraphMemory(older) as memory:
        await read_everything(memory)
    assert rows(older) == before


async def test_erasing_a_user_leaves_the_others_in_memory(embedded, user):
    other = Scope.user(f"{user.name}-other")
    for each in (user, other):
        await embedded.add("I keep bees.", scope=each)
        await embedded.search("bees", scope=each)
    await embedded.erase(user)
    with statements() as seen:
        assert texts(await embedded.search("bees", scope=other)) == ["I keep bees."]
    assert not [statement for statement in seen if "readings" in statement]
    assert user.node_set not in embedded._runtime.index.users._by_key
