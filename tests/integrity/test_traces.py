"""Erasing one memory takes every retired copy of its text, and no other current memory."""

import asyncio

import pytest

from graphmem import InvalidInputError
from tests.lifecycle.test_erase import traces
from tests.support import cli, texts

TEXT = "The locker holds the Xylobalsamum ledger."


def held(memory):
    return traces(memory, "Xylobalsamum")


@pytest.mark.parametrize("reset_between", [False, True])
async def test_a_forgotten_twin_goes_too(fresh, user, reset_between):
    first = await fresh.add("The locker holds Xylobalsamum.", scope=user, thread="monday")
    await fresh.update(first.id, TEXT)
    await fresh.forget(first.id)
    other = await fresh.add("Forgotten, and not named.", scope=user)
    await fresh.forget(other.id)
    if reset_between:
        await fresh.reset(user)
    again = await fresh.add(TEXT, scope=user)
    await fresh.restore(await fresh.reset(user))

    erased = await fresh.erase(id=again.id)
    assert erased == (await fresh.audit())[-1].memories == (1 if reset_between else 2)
    assert held(fresh) == []
    for snapshot in await fresh.snapshots():
        await fresh.restore(snapshot)
    assert texts(await fresh.list(scope=user, state="all")) == [other.text]


@pytest.mark.parametrize("since", ["forgotten", "corrected"])
async def test_a_snapshot_does_not_keep_a_twin_that_was_retired_since(local, user, since):
    await local.add(TEXT, scope=user, key="locker")
    snapshot = await local.reset(user)
    twin = await local.add("The locker is empty.", scope=user, key="locker")
    await local.restore(snapshot)
    if since == "forgotten":
        await local.forget(twin.id)
    await local.erase(id=(await local.add(TEXT, scope=user)).id)
    assert held(local) == []
    assert texts(await local.history(twin.id)) == [twin.text]


@pytest.mark.parametrize("meanwhile", ["", "Bring a torch."], ids=["removed", "replaced"])
async def test_a_paragraph_that_left_a_file_and_returned_goes(local, scope, tmp_path, meanwhile):
    stays = "# Pier\n\nThe pier opens at nine.\n\n"
    for rest in (
        f"# Store\n\n{TEXT}",
        f"# Store\n\n{meanwhile}",
        f"# Store\n\n{meanwhile}\n\n# Store\n\n{TEXT}",
    ):
        (tmp_path / "notes.md").write_text(stays + rest)
        await local.import_files(tmp_path / "notes.md", scope=scope)
    before = await local.list(scope=scope)
    [returned] = [memory for memory in before if TEXT in memory.text]
    await local.erase(id=returned.id)
    assert held(local) == []
    assert await local.list(scope=scope) == [memory for memory in before if memory != returned]


async def test_a_current_twin_stays_and_is_named(fresh, user, caplog):
    named, twin = await fresh.add_many([{"text": TEXT, "thread": day} for day in "ab"], scope=user)
    snapshot = await fresh.reset(user)
    assert await fresh.erase(id=named.id) == 1
    assert twin.id in caplog.text
    await fresh.restore(snapshot)
    assert [memory.id for memory in await fresh.list(scope=user, state="all")] == [twin.id]


async def test_erasing_the_forgotten_one_leaves_the_current_one(local, user):
    first = await local.add(TEXT, scope=user)
    await local.forget(first.id)
    again = await local.add(TEXT, scope=user)
    snapshot = await local.reset(user)
    await local.restore(snapshot)
    await local.erase(id=first.id)
    assert [memory.id for memory in await local.list(scope=user, state="all")] == [again.id]
    assert (await local.snapshots())[0].memories == 1


async def test_another_keys_history_and_another_scope_stay(local, scope, other):
    ticket = await local.add("Open.", scope=scope, key="ticket-1")
    await local.update(ticket.id, "Closed.")
    await local.forget((await local.add("Open.", scope=other)).id)
    await local.erase(id=(await local.add("Open.", scope=scope, key="ticket-2")).id)
    assert texts(await local.history(ticket.id)) == ["Open.", "Closed."]
    assert texts(await local.list(scope=other, state="forgotten")) == ["Open."]


async def test_a_merged_twin_goes_and_the_memory_that_it_was_merged_into_stays(local, user):
    _, keeper = await local.add_many([TEXT, {"text": TEXT.upper(), "pinned": True}], scope=user)
    await local.consolidate(scope=user)
    snapshot = await local.reset(user)
    await local.restore(snapshot)
    await local.erase(id=(await local.add(TEXT, scope=user)).id)
    await local.reset(user)
    await local.restore(snapshot)
    assert texts(await local.list(scope=user, state="all")) == [keeper.text]


async def test_every_version_can_be_listed_and_so_erased(fresh, user):
    home = await fresh.add("Oslo.", scope=user, key="home")
    await fresh.update(home.id, "Porto.")
    await fresh.forget((await fresh.add(TEXT, scope=user)).id)
    await fresh.add_many(["likes tea", {"text": "Likes tea.", "pinned": True}], scope=user)
    await fresh.consolidate(scope=user)
    await fresh.add("Brief.", scope=user, ttl=0.001)
    await asyncio.sleep(0.002)
    expected = {"superseded": "Oslo.", "forgotten": TEXT, "merged": "likes tea", "expired": "Brief."}
    for state, text in expected.items():
        assert [(m.state, m.text) for m in await fresh.list(scope=user, state=state)] == [(state, text)]
    assert (await fresh.list(scope=user, state="all")).total == 6
    with pytest.raises(InvalidInputError, match="forgotten"):
        await fresh.list(scope=user, state="deleted")
    await fresh.erase(id=(await fresh.list(scope=user, state="forgotten"))[0].id)
    assert held(fresh) == []


async def test_the_command_lists_forgotten_memories(local, user):
    gone = await local.add(TEXT, scope=user)
    await local.forget(gone.id)
    shown = cli("--root", local.root, "list", "--user", user.name, "--state", "all").stdout
    assert gone.id in shown and "forgotten" in shown
