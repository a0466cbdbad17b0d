import pytest

from graphmem import GraphMemory, InvalidInputError, ResetNotAllowedError, Scope
from tests.support import files_holding, texts


async def test_without_the_flag_nothing_is_touched(memory, scope, monkeypatch):
    await memory.add("Keep me.", scope=scope)
    monkeypatch.setenv("GRAPHMEM_ALLOW_RESET", "true")
    for flag in (False, "false", 1):
        async with GraphMemory(
            memory.root, allow_reset=flag, database_url=memory.settings.database_url
        ) as plain:
            for attempt in (plain.reset(), plain.reset(scope=scope), plain.erase(scope)):
                with pytest.raises(ResetNotAllowedError, match="allow_reset=True"):
                    await attempt
    assert texts(await memory.list(scope=scope)) == ["Keep me."]


async def test_a_scoped_reset_leaves_other_scopes_and_restore_keeps_what_came_since(memory, scope, other):
    await memory.privacy(scope, email="refuse")
    old = await memory.add("Demo is in room 4.", scope=scope, key="demo")
    await memory.add_many(["The kettle is broken.", "Lunch is at noon."], scope=scope)
    await memory.add("The other kettle works.", scope=other)
    await memory.build(scope=[scope, other])

    snapshot = await memory.reset(scope=scope)
    assert (snapshot.memories, snapshot.scope) == (3, scope)
    assert await memory.search("kettle", scope=scope) == []
    assert (await memory.cognee_search("kettle", scope=scope)).context == ""
    assert "other kettle" in (await memory.cognee_search("kettle", scope=other)).context
    assert (await memory.privacy(scope))["email"] == "refuse"
    assert f"graphmem restore {snapshot.id}" in str(await memory.doctor(scope=scope))

    new = await memory.add("Demo is in room 9.", scope=scope, key="demo")
    await memory.add_many(["Lunch is at noon.", "The door sticks."], scope=scope)
    await memory.restore(snapshot)
    assert await memory.restore(snapshot.id) == 0
    everything = ["Demo is in room 9.", "Lunch is at noon.", "The door sticks.", "The kettle is broken."]
    assert sorted(texts(await memory.search("office", scope=scope))) == everything
    assert (
        sorted(texts((await memory.cognee_search("office", scope=scope, query_type="CHUNKS")).hits))
        == everything
    )
    assert texts(await memory.history(new.id)) == [old.text, new.text]


async def test_a_whole_reset_under_another_process_builder_can_be_undone(new_store, user):
    notes = Scope("notes")
    async with GraphMemory(**new_store) as agent, GraphMemory(**new_store, allow_reset=True) as admin:
        kept = await agent.add("The Quillwort ferry is green.", scope=notes, pinned=True, metadata={"n": 1})
        await agent.build()
        await agent.add("Never built.", scope=user)
        before = await agent.list(scope=[notes, user])
        (agent.root / "my-own-file.txt").write_text("not graphmem's")

        await admin.reset()
        assert (await agent.status()).ready == 0
        assert await agent.search("ferry") == []
        assert not files_holding(agent.root / "cognee", "Quillwort")
        assert (agent.root / "my-own-file.txt").exists()
        await admin.reset()  # The cell is run again.

        await agent.add("Added since.", scope=notes)
        await agent.build()
        assert await agent.restore() == 2
        assert (await agent.list(scope=[notes, user]))[1:] == before
        assert (await agent.search("ferry", on_pending="raise"))[0].id == kept.id
        assert "Quillwort" in (await agent.cognee_search("ferry")).context
        assert [entry.action for entry in await agent.audit()] == ["reset", "reset", "restore"]


async def test_restoring_what_is_not_there_is_an_error(embedded):
    for source in ("20200101-000000-abcd", "no-such-file.zip", 7):
        with pytest.raises(InvalidInputError):
            await embedded.restore(source)
