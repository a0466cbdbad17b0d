"""Changes that meet each other, and forgetting that is taken back."""

import asyncio
import itertools

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope, StaleVersionError, UnknownMemoryError
from tests.support import files_holding, texts
from tests.talk.support import talk

SAID = "I live in Ghent, I take warfarin and I have two parrots. Plan my Sunday."
REPLY = "Start with a walk. Since you take warfarin, skip the kale. Then play with the parrots."
LATER = "Try a slow stew. Warfarin and aspirin do not mix. Take the tram to the market."


async def stated(memory, user, *words):
    profile = await memory.profile(user)
    return [next(each for each in profile if word in each.text) for word in words]


async def state(memory, user):
    """What the user can see, but for what tells one build from another."""
    return (
        [(each.id, each.text, each.at) for each in await memory.list(scope=user)],
        [(each.id, each.text, each.at, each.standing, each.pinned) for each in await memory.profile(user)],
        texts(await memory.list(scope=user, state="forgotten")),
    )


async def test_changes_to_different_fields_at_once_all_hold(memory, scope):
    for number in range(10):
        id = (await memory.add(f"Gate {number} opens at six.", scope=scope)).id
        await asyncio.gather(
            memory.pin(id),
            memory.update(id, f"Gate {number} is shut."),
            memory.update(id, kind="procedural", metadata={"n": number}),
        )
        now = await memory.get(id)
        assert (now.text, now.pinned, now.kind) == (f"Gate {number} is shut.", True, "procedural")
        await memory.forget(id)


async def test_of_changes_to_one_version_only_one_is_made(memory, scope):
    seen = await memory.add("The gate opens at six.", scope=scope)
    changes = [{"text": "It opens at seven."}, {"text": "It never opens."}, {"metadata": {"by": "lu"}}]
    tries = (memory.update(seen.id, **each, if_version=seen.version) for each in changes)
    results = await asyncio.gather(*tries, return_exceptions=True)
    [made] = [each for each in results if not isinstance(each, StaleVersionError)]
    assert made.version == (await memory.get(seen.id)).version != seen.version


async def test_a_statement_has_a_version_of_its_own(memory, user):
    await memory.remember(talk(SAID, REPLY), scope=user)
    home, pets = await stated(memory, user, "Ghent", "parrots")
    await asyncio.gather(memory.pin(home.id), memory.update(home.id, "I live in Bruges"))

    with pytest.raises(StaleVersionError):
        await memory.update(home.id, "I live in Lille", if_version=home.version)
    changed = await memory.update(pets.id, "I have three parrots.", if_version=pets.version)

    home, pets = await stated(memory, user, "Bruges", "three")
    assert (home.pinned, pets.version) == (True, changed.version)


async def test_forgotten_statements_come_back_in_any_order_with_their_echoes(memory, user):
    await memory.remember(talk(SAID, REPLY), scope=user)
    await memory.remember(talk("What shall I cook?", LATER), scope=user, thread="b")
    before, told = await state(memory, user), await stated(memory, user, "warfarin", "parrots")

    for first, second in itertools.permutations(told):
        for each in told:
            await memory.forget(each.id)
        listed = await memory.list(scope=user, state="forgotten")
        assert {(each.id, each.text) for each in listed} == {(each.id, each.text) for each in told}

        assert (await memory.unforget(first.id)).text == first.text
        left = " ".join(texts(await memory.list(scope=user))).lower()
        assert first.text.lower() in left and second.text.strip(" .").split()[-1] not in left
        for _ in range(2):
            await memory.unforget(second.id)
        assert await state(memory, user) == before
    assert "aspirin" in (await memory.search("aspirin", scope=user))[0].text


async def test_it_leaves_what_was_corrected_or_erased_meanwhile(embedded, user):
    await embedded.remember(talk(SAID.replace("parrots", "axolotls"), "Noted."), scope=user)
    home, pills, pets = await stated(embedded, user, "Ghent", "warfarin", "axolotls")
    await embedded.forget(pills.id)
    await embedded.update(home.id, "I live in Bruges")
    await embedded.forget(pets.id)
    await embedded.erase(id=pets.id)
    assert [each.id for each in await embedded.list(scope=user, state="forgotten")] == [pills.id]

    await embedded.unforget(pills.id)

    text = (await embedded.get(home.memory_id)).text
    assert text.startswith("User: I live in Bruges, I take warfarin and […] Plan my Sunday.")
    with pytest.raises(UnknownMemoryError):
        await embedded.unforget(pets.id)
    assert files_holding(embedded.root, "axolotls") == []


@pytest.mark.parametrize(
    "said",
    ["I am allergic to celery.", "I keep geese. I am allergic to celery.", "我对芹菜过敏。我住在杭州。"],
)
async def test_an_exchange_that_was_emptied_comes_back_also_from_an_export(embedded, user, said, tmp_path):
    await embedded.remember(talk(said, "Noted, thank you."), scope=user)
    before, told = await state(embedded, user), await embedded.profile(user)
    for each in told:
        await embedded.forget(each.id)
    await embedded.export(tmp_path / "all.jsonl", scope=user)

    async with GraphMemory(tmp_path / "other") as other:
        await other.import_files(tmp_path / "all.jsonl")
        for memory in (embedded, other):
            assert (await memory.list(scope=user, state="forgotten")).total == len(told) > 0
            for each in told:
                await memory.unforget(each.id)
            assert texts(await memory.list(scope=user)) == [before[0][0][1]]
    assert await state(embedded, user) == before


async def test_a_correction_holds_whatever_is_forgotten_before_and_after_it(embedded, user):
    await embedded.remember(talk(SAID, REPLY), scope=user)
    home, pills, pets = await stated(embedded, user, "Ghent", "warfarin", "parrots")
    await embedded.forget(pills.id)
    await embedded.update(home.id, "I live in Bruges")
    await embedded.forget(pets.id)
    await embedded.unforget(pills.id)
    await embedded.unforget(pets.id)
    whole = f"User: {SAID}\nAssistant: {REPLY}"
    assert texts(await embedded.history(home.id)) == [whole, whole.replace("Ghent", "Bruges")]


async def test_a_memory_comes_back_with_its_history_and_its_echoes(memory, user):
    note = await memory.add("I take heparin.", scope=user, at="2023-01-01")
    await memory.update(note.id, "I take warfarin.")
    await memory.remember(talk("What shall I cook?", LATER), scope=user)
    before = await state(memory, user), await memory.history(note.id)
    await memory.forget(note.id)
    assert "arfarin" not in await memory.context("What do I take?", scope=user)

    assert (await memory.unforget(note.id)).state == "current"

    assert (await state(memory, user), await memory.history(note.id)) == before
    assert (await memory.search("heparin", scope=user, as_of="2023-06-01"))[0].text == "I take heparin."


async def test_what_was_saved_again_is_not_doubled(tmp_path):
    async with GraphMemory(tmp_path) as memory:
        for key, again in ((None, "Pier 4."), ("pier", "Pier 9.")):
            first = await memory.add("Pier 4.", scope=Scope("notes"), key=key)
            await memory.forget(first.id)
            await memory.add(again, scope="notes", key=key)
            with pytest.raises(InvalidInputError, match="saved again"):
                await memory.unforget(first.id)


async def test_an_imported_row_that_is_back_follows_its_file_again(tmp_path):
    (file := tmp_path / "notes.csv").write_text("text\nPier 4 is shut.\nThe tide is at noon.\n")
    async with GraphMemory(tmp_path / "store") as memory:
        await memory.import_files(file, scope=Scope("notes"))
        id = (await memory.list())[0].id
        await memory.forget(id)
        await memory.unforget(id)
        report = await memory.import_files(file, scope="notes")
        assert (report.unchanged, report.retired, (await memory.list()).total) == (2, 0, 2)


async def test_a_copy_that_has_expired_does_not_stand_in_the_way(fresh):
    notes = Scope("notes")
    first = await fresh.add("The gate code is on the board.", scope=notes)
    await fresh.forget(first.id)
    await fresh.add(first.text, scope=notes, ttl=1e-6)

    await fresh.unforget(first.id)

    assert [each.id for each in await fresh.list(scope=notes)] == [first.id]
