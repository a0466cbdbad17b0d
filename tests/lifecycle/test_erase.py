import uuid

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope, UnknownMemoryError, UnknownScopeError
from tests.support import files_holding, texts


def traces(memory, word):
    """The files, and on PostgreSQL the tables, that hold the word."""
    found = files_holding(memory.root, word)
    if memory.settings.database_url:
        import psycopg

        with psycopg.connect(memory.settings.database_url) as database:
            ours = "SELECT format('%I.%I', schemaname, relname) FROM pg_stat_user_tables"
            for (table,) in database.execute(ours).fetchall():
                if database.execute(
                    f"SELECT 1 FROM {table} t WHERE t::text ILIKE %s", [f"%{word}%"]
                ).rowcount:
                    found.append(table)
    return found


@pytest.fixture
def secret():
    return "Zq" + uuid.uuid4().hex[:10].translate(str.maketrans("0123456789", "ghjkmnpqrt"))


async def test_an_erased_user_leaves_no_trace_and_others_are_intact(memory, user, secret):
    neighbour = Scope.user(f"neighbour-{secret[::-1]}")
    await memory.add("My doctor works in Lisbon.", scope=neighbour)
    note = await memory.add(
        f"My doctor is {secret} in Lisbon.", scope=user, key=secret, metadata={"x": secret}
    )
    await memory.update(note.id, f"My doctor is still {secret}.")
    await memory.cognee_search(f"Who is {secret}?", scope=[user, neighbour])
    await memory.restore(await memory.reset(scope=user))
    await memory.cognee_search("doctor", scope=user)
    assert traces(memory, secret)

    assert await memory.erase(user) == 1
    assert traces(memory, secret) == traces(memory, user.name) == []
    assert await memory.search("doctor", scope=user) == []
    assert "Lisbon" in (await memory.cognee_search("doctor", scope=neighbour)).context
    entry = (await memory.audit())[-1]
    assert (entry.action, entry.scope, entry.memories) == ("erase", user.node_set, 1)


async def test_one_erased_memory_leaves_no_trace_not_even_in_a_snapshot(memory, scope, secret):
    rows = [f"Mill Nine uses dye {secret}.", "Mill Nine opens Monday."]
    await memory.add_many(rows, scope=scope)
    snapshot = await memory.reset(scope=scope)
    again, _ = await memory.add_many(rows, scope=scope)
    await memory.cognee_search("Mill Nine", scope=scope)
    assert len(await memory.search("Mill Nine", scope=scope)) == 2

    await memory.erase(id=again.id)
    assert traces(memory, secret) == []
    await memory.restore(snapshot)
    assert texts(await memory.search("Mill Nine", scope=scope)) == [rows[1]]
    assert "Monday" in (await memory.cognee_search("Mill Nine", scope=scope)).context
    with pytest.raises(UnknownMemoryError):
        await memory.history(again.id)


async def test_erasing_needs_a_real_target(embedded, scope):
    await embedded.add("Keep me.", scope=scope)
    for target in ("", "  ", None, []):
        with pytest.raises(InvalidInputError):
            await embedded.erase(target)
    with pytest.raises(UnknownScopeError):
        await embedded.erase(scope.name[:-1])
    assert len(await embedded.list(scope=scope)) == 1


async def test_a_backup_of_a_live_store_opens_whole_in_a_new_root(memory, new_store, scope, tmp_path):
    note = await memory.add("Demo is in room 4.", scope=scope, key="demo")
    await memory.update(note.id, "Demo is in room 9.")
    await memory.build(scope=scope)
    archive = await memory.backup(tmp_path / "all.zip")
    async with GraphMemory(**new_store) as restored:
        await restored.restore(archive)
        assert await restored.history(note.id) == await memory.history(note.id)
        assert texts(await restored.search("demo", scope=scope, on_pending="raise")) == ["Demo is in room 9."]
        assert await restored.snapshots() == await memory.snapshots()
        (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:-30])
        with pytest.raises(InvalidInputError, match="damaged"):
            await restored.restore(tmp_path / "cut.zip")
