"""Restoring keeps privacy policies, and finds the latest snapshot whatever the clock did."""

import time

import pytest

from graphmem import GraphMemory, PrivacyError
from tests.support import texts

ADDRESS = "I live at 14 Elm Street, Springfield."


@pytest.mark.parametrize("way", ["backup", "export", "export into the scope"])
async def test_a_policy_comes_back_where_the_scope_exists(local, fresh, user, tmp_path, way):
    await local.privacy(user, card="refuse", address="keep")
    await local.add(ADDRESS, scope=user)
    await fresh.privacy(user, phone="keep")
    if way == "backup":
        await fresh.restore(await local.backup(tmp_path / "all.zip"))
    else:
        await local.export(tmp_path / "all.jsonl")
        await fresh.import_files(tmp_path / "all.jsonl", scope=None if way == "export" else user)
    assert await fresh.privacy(user) == await local.privacy(user) | {"phone": "keep"}
    assert texts(await fresh.list(scope=user)) == [ADDRESS]
    with pytest.raises(PrivacyError):
        await fresh.add("Card 4111 1111 1111 1111", scope=user)


async def test_a_choice_that_the_scope_has_made_since_stays_and_is_reported(local, user):
    await local.privacy(user, email="keep", card="refuse")
    snapshot = await local.reset(user)
    await local.privacy(user, email="refuse")
    with pytest.warns(UserWarning, match="policy email=refuse; the saved copy has email=keep"):
        await local.restore(snapshot)
    assert (await local.privacy(user))["email"] == "refuse"


async def test_an_export_does_not_loosen_another_scopes_policy(local, user, scope, tmp_path):
    await local.privacy(scope, secret="keep")
    await local.add("A note.", scope=scope)
    await local.export(tmp_path / "all.jsonl")
    await local.import_files(tmp_path / "all.jsonl", scope=user)
    assert (await local.privacy(user))["secret"] == "redact"


@pytest.fixture
def set_back(monkeypatch):
    def by_an_hour():
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() - 3600)

    return by_an_hour


async def test_the_latest_snapshot_is_the_last_taken(fresh, scope, set_back, tmp_path):
    taken = []
    for text in ("First.", "Second.", "Third."):
        await fresh.add(text, scope=scope)
        taken.append(await fresh.reset(scope))
        set_back()
    async with GraphMemory(tmp_path / "copy") as copy:
        await copy.restore(await fresh.backup(tmp_path / "all.zip"))
        for memory in (fresh, copy):
            assert await memory.snapshots() == taken[::-1]
            assert [entry.subject for entry in await memory.audit()][:3] == [each.id for each in taken]
            await memory.restore()
            assert texts(await memory.list(scope=scope)) == ["Third."]


async def test_a_backups_older_snapshot_does_not_become_the_latest(local, fresh, scope, tmp_path):
    for memory, text in ((local, "Older."), (fresh, "Newer.")):
        await memory.add(text, scope=scope)
        await memory.reset(scope)
    for _ in range(2):
        await fresh.restore(await local.backup(tmp_path / "all.zip"))
    assert [entry.action for entry in await fresh.audit()] == ["reset", "reset", "restore", "restore"]
    await fresh.restore()
    assert texts(await fresh.list(scope=scope)) == ["Newer."]


async def test_undated_corrections_keep_their_order(local, scope, set_back):
    for room in "ABC":
        saved = await local.add(f"Room {room}.", scope=scope, key="demo")
        if room == "B":
            await local.forget(saved.id)
        set_back()
    assert texts(await local.history(saved.id)) == ["Room A.", "Room B.", "Room C."]
    assert texts(await local.list(scope=scope)) == ["Room C."]
