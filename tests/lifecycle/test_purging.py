"""Retention."""

import asyncio

import pytest

from graphmem import GraphMemory, Purged, ResetNotAllowedError, Scope, UnknownMemoryError
from tests.support import files_holding, texts, until
from tests.talk.support import talk

NOTES, BRIEF = Scope("notes"), 0.001


async def test_it_takes_what_has_expired_and_with_an_age_what_was_forgotten_or_reset(fresh):
    await fresh.add("Resetword.", scope=NOTES)
    await fresh.add("Lapsedword in a snapshot.", scope=NOTES, ttl=BRIEF)
    await fresh.reset(NOTES)
    await fresh.add("Lapsedword, as it began.", scope=NOTES, key="gone")
    await fresh.add("Lapsedword, as it ended.", scope=NOTES, key="gone", ttl=BRIEF)
    await fresh.add("Lapsedword, and then renewed.", scope=NOTES, key="renewed", ttl=BRIEF)
    await fresh.add("Renewed.", scope=NOTES, key="renewed")
    await fresh.add("Not yet.", scope=NOTES, ttl="1h")
    await fresh.forget((await fresh.add("Forgottenword.", scope=NOTES, at="2001-01-01")).id)
    await fresh.session("s", scope=NOTES, ttl=1).append({"role": "user", "content": "Lapsedword."})
    await asyncio.sleep(1.05)
    assert ((await fresh.status()).pending, (await fresh.health()).pending) == (3, 3)

    assert await fresh.purge(BRIEF, dry_run=True) == Purged(3, 1, 1, sessions=1)
    assert await fresh.purge(dry_run=True) == await fresh.purge() == Purged(3, 0, 0, sessions=1)
    assert files_holding(fresh.root, "Lapsedword") == []
    assert await fresh.purge("1h") == Purged(0, 0, 0)
    assert await fresh.purge(BRIEF) == Purged(0, 1, 1)

    assert texts(await fresh.list(state="all")) == ["Not yet.", "Renewed."]
    assert files_holding(fresh.root, "Resetword") == files_holding(fresh.root, "Forgottenword") == []
    assert [each.action for each in await fresh.audit()][-3:] == ["purge"] * 3


async def test_a_purged_statement_is_gone_and_its_conversation_does_not_bring_it_back(memory, user, scope):
    history = [*talk("I keep bees and I take clozapine.", "Noted."), *talk("Plan my week.", "Rest.")]
    await memory.remember(history, scope=user)
    [pills] = [each for each in await memory.profile(user) if "clozapine" in each.text]
    await memory.forget(pills.id)
    await memory.add("Another scope's.", scope=scope, ttl=BRIEF)

    assert await memory.purge(BRIEF, scope=user) == Purged(0, 1, 0)

    assert await memory.remember(history, scope=user) == []
    assert (
        files_holding(memory.root, "clozapine") == []
        and "bees" in (await memory.search("bees", scope=user))[0].text
    )
    with pytest.raises(UnknownMemoryError):
        await memory.unforget(pills.id)
    await memory.build(scope=scope)
    assert [each.build for each in await memory.list(scope=scope, state="expired")] == ["pending"]


async def test_it_needs_the_opt_in_and_a_worker_does_it_on_a_schedule(tmp_path):
    async with GraphMemory(tmp_path) as careful, GraphMemory(tmp_path, allow_reset=True) as memory:
        for call in (careful.purge(), careful.work(purge_every="1h")):
            with pytest.raises(ResetNotAllowedError):
                await call
        working = asyncio.create_task(memory.work(purge_every=0.1, interval=1))
        for _ in range(2):
            await careful.add("Lapsedword.", scope=NOTES, ttl=1e-6)
            async with asyncio.timeout(120):
                while await careful.list(state="all"):
                    await asyncio.sleep(0.05)
        working.cancel()
        await until(working.done)


async def test_a_scope_is_purged_from_an_old_snapshot_of_the_whole_store(fresh):
    saved = await fresh.add("Forgottenword.", scope=NOTES)
    await fresh.reset()
    await fresh.restore()
    await fresh.forget(saved.id)
    await fresh.add("Kept.", scope=Scope("kept"))
    await fresh.reset()
    await asyncio.sleep(0.05)

    assert await fresh.purge("1h", scope=NOTES) == Purged(0, 0, 0)
    assert await fresh.purge(BRIEF, scope=NOTES) == Purged(0, 1, 2)

    assert files_holding(fresh.root, "Forgottenword") == []
    assert (await fresh.restore(), texts(await fresh.list(state="all"))) == (1, ["Kept."])


async def test_expired_sessions_and_versions_go_from_snapshots(fresh):
    await fresh.add("Lapsedword.", scope=NOTES, key="renewed", ttl=BRIEF)
    await fresh.add("Renewed.", scope=NOTES, key="renewed")
    await fresh.session("live", scope=NOTES).append(live := {"role": "user", "content": "Hello."})
    await fresh.session("s", scope=NOTES, ttl=1).append({"role": "user", "content": "Lapsedword."})
    await fresh.reset(NOTES)
    await asyncio.sleep(1.05)

    assert await fresh.purge(dry_run=True) == await fresh.purge() == Purged(1, 0, 0, sessions=1)

    assert files_holding(fresh.root, "Lapsedword") == []
    await fresh.restore()
    assert texts(await fresh.list(state="all")) == ["Renewed."]
    assert await fresh.session("live", scope=NOTES).messages() == [live]


async def test_what_was_long_forgotten_goes_from_a_newer_snapshot(fresh):
    await fresh.forget((await fresh.add("Forgottenword.", scope=NOTES)).id)
    await fresh.add("Kept.", scope=NOTES)
    await asyncio.sleep(3)
    await fresh.reset(NOTES)

    assert (await fresh.purge(3, dry_run=True)).forgotten == (await fresh.purge(3)).forgotten == 1

    assert files_holding(fresh.root, "Forgottenword") == []
    assert (await fresh.restore(), texts(await fresh.list(state="all"))) == (1, ["Kept."])


async def test_a_memory_that_is_also_in_snapshots_counts_once(fresh):
    await fresh.add("Lapsedword.", scope=NOTES, ttl=BRIEF)
    for _ in range(2):
        await fresh.reset()
        await fresh.restore()

    assert await fresh.purge(dry_run=True) == await fresh.purge() == Purged(1, 0, 0)
    assert files_holding(fresh.root, "Lapsedword") == []
