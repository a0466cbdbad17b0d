import asyncio

import pytest
from sqlalchemy import Engine, event

from graphmem import BuildError, ConfigurationError, GraphMemory, NotReadyError, Progress, Scope
from tests.support import builders, texts


async def test_empty_and_not_built_are_told_apart(new_store, scope):
    async with GraphMemory(**new_store) as memory:
        empty = await memory.search("anything", on_pending="raise")
        assert (empty, empty.pending) == ([], 0)
        await memory.add("The van is diesel.", scope=scope)
        for read in (memory.search, memory.ask, memory.cognee_search, memory.context):
            with pytest.raises(NotReadyError, match="build"):
                await read("van", on_pending="raise")
        with pytest.raises(NotReadyError):
            await memory.tools(on_pending="raise")
        stale = await memory.search("van", on_pending="stale")
        assert (stale, stale.pending) == ([], 1)
        assert "still being built" in await memory.context("van", on_pending="stale")
        assert not builders(memory.root)


async def test_a_search_confirms_what_is_pending_in_its_own_scopes(memory, scope, other):
    await memory.add("The van is diesel.", scope=scope)
    await memory.add("The bus is electric.", scope=other)
    assert texts(await memory.search("van", scope=scope)) == ["The van is diesel."]
    status = await memory.status(scope=[scope, other])
    assert (status.ready, status.pending, status.failed) == (1, 1, 0)


async def test_a_failed_note_is_named_holds_up_no_other_and_is_retried(memory, scope):
    notes = ["The kiln is hot.", "The glaze is Zinnwaldite blue.", "The wheel is slow."]
    saved = await memory.add_many(
        [{"text": text, "key": f"n{n}"} for n, text in enumerate(notes)], scope=scope
    )
    (memory.root / "refuse").write_text("Zinnwaldite")
    try:
        with pytest.raises(BuildError, match=f"{saved[1].id}.*n1.*RuntimeError: cannot parse") as failed:
            await memory.build(scope=scope)
        assert "Zinnwaldite" not in str(failed.value)
        hits = await memory.search("pottery", scope=scope)
        assert (sorted(texts(hits)), hits.failed) == ([notes[0], notes[2]], 1)
        assert [failure.id for failure in (await memory.status(scope=scope)).failures] == [saved[1].id]
        assert saved[1].id in str(await memory.doctor(scope=scope))
    finally:
        (memory.root / "refuse").unlink()
    assert (await memory.build(scope=scope)).built == 1
    assert len(await memory.search("pottery", scope=scope)) == 3


@pytest.mark.slow
async def test_a_note_that_cognee_rejects_is_found_by_halving_the_batch(embedded, scope):
    await embedded.add("Built earlier.", scope=scope)
    await embedded.build(scope=scope)
    saved = await embedded.add_many(["Oak.", "Ash.", "UNBUILDABLE elm.", "Yew."], scope=scope)
    with pytest.raises(BuildError) as failed:
        await embedded.build(scope=scope)
    assert [failure.id for failure in failed.value.failures] == [saved[2].id]
    assert failed.value.failures[0].cause.startswith("Cognee failed")
    found = await embedded.cognee_search("trees", scope=scope, query_type="CHUNKS")
    assert sorted(texts(found.hits)) == ["Ash.", "Built earlier.", "Oak.", "Yew."]
    await embedded.update(saved[2].id, "Elm.")
    assert (await embedded.build(scope=scope)).built == 1


@pytest.mark.slow
async def test_a_build_reports_its_progress(embedded, scope):
    await embedded.add_many([f"Crate {n} is full." for n in range(210)], scope=scope)
    seen = []
    assert (await embedded.build(scope=scope, progress=seen.append)).built == 210
    assert seen[0] == Progress(0, 210)
    assert 0 < seen[1].done < 210
    assert seen[-1] == Progress(210, 210)


@pytest.mark.slow
def test_parallel_saves_on_a_new_store_in_two_event_loops(new_store):
    memory = GraphMemory(**new_store)

    async def save_and_build(number):
        await memory.add(f"Parcel {number} is on its way.", scope=Scope(f"depot_{number % 2}"))
        await memory.build()

    async def six(first):
        await asyncio.gather(*(save_and_build(number) for number in range(first, first + 6)))
        return len(await memory.search("parcel", limit=50, on_pending="raise"))

    assert [asyncio.run(six(0)), asyncio.run(six(6))] == [6, 12]
    asyncio.run(memory.close())
    assert not builders(memory.root)


async def test_another_embedder_is_refused_naming_both_and_the_command(embedded, scope):
    await embedded.add("The van is diesel.", scope=scope)
    await embedded.build(scope=scope)
    async with GraphMemory(
        embedded.root, embedding_model="sentence-transformers/all-MiniLM-L12-v2"
    ) as reopened:
        for attempt in (
            reopened.search("van"),
            reopened.add("A note.", scope=scope),
            reopened.build(scope=scope),
        ):
            with pytest.raises(ConfigurationError, match=r"L6-v2.*L12-v2.*graphmem build --rebuild"):
                await attempt
        assert texts(await reopened.list(scope=scope)) == ["The van is diesel."]


@pytest.mark.parametrize("read", ["search", "context"])
@pytest.mark.parametrize("whose", ["scope", "user"])
async def test_a_read_looks_up_its_scopes_embedder_and_backlog_once(memory, read, whose, request):
    scope = request.getfixturevalue(whose)
    await memory.add("The Heron ferry is red.", scope=scope)
    await getattr(memory, read)("ferry", scope=scope)
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await getattr(memory, read)("ferry", scope=scope)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    for look_up in ("FROM scopes", "FROM meta", "GROUP BY versions.build"):
        assert sum(look_up in statement for statement in statements) == 1, look_up
