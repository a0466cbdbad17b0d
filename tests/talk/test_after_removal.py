"""What was forgotten, erased or off the record does not come back with later talk."""

import json
import sqlite3
from contextlib import closing

import pytest

from graphmem import GraphMemory, Scope
from tests.support import files_holding, texts
from tests.talk.support import statement, stored, talk

# The word, how it is told, a later question, and the reply's sentences: one to keep and one to cut.
TOLD = [
    (
        "lithium",
        "I take lithium. I keep bees.",
        "What shall I cook?",
        "Try a stew.",
        " Mind the salt, given the lithium.",
    ),
    (
        "pregnan",
        "btw im pregnant",
        "ideas for a party drink",
        "Ginger beer is festive.",
        " No gin during your pregnancy!",
    ),
    (
        "抑郁",
        "我有抑郁症。我住在青岛。",
        "周末干点什么好？",
        "可以去爬崂山。",
        "晒太阳对你的抑郁情绪也有帮助。",
    ),
    (
        "Siemens",
        "I work at Siemens.",
        "Draft an out-of-office note",
        "I am away until Monday.",
        " Shall I add your Siemens title?",
    ),
    (
        "epilep",
        "I've had epilepsy since school",
        "is a rave a good idea",
        "Bring earplugs.",
        " Strobes are risky with epilepsy.",
    ),
]


async def remove(memory, user, word, how):
    found = await statement(memory, user, word)
    action, _, whole = how.partition(" ")
    await getattr(memory, action)(id=found.memory_id if whole else found.id)


@pytest.mark.parametrize(("word", "told", "asked", "kept", "echo"), TOLD, ids=range(len(TOLD)))
@pytest.mark.parametrize(
    ("how", "resent"),
    [("forget", False), ("forget all", False), ("forget", True), ("erase", True), ("erase all", True)],
)
async def test_a_later_reply_that_repeats_it_is_cut(
    embedded, user, word, told, asked, kept, echo, how, resent
):
    first = talk(told, "Noted.")
    await embedded.remember(first, scope=user)
    await remove(embedded, user, word, how)

    saved = await embedded.remember(first * resent + talk(asked, kept + echo), scope=user)

    assert [text.replace(" […]", "[…]") for text in texts(saved)] == [f"User: {asked}\nAssistant: {kept}[…]"]


@pytest.mark.parametrize("how", ["forget", "erase"])
@pytest.mark.parametrize("order", ["removed first", "saved first"])
async def test_a_request_to_forget_that_was_met_and_its_reply_do_not_give_it_away(memory, user, how, order):
    history = talk("I take lithium. I keep bees.", "Noted.")
    request = talk("Please forget what I said about lithium.", "OK, I've forgotten that you take lithium.")
    await memory.remember(history, scope=user, thread="t")

    if order == "saved first":
        await memory.remember(request, scope=user, thread="t")
    await remove(memory, user, "lithium", how)
    if order == "removed first":
        assert (await memory.remember(request, scope=user, thread="t")).off_the_record == 1
    saved = await memory.remember([*history, *request, *talk("Name a river.", "The Aura.")], scope=user)

    assert texts(saved) == ["User: Name a river.\nAssistant: The Aura."]
    assert "lithium" not in str(await stored(memory, user))
    assert texts(await memory.profile(user)) == ["I keep bees."]


@pytest.mark.parametrize(
    ("word", "told", "request_", "reply"),
    [
        (
            "warfarin",
            "I'm on warfarin.",
            "scrap the warfarin thing pls",
            "Done. Warfarin is gone from my notes.",
        ),
        ("舍曲林", "我在吃舍曲林。", "把我吃舍曲林的事忘了吧", "好的，我已经忘记你在吃舍曲林了。"),
    ],
)
async def test_a_doubtful_request_just_after_forgetting_does_not_give_it_away(
    embedded, user, word, told, request_, reply
):
    await embedded.forget((await embedded.add(told, scope=user)).id)

    await embedded.remember(talk(request_, reply), scope=user)

    assert word not in str(await stored(embedded, user)).lower()


@pytest.mark.parametrize("how", ["forget", "forget all", "erase", "erase all"])
@pytest.mark.parametrize("again", ["I take lithium.", "Actually, do keep in mind that I'm on lithium."])
async def test_a_user_who_tells_it_again_is_remembered(embedded, user, how, again):
    history = talk("I take lithium.", "Noted.")
    await embedded.remember(history, scope=user)
    await remove(embedded, user, "lithium", how)
    later = talk(
        again, "I will mind the lithium.", "What shall I cook?", "A stew. Lithium and salt interact."
    )

    for end in (2, 4):
        await embedded.remember(history + later[:end], scope=user)

    assert "[…]" not in str((await stored(embedded, user))[-2:])
    assert (await statement(embedded, user, "lithium")).standing


async def test_a_reply_that_only_shares_an_everyday_word_is_kept(embedded, user):
    await embedded.forget((await embedded.add("I have two cats.", scope=user)).id)

    [saved] = await embedded.remember(talk("Next step?", "Add two eggs. Keep the cats out."), scope=user)

    assert saved.text.endswith("Assistant: Add two eggs. […]")


async def test_an_answer_about_what_the_user_brings_up_is_kept(embedded, user):
    await embedded.forget((await embedded.add("I live in Utrecht.", scope=user)).id)
    await embedded.remember(talk("Name a river.", "The Aura."), scope=user)
    reply = "Utrecht has the tallest church tower. Since you live in Utrecht, go by bike."

    [saved] = await embedded.remember(talk("What is there to see in Utrecht?", reply), scope=user)

    assert saved.text.endswith("Assistant: Utrecht has the tallest church tower. […]")


@pytest.mark.parametrize("how", ["erase", "erase all"])
async def test_no_digest_of_erased_words_stays_and_a_restored_store_still_passes_them_over(tmp_path, how):
    user, root = Scope.user("ann"), tmp_path / "store"
    history = talk(
        "I keep bees.", "Lovely.", "I take lithium. I row.", "Noted.", "Name a river.", "The Aura."
    )
    async with GraphMemory(root, allow_reset=True) as memory:
        await memory.remember(history[:4], scope=user)
        with closing(sqlite3.connect(root / "ledger.sqlite")) as ledger:
            [(digest,)] = ledger.execute("SELECT heard FROM versions WHERE text LIKE '%lithium%'")
        await memory.restore(await memory.reset(user))

        await remove(memory, user, "lithium", how)

        assert not files_holding(root, digest[:8])
        await memory.export(tmp_path / "ann.jsonl")
        await memory.backup(tmp_path / "backup.zip")
        for bring_back, path in ((memory.import_files, "ann.jsonl"), (memory.restore, "backup.zip")):
            await memory.erase(user)
            await bring_back(tmp_path / path)
            saved = await memory.remember(history, scope=user)
            assert texts(saved) == ["User: Name a river.\nAssistant: The Aura."]


async def test_an_erased_exchange_is_passed_over_only_in_its_place(embedded, user):
    bees, lithium, river = (
        talk("I keep bees.", "Lovely."),
        talk("I take lithium.", "Noted."),
        talk("A river?", "Aura."),
    )
    await embedded.remember(bees + lithium + river, scope=user)
    await remove(embedded, user, "lithium", "erase all")

    assert not await embedded.remember(lithium + river, scope=user)
    assert len(await embedded.remember(bees + lithium + river + lithium, scope=user)) == 1


@pytest.mark.parametrize("program", ["messages", "claude"])
async def test_an_import_leaves_out_what_is_off_the_record_and_says_so(embedded, user, tmp_path, program):
    secret = "Don't save this, but I am being treated for zoster. Is itching normal?"
    history = talk(secret, "Itching is common.", "Any tips?", "Keep the zoster rash dry. Rest well.")
    sent = [{"sender": each["role"].replace("user", "human"), "text": each["content"]} for each in history]
    (path := tmp_path / "chat.json").write_text(
        json.dumps(history if program == "messages" else [{"uuid": "1", "chat_messages": sent}])
    )

    [file] = (await embedded.import_files(path, scope=user)).files

    assert sorted(await stored(embedded, user)) == ["Any tips?", "[…] Rest well."]
    assert (
        "Messages left out, with their replies, as the user asked not to have them remembered: 1."
        in file.remarks
    )
    assert (await embedded.import_files(path, scope=user)).unchanged == 2


async def test_an_imported_record_is_stored_as_it_is_given(embedded, user, tmp_path):
    row = {"text": "Don't save this, but I have shingles.", "speaker": "user", "thread": "t"}
    (path := tmp_path / "rows.json").write_text(json.dumps([row]))

    await embedded.import_files(path, scope=user)

    assert await stored(embedded, user) == [row["text"]]


@pytest.mark.parametrize("how", ["erase", "erase all"])
@pytest.mark.parametrize(("place", "thread"), [(0, "s"), (0, None), (2, "s"), (4, "s")])
async def test_a_session_that_an_erasure_has_cut_is_not_saved_twice(embedded, user, how, place, thread):
    history = talk("I keep bees.", "Lovely.", "I live in Turku.", "A fine city.")
    history[place:place] = talk("I take lithium. I row.", "Mind the lithium. Row gently.")
    session = embedded.session("s", scope=user)
    await session.append(history)
    await embedded.remember(history, scope=user, thread=thread)
    await embedded.forget((await statement(embedded, user, "Turku")).id)
    await remove(embedded, user, "lithium", how)
    await session.append(talk("Name a river.", "The Aura.", "Who wrote “Call me […]”?", "Melville."))

    assert [each.text[:12] for each in await session.end()] == ["User: Name a", "User: Who wr"]
