"""A scope under another name, and two scopes made one."""

import asyncio

import pytest

from graphmem import GraphMemory, InvalidInputError, RenamedScopeError, Rights, Scope, UnknownScopeError
from graphmem.index import search
from graphmem.ledger import authors
from tests.support import files_holding, texts
from tests.talk.support import talk

GUEST, ANN = Scope.user("guest-4471", tenant="acme"), Scope.user("ann", tenant="acme")


def said(text):
    return {"role": "user", "content": text}


async def test_it_is_found_under_the_new_name_also_by_cognee(memory, scope, other, monkeypatch):
    saved = await memory.add("The Heron ferry leaves at noon.", scope=scope)
    await memory.cognee_search("ferry", scope=scope, query_type="CHUNKS")

    assert await memory.rename(scope.name, other.name) == other

    monkeypatch.setattr(search, "LOADED_PARTS", 0)
    [hit] = await memory.search("boat", scope=other, on_pending="raise")
    assert (hit.id, hit.scope) == (saved.id, other)
    assert texts((await memory.cognee_search("ferry", scope=other, query_type="CHUNKS")).hits) == [saved.text]


async def test_a_guests_statements_join_the_accounts(embedded, user):
    guest = Scope.user("Noor")
    await embedded.remember(talk("I am allergic to celery.", "Noted."), scope=user)
    turns = [said("I live in York.") | {"name": "Noor"}, said("I live in Perth.") | {"name": "Bo"}]
    await embedded.remember(turns, scope=guest)
    before = [*await embedded.profile(user), *await embedded.profile(guest)]

    await embedded.rename(guest, user, merge=True)

    assert [(s.id, s.text) for s in await embedded.profile(user)] == [(s.id, s.text) for s in before]
    assert len(before) == 2 and (await embedded.remember(turns, scope=user)).repeated == 2


async def test_all_of_a_user_follows_and_the_old_id_gives_the_new(fresh, tmp_path):
    await fresh.add("In a snapshot.", scope=GUEST)
    await fresh.reset(GUEST)
    await fresh.privacy(GUEST, email="keep")
    saved = await fresh.add("I live in Oslo.", scope=GUEST, key="home")
    await fresh.update(saved.id, "I live in Porto.")
    note = await fresh.add("Pier 4 is shut.", scope=Scope("wiki"), author=GUEST)
    await fresh.session("s", scope=GUEST).append(said("Hello."))
    token, before = await fresh.create_token(Rights(user=GUEST)), await fresh.history(saved.id)
    await fresh.backup(tmp_path / "before.zip")

    for _ in range(2):
        assert await fresh.rename(GUEST, "ann") == ANN

    assert [(m.text, m.version, m.scope) for m in await fresh.history(saved.id)] == [
        (m.text, m.version, ANN) for m in before
    ]
    assert await fresh.session("s", scope=ANN).messages() == [said("Hello.")]
    assert (await fresh.privacy(ANN))["email"] == "keep" and (await fresh.get(note.id)).author == "ann"
    assert (await fresh.check_token(token)).rights.user == ANN
    assert (await fresh.restore(tmp_path / "before.zip"), await fresh.restore()) == (0, 1)
    assert (await fresh.list(scope=ANN)).total == 2
    session = fresh.session("s", scope=GUEST)
    for call in (
        fresh.add("x", scope=GUEST),
        fresh.search("x", scope=GUEST),
        fresh.erase(GUEST),
        fresh.get(saved.id, scope=GUEST),
        fresh.forget(saved.id, scope=GUEST),
        fresh.erase(GUEST, id=saved.id),
        session.append(said("x")),
    ):
        with pytest.raises(RenamedScopeError, match="'ann'"):
            await call

    await fresh.free_name(GUEST)
    assert (await fresh.list(scope=GUEST), (await fresh.check_token(token)).rights.user) == ([], ANN)
    await fresh.erase(ANN)
    assert await fresh.check_token(token) is None and files_holding(fresh.root, GUEST.name) == []


async def test_former_names_lead_to_the_latest_also_after_a_restore(fresh, tmp_path):
    await fresh.add("Pier 4 is shut.", scope=Scope("a"))
    token = await fresh.create_token(Rights(writes=(Scope("a"),)))
    for old, new in ("ab", "bc", "cb", "bB"):
        await fresh.rename(old, new)
    assert (await fresh.check_token(token)).rights.writes == (Scope("b"),)
    await fresh.backup(tmp_path / "all.zip")
    async with GraphMemory(tmp_path / "other") as other:
        await other.restore(tmp_path / "all.zip")
        for memory, old in ((fresh, "a"), (fresh, "c"), (other, "a")):
            with pytest.raises(RenamedScopeError, match=r"use Scope\('B'\)"):
                await memory.add("x", scope=Scope(old))


async def test_a_merge_settles_what_both_have_and_widens_no_token(fresh, tmp_path):
    old = await fresh.add("I live in Oslo.", scope=ANN, key="home", at="2020-01-01")
    new = await fresh.add("I live in Porto.", scope=GUEST, key="home", at="2024-01-01")
    await fresh.privacy(GUEST, email="keep", phone="refuse")
    for scope in (ANN, GUEST):
        await fresh.session("s", scope=scope).append(said(scope.name))
    tokens = [await fresh.create_token(Rights(user=each)) for each in (GUEST, ANN)]
    with pytest.raises(InvalidInputError, match="merge=True"):
        await fresh.rename(GUEST, ANN)

    await fresh.rename(GUEST, ANN, merge=True)

    assert [each.id for each in await fresh.history(new.id)] == [old.id, new.id]
    assert (await fresh.add("I live in Rome.", scope=ANN, key="home")).id == new.id
    assert await fresh.session("s", scope=ANN).messages() == [said(ANN.name), said(GUEST.name)]
    assert [(await fresh.privacy(ANN))[each] for each in ("email", "phone")] == ["redact", "refuse"]
    assert [bool(await fresh.check_token(each)) for each in tokens] == [False, True]

    await fresh.add("Pier 4 is shut.", scope=Scope("open"))
    await fresh.export(tmp_path / "open.jsonl", scope="open")
    await fresh.import_files(tmp_path / "open.jsonl", scope=Scope("board"))
    token = await fresh.create_token(Rights(user=ANN, reads=(Scope("open"),)))
    await fresh.rename("open", "board", merge=True)
    assert ((await fresh.check_token(token)).rights.reads, (await fresh.list()).total) == ((), 2)


async def test_it_is_all_or_nothing(fresh, monkeypatch):
    await fresh.add("I keep bees.", scope=GUEST)
    for old, new, error in (
        (GUEST, Scope("wiki"), InvalidInputError),
        (GUEST, " ", InvalidInputError),
        (ANN, "bo", UnknownScopeError),
        (Scope("wiki"), "notes", UnknownScopeError),
    ):
        with pytest.raises(error):
            await fresh.rename(old, new)
    monkeypatch.setattr(authors, "reassign", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await fresh.rename(GUEST, ANN)
    assert (await fresh.scopes(private=True), texts(await fresh.list(scope=GUEST))) == (
        [GUEST],
        ["I keep bees."],
    )


async def test_a_save_during_a_rename_moves_or_is_refused(fresh):
    await fresh.add("First.", scope=GUEST)
    calls = [fresh.add(f"Note {n}.", scope=GUEST) for n in range(20)]
    calls.insert(10, fresh.rename(GUEST, ANN))
    results = await asyncio.gather(*calls, return_exceptions=True)
    kept = [each for each in results if not isinstance(each, RenamedScopeError)]
    assert ((await fresh.list(scope=ANN)).total, await fresh.scopes(private=True)) == (len(kept), [ANN])


async def test_sessions_in_redis_follow(redis_server, tmp_path):
    async with GraphMemory(tmp_path, redis_url=redis_server.url) as memory:
        await memory.session("s", scope=GUEST).append(said("One."))
        await memory.rename(GUEST, ANN)
        await memory.session("s", scope=ANN).append(said("Two."))
        assert await memory.session("s", scope=ANN).messages() == [said("One."), said("Two.")]


async def test_a_merge_loses_no_pin_and_nothing_lasting_expires_with_a_guests_memory(fresh):
    await fresh.add("I am allergic to nuts.", scope=ANN, key="diet")
    await fresh.add("I live in Oslo.", scope=ANN, key="home", pinned=True)
    await fresh.add("I live in Porto.", scope=GUEST, key="home")
    await fresh.add("No onions today.", scope=GUEST, key="diet", ttl=1)

    await fresh.rename(GUEST, ANN, merge=True)
    await asyncio.sleep(1.05)
    await fresh.purge()

    left = {each.text: each.pinned for each in await fresh.list(scope=ANN)}
    assert left == {"I am allergic to nuts.": False, "I live in Porto.": True}


async def test_a_restore_after_a_merge_does_not_loosen_the_policy(fresh, tmp_path):
    await fresh.privacy(GUEST, email="keep")
    for scope in (GUEST, ANN):
        await fresh.add("I keep bees.", scope=scope)
    await fresh.backup(tmp_path / "before.zip")
    await fresh.reset(GUEST)
    await fresh.rename(GUEST, ANN, merge=True)

    await fresh.restore()
    await fresh.restore(tmp_path / "before.zip")

    assert (await fresh.privacy(ANN))["email"] == "redact"


async def test_a_tenants_user_is_not_credited_with_a_namesakes_work(fresh):
    await fresh.add("Hello.", scope=Scope.user("admin", tenant="acme"))
    note = await fresh.add("The office is shut.", scope=Scope("office"), author="admin")
    await fresh.rename(Scope.user("admin", tenant="acme"), "bob")
    assert (await fresh.get(note.id)).author == "admin"
