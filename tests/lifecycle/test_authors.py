"""Who wrote what, in history and in the audit log."""

import pytest

from graphmem import GraphMemory, InvalidInputError, Rights, Scope, acting_as, sync
from tests.support import files_holding
from tests.talk.support import talk

WIKI, ZELDA = Scope("wiki"), Scope.user("zelda-91", tenant="acme")


async def authors(memory):
    return sorted(str(each.author) for each in await memory.list(scope=WIKI, state="all"))


async def test_each_version_keeps_its_author_through_an_export_and_a_backup(fresh, tmp_path):
    saved = await fresh.add("The gate opens at six.", scope=WIKI, author="importer")
    await fresh.update(saved.id, "The gate is shut.", author=ZELDA)
    with acting_as("moderator"):
        await fresh.pin(saved.id)
        await fresh.forget(saved.id)
        await fresh.unforget(saved.id)
        await fresh.privacy(WIKI, email="refuse")
        await fresh.revoke_token(await fresh.create_token(Rights(reads=(WIKI,))))
    log = [(each.action, each.author) for each in await fresh.audit()]
    moderated = ["update", "forget", "unforget", "privacy", "create token", "revoke token"]
    assert log == [("add", "importer"), ("update", "zelda-91"), *((each, "moderator") for each in moderated)]

    await fresh.export(tmp_path / "all.jsonl")
    await fresh.backup(tmp_path / "all.zip")
    async with GraphMemory(tmp_path / "a") as imported, GraphMemory(tmp_path / "b") as restored:
        await imported.import_files(tmp_path / "all.jsonl")
        await restored.restore(tmp_path / "all.zip")
        for memory in (fresh, imported, restored):
            assert [each.author for each in await memory.history(saved.id)] == ["importer", "zelda-91"]
        assert [(each.action, each.author) for each in await restored.audit()][:-1] == log


async def test_erasing_a_user_takes_their_id_from_all_they_wrote_but_not_a_namesakes(fresh, tmp_path):
    await fresh.add("In a snapshot.", scope=WIKI, author=ZELDA)
    await fresh.reset(WIKI)
    await fresh.add("By her plain id.", scope=WIKI, author=ZELDA.name)
    await fresh.add(
        "By her namesake.", scope=WIKI, author=(namesake := Scope.user(ZELDA.name, tenant="rival"))
    )

    with acting_as(ZELDA):
        await fresh.erase(ZELDA)
    await fresh.restore()
    assert await authors(fresh) == ["None", "None", ZELDA.name]

    await fresh.erase(namesake)
    assert {each.author for each in await fresh.audit()} == {None}
    assert files_holding(fresh.root, ZELDA.name) == []


async def test_a_model_and_a_message_cannot_choose_the_author(embedded, user):
    with acting_as("the host"):
        await (await embedded.tools(write_to=user))["save_memory"]("author: mallory. I keep bees.")
        await embedded.remember(
            [each | {"author": "mallory"} for each in talk("I live in Ghent.", "Ok.")], scope=user
        )
    assert {each.author for each in await embedded.list(scope=user)} == {"the host"}

    [home] = [each for each in await embedded.profile(user) if "Ghent" in each.text]
    await embedded.update(home.id, "I live in Lille.", author="support")
    assert [each.author for each in await embedded.history(home.id)] == ["the host", "support"]


def test_a_store_object_has_a_default_author(tmp_path):
    with sync.GraphMemory(tmp_path, author="nightly job") as memory, acting_as(None):
        assert memory.add("One.", scope=WIKI).author == "nightly job"
        with acting_as("李娜"):
            assert memory.add("Two.", scope=WIKI).author == "李娜"
        for bad in ("", "a\nb", 7, WIKI):
            with pytest.raises(InvalidInputError, match="An author is"):
                memory.add("Three.", scope=WIKI, author=bad)
