import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from graphmem import GraphMemory, UnknownMemoryError
from tests.support import texts


async def everything_said(memory, query, scope):
    (tool,) = await memory.tools(scopes=[scope])
    reads = (memory.search, memory.ask, memory.context, memory.cognee_search)
    said = [await read(query, scope=scope) for read in reads] + [
        await tool(query),
        await memory.list(scope=scope),
    ]
    return list(map(repr, said))


async def test_only_the_correction_is_current_and_history_has_both(memory, scope):
    first = await memory.add("Demo is in room 4", scope=scope, key="demo", pinned=True)
    await memory.build(scope=scope)
    second = await memory.add("Demo is in room 9", scope=scope, key="demo")
    assert (second.id, second.outcome, second.pinned) == (first.id, "updated", True)
    for said in await everything_said(memory, "Which room is the demo in?", scope):
        assert "room 9" in said
        assert "room 4" not in said.lower()
    history = await memory.history(first.id)
    assert [(v.text, v.state) for v in history] == [(first.text, "superseded"), (second.text, "current")]
    assert history[0].closed_at == history[1].at


async def test_the_later_time_wins_whatever_the_order_and_as_of_looks_back(memory, scope):
    homes = {"2024-06-01T10:00": "Oslo", "2020-01-01": "Porto", "2022-01-01": "Graz"}
    for _ in range(2):  # As when a notebook is run again.
        for at, city in homes.items():
            saved = await memory.add(f"I live in {city}.", scope=scope, key="home", at=at)
    assert len(await memory.history(saved.id)) == 3
    for as_of, city in {
        None: "Oslo",
        "2021-01-01": "Porto",
        "2024-05-31": "Graz",
        "2024-06-01": "Oslo",
    }.items():
        assert texts(await memory.search("home", scope=scope, as_of=as_of)) == [f"I live in {city}."]
    assert await memory.search("home", scope=scope, as_of="2019-01-01") == []


async def test_update_keeps_the_other_fields_and_can_return_to_an_old_text(memory, scope):
    first = await memory.add("Tea.", scope=scope, kind="procedural", metadata={"a": 1}, at="2999-01-01")
    await memory.update(first.id, "Coffee.")
    last = await memory.update(first.id, "Tea.")
    assert (last.id, last.kind, last.metadata, last.state) == (first.id, "procedural", {"a": 1}, "current")
    assert texts(await memory.history(first.id)) == ["Tea.", "Coffee.", "Tea."]


async def test_a_forgotten_memory_is_gone_at_once_here_and_elsewhere(memory, scope):
    dye, _ = await memory.add_many(["Mill Nine uses dye ZX8", "Mill Nine opens Monday"], scope=scope)
    assert "ZX8" in (await memory.cognee_search("Mill Nine", scope=scope)).context
    assert len(await memory.search("Mill Nine", scope=scope)) == 2
    async with GraphMemory(memory.root, database_url=memory.settings.database_url) as elsewhere:
        await elsewhere.forget(dye.id)
    for said in await everything_said(memory, "Mill Nine", scope):
        assert "Monday" in said
        assert "zx8" not in said.lower()
    assert dye.text not in texts(await memory.search("dye", scope=scope, as_of=dye.at))
    with pytest.raises(UnknownMemoryError, match="forgotten"):
        await memory.update(dye.id, "Mill Nine uses dye ZX9")
    await memory.add(dye.text, scope=scope)
    assert (await memory.search("dye", scope=scope))[0].text == dye.text


async def test_an_expired_memory_leaves_every_read_path(memory, scope):
    code, _ = await memory.add_many(
        [{"text": "The door code is QW77", "ttl": "1d"}, "The door is red"], scope=scope
    )
    assert "QW77" in (await memory.cognee_search("door", scope=scope)).context
    assert len(await memory.search("door", scope=scope)) == 2
    await memory.add(code.text, scope=scope, ttl=timedelta(milliseconds=1))
    await asyncio.sleep(0.01)
    for said in await everything_said(memory, "door", scope):
        assert "red" in said
        assert "qw77" not in said.lower()
    assert [version.state for version in await memory.history(code.id)] == ["expired"]
    assert code.id in str(await memory.doctor("door code", scope=scope))


async def test_this_months_language_outranks_an_old_one_but_an_old_allergy_is_found(embedded, user):
    now = datetime.now(UTC)
    rows = {"I am learning Go.": 183, "I am learning Python.": 5, "I am allergic to peanuts.": 1500}
    await embedded.add_many([{"text": t, "at": now - timedelta(days=d)} for t, d in rows.items()], scope=user)
    assert "Python" in (await embedded.search("Which language am I learning?", scope=user))[0].text
    assert "peanuts" in (await embedded.search("Any allergies?", scope=user))[0].text


async def test_list_pages_and_filters_and_search_filters_by_kind(memory, scope):
    rows = [
        {"text": f"Day {day}", "at": f"2024-03-0{day}T12:00", "metadata": {"odd": day % 2 == 1}}
        | ({"kind": "episodic"} if day > 3 else {})
        for day in range(1, 6)
    ]
    await memory.add_many(rows, scope=scope)
    first = await memory.list(scope=scope, limit=3)
    rest = await memory.list(scope=scope, limit=3, offset=first.next_offset)
    assert texts(first + rest) == [f"Day {day}" for day in (5, 4, 3, 2, 1)]
    assert (first.total, rest.next_offset) == (5, None)
    assert texts(await memory.list(scope=scope, since="2024-03-02", until="2024-03-03")) == ["Day 3", "Day 2"]
    assert texts(await memory.list(scope=scope, kind="semantic", metadata={"odd": True})) == [
        "Day 3",
        "Day 1",
    ]
    assert texts(await memory.list(scope=scope, metadata={"odd": "false"})) == ["Day 4", "Day 2"]
    assert sorted(texts(await memory.search("day", scope=scope, kind="episodic"))) == ["Day 4", "Day 5"]
