"""Erase, reset, restore and backup cover sessions, also for a user who has nothing else."""

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope
from tests.sessions.conftest import contents, said
from tests.support import files_holding


async def test_erase_leaves_no_trace_of_a_users_sessions(store, user):
    session, neighbour = store.session("s1", scope=user), store.session("s1", scope=Scope.user("neighbour"))
    await session.append(said("quokka one"))
    snapshot = await store.reset(user)
    await session.append(said("quokka two"))
    await session.set_goal("quokka three")
    await neighbour.append(said("wombat"))
    await store.erase(user)
    assert not await session.transcript() and not await session.working()
    assert not files_holding(store.root, "quokka")
    assert await contents(neighbour) == ["wombat"]
    with pytest.raises(InvalidInputError):
        await store.restore(snapshot)


async def test_restore_brings_sessions_back_under_what_is_newer(store, user):
    session = store.session("s1", scope=user)
    await session.append(said("before"))
    await session.set_goal("old goal")
    await session.set_finding("kept", "yes")
    await store.reset()
    await store.reset()  # The default restore passes over a snapshot of nothing.
    assert not await session.transcript() and not await session.working()
    await session.append(said("since"))
    await session.set_goal("new goal")
    await store.restore()
    await store.restore()
    assert await contents(session) == ["before", "since"]
    await session.append(said("after"))
    assert await contents(session) == ["before", "since", "after"]
    working = await session.working()
    assert (working.goal, working.findings) == ("new goal", {"kept": "yes"})


async def test_resetting_one_scope_keeps_the_others_sessions(store, user, scope):
    for owner in (user, scope):
        await store.session("s1", scope=owner).append(said("hello"))
    await store.reset(scope)
    assert await contents(store.session("s1", scope=scope)) == []
    assert await contents(store.session("s1", scope=user)) == ["hello"]


async def test_a_backup_carries_sessions_and_their_snapshots_to_another_store(store, plain, user, tmp_path):
    await store.session("s1", scope=user).append(said("in a snapshot"))
    snapshot = await store.reset()
    await store.session("s1", scope=user).append(said("live"))
    await plain.restore(await store.backup(tmp_path / "backup.zip"))
    assert await contents(plain.session("s1", scope=user)) == ["live"]
    await plain.restore(snapshot)
    assert await contents(plain.session("s1", scope=user)) == ["in a snapshot", "live"]


async def test_a_reset_that_fails_midway_changes_nothing(arguments, user, monkeypatch):
    async with GraphMemory(**arguments) as store:
        await store.session("s1", scope=user).append(said("hello"))
        monkeypatch.setattr("graphmem.ledger.audit.log", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await store.reset()
        assert await contents(store.session("s1", scope=user)) == ["hello"]
        assert await store.snapshots() == []
