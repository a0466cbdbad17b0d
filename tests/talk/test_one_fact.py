"""A statement can be changed by itself, and stays so."""

import gc
import json

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope, UnknownMemoryError
from graphmem.statements.history import History
from tests.support import files_holding, texts
from tests.talk.support import statement, stored, talk

SAID = "I live in Leeds, I take lithium and I have two cats. Plan my Sunday."
REPLY = "Start with a walk. Since you take lithium, drink enough water. Then play with the cats."
LATER = "Try a slow stew. Lithium and ibuprofen do not mix. Take the number 9 bus to the market."


async def live(memory, user):
    await memory.remember(talk(SAID, REPLY, at="2024-05-01T10:00:00+02:00"), scope=user, thread="a")
    await memory.remember(
        talk("I work as a florist.", "Nice.", at="2024-05-01T10:00:00+02:00"), scope=user, thread="a"
    )
    await memory.remember(talk("What shall I cook?", LATER, at="2024-06-01"), scope=user)


async def lines(memory, user):
    return [(each.id, each.text, each.at, each.standing) for each in await memory.profile(user)]


async def told(memory, user):
    questions = ("What medicine do I take?", "What did you say about lithium?")
    hits = [hit.text for query in questions for hit in await memory.search(query, scope=user)]
    return " ".join([*hits, *[await memory.context(query, scope=user) for query in questions]]).lower()


@pytest.mark.parametrize("how", ["forget", "erase"])
async def test_removing_one_leaves_its_neighbours_and_takes_its_echoes(memory, user, how):
    await live(memory, user)
    before, lithium = await lines(memory, user), await statement(memory, user, "lithium")

    await getattr(memory, how)(id=lithium.id)

    assert await lines(memory, user) == [line for line in before if line[0] != lithium.id]
    assert "lithium" not in await told(memory, user)
    assert await stored(memory, user) == [
        "User: I live in Leeds, […] and I have two cats. Plan my Sunday.\n"
        "Assistant: Start with a walk. […] Then play with the cats.",
        "User: I work as a florist.\nAssistant: Nice.",
        "User: What shall I cook?\nAssistant: Try a slow stew. […] Take the number 9 bus to the market.",
    ]
    assert ("lithium" in await memory.export_text(user)) == (how == "forget")
    with pytest.raises(UnknownMemoryError):
        await memory.get(lithium.id)


async def test_changes_survive_a_rebuild_an_export_a_backup_and_a_reset(new_store, tmp_path):
    user = Scope.user("ann")
    async with GraphMemory(**new_store, allow_reset=True) as memory:
        await live(memory, user)
        await memory.forget((await statement(memory, user, "lithium")).id)
        await memory.update((await statement(memory, user, "Leeds")).id, "I live in York")
        await memory.pin((await statement(memory, user, "cats")).id)
        wanted = await lines(memory, user)
        await memory.export(tmp_path / "ann.jsonl")
        await memory.backup(tmp_path / "backup.zip")

        await memory.build(scope=user, reextract=True)
        assert await lines(memory, user) == wanted
        await memory.restore(await memory.reset(user))
        assert await lines(memory, user) == wanted
        await memory.erase(user)
        await memory.import_files(tmp_path / "ann.jsonl")
        assert await lines(memory, user) == wanted
        await memory.erase(user)
        await memory.restore(tmp_path / "backup.zip")
        assert await lines(memory, user) == wanted
        assert "lithium" not in await told(memory, user)
    assert [(text, standing) for _, text, _, standing in wanted] == [
        ("I have two cats.", True),
        ("I work as a florist.", False),
        ("I live in York", False),
    ]


@pytest.mark.parametrize("what", ["statement", "forgotten statement", "memory"])
@pytest.mark.parametrize("sessions", ["ledger", "redis"])
async def test_after_erasing_no_file_snapshot_or_session_has_it(request, tmp_path, what, sessions):
    url = request.getfixturevalue("redis_server").url if sessions == "redis" else ""
    user = Scope.user("ann")
    async with GraphMemory(tmp_path, allow_reset=True, redis_url=url) as memory:
        session = memory.session("s", scope=user)
        found = {
            "role": "tool",
            "tool_call_id": "c",
            "content": json.dumps({"note": "Takes lithium daily.", "n": 1}),
        }
        await session.append([*talk(SAID, REPLY), found, *talk("What shall I cook?", LATER)])
        await session.set_finding("medicine", "The user is on lithium.")
        await live(memory, user)
        await memory.build(scope=user)
        await memory.restore(await memory.reset(user))
        await session.append(talk("Thanks.", "Mind the lithium."))
        lithium = await statement(memory, user, "lithium")
        if what == "forgotten statement":
            await memory.forget(lithium.id)

        await memory.erase(id=lithium.memory_id if what == "memory" else lithium.id)

        assert not files_holding(tmp_path, "lithium")
        transcript = await session.transcript()
        assert "lithium" not in f"{transcript} {await session.working()}".lower()
        assert json.loads(transcript[2]["content"])["n"] == 1 and "number 9 bus" in transcript[4]["content"]
        await memory.restore()
        assert "lithium" not in await told(memory, user)
        assert (await statement(memory, user, "florist")).current


async def test_a_correction_keeps_the_id_and_is_the_latest_word_unless_it_mends_spelling(memory, user):
    await memory.remember(talk("I live in Olso and I keep bees.", "Noted.", at="2024-01-10"), scope=user)
    await memory.remember(talk("I moved to Porto.", "Noted.", at="2025-01-10"), scope=user)
    first = await statement(memory, user, "Olso")

    fixed = await memory.update(first.id, "I live in Oslo")

    assert (fixed.id, fixed.text, fixed.at, fixed.outcome) == (
        first.id,
        "I live in Oslo",
        first.at,
        "updated",
    )
    assert texts(await memory.profile(user)) == ["I live in Oslo", "I keep bees.", "I moved to Porto."]
    assert "Porto" in (await memory.search("Where do I live?", scope=user))[0].text

    await memory.update(first.id, "I live in Bergen")

    assert texts(await memory.profile(user)) == ["I keep bees.", "I moved to Porto.", "I live in Bergen"]
    assert (await memory.context("Where do I live?", scope=user)).endswith("I live in Bergen\n</memories>")
    assert [each.state for each in await memory.history(first.id)] == ["superseded", "superseded", "current"]
    with pytest.raises(InvalidInputError, match="Update its memory"):
        await memory.update(first.id, "I live in Bodø", ttl="1d")


@pytest.mark.parametrize(
    ("old", "new", "keeps_its_date"),
    [
        ("I live in Olso.", "I live in Oslo.", True),
        ("i work at siemmens", "I work at Siemens.", True),
        ("我住在杭洲。", "我住在杭州。", True),
        ("I take 20 mg a day.", "I take 40 mg a day.", False),
        ("Choir is on Monday.", "Choir is on Sunday.", False),
        ("I eat meat.", "I eat no meat.", False),
    ],
)
async def test_only_a_fix_of_spelling_keeps_a_notes_date(embedded, user, old, new, keeps_its_date):
    saved = await embedded.add(old, scope=user, at="2024-01-10")
    assert ((await embedded.update(saved.id, new)).at == saved.at) == keeps_its_date


async def test_a_pinned_statement_brings_only_itself(memory, user):
    await live(memory, user)
    cats = await statement(memory, user, "cats")

    assert (await memory.pin(cats.id)).pinned
    context = await memory.context("How far away is the moon?", scope=user, max_tokens=50)

    assert "two cats" in context and "Leeds" not in context and "Sunday" not in context
    assert not (await memory.get(cats.memory_id)).pinned
    assert (
        not (await memory.pin(cats.id, False)).pinned and not (await statement(memory, user, "cats")).standing
    )


async def test_a_lead_goes_with_what_it_was_taken_from(embedded, user):
    await embedded.remember(
        talk("My son Teo is six.", "A fun age.", "He gets seasick.", "Noted."), scope=user
    )
    teo, seasick = await embedded.profile(user)
    assert seasick.text == "(My son Teo is six.) He gets seasick."

    await embedded.forget(teo.id)

    assert texts(await embedded.profile(user)) == ["He gets seasick."]


async def test_the_tools_show_and_take_the_ids_of_what_is_not_built_yet(embedded, user):
    tools = await embedded.tools(write_to=user)
    await live(embedded, user)
    [line] = [each for each in (await tools["search_memory"]("my medicine")).splitlines() if "I take" in each]
    id = line[3:].split(",")[0].split(")")[0]

    other = await embedded.tools(write_to=Scope.user(f"not-{user.name}"))
    assert (await other["forget_memory"](id)).startswith("Not forgotten")
    assert await tools["forget_memory"](id) == f"Forgot {id}."

    after = await tools["search_memory"]("my medicine")
    assert "lithium" not in after.lower() and "Leeds" in after


async def test_erasing_a_user_drops_their_words_from_the_process(embedded, user):
    await live(embedded, user)
    assert "lithium" in await embedded.context("What do I take?", scope=user)

    await embedded.erase(user)

    gc.collect()
    held = [
        h.source.memory.scope
        for each in gc.get_objects()
        if type(each) is History
        for h in each.entries.values()
    ]
    assert user not in held


async def test_a_correction_with_no_full_stop_does_not_run_into_the_next_sentence(embedded, user):
    [saved] = await embedded.remember(talk("我住在青岛。推荐个早餐", "燕麦。"), scope=user)

    await embedded.update((await statement(embedded, user, "青岛")).id, "我住在成都")

    assert (await embedded.get(saved.id)).text == "User: 我住在成都。推荐个早餐\nAssistant: 燕麦。"


@pytest.mark.parametrize("how", ["forget", "erase"])
@pytest.mark.parametrize(
    ("said", "word", "reply"),
    [
        ("I'm pregnant.", "pregnant", "Congratulations! Rest until the baby arrives. When is your due date?"),
        ("Hi! I have diabetes.", "diabetes", "Noted. Go easy on dessert. Is it type 1 or type 2?"),
        ("I have some news. I got divorced in May.", "divorced", "So sorry. Who keeps the house?"),
        ("By the way, I'm a recovering alcoholic.", "alcoholic", "That takes courage.\n\nMeetings can help."),
        ("I was diagnosed with leukaemia. Just so you know.", "leukaemia", "Oh no. When does chemo start?"),
    ],
)
async def test_the_reply_to_a_statement_alone_goes_with_it(memory, user, how, said, word, reply):
    messages = talk(said, reply, "What is a drone?", "A male bee.")
    await memory.remember(messages, scope=user)
    session = memory.session("s", scope=user)
    await session.append(messages)

    await getattr(memory, how)(id=(await statement(memory, user, word)).id)
    await memory.remember(messages, scope=user)

    left = await stored(memory, user)
    assert [text.partition("Assistant: ")[2] for text in left] in (["A male bee."], ["[…]", "A male bee."])
    if how == "erase":
        assert [each["content"] for each in await session.messages()][1::2] == ["[…]", "A male bee."]


@pytest.mark.parametrize(
    "asked",
    ["What is a drone?", "Tell me about drones.", "I need to know what a drone is.", "Drones, please."],
)
async def test_a_reply_to_something_else_stays(memory, user, asked):
    await memory.remember(talk(f"I'm pregnant. {asked}", "A drone is a male bee."), scope=user)
    await memory.erase(id=(await statement(memory, user, "pregnant")).id)
    assert await stored(memory, user) == [f"User: […] {asked}\nAssistant: A drone is a male bee."]


@pytest.mark.parametrize("how", ["forget", "erase"])
async def test_importing_again_brings_back_nothing_that_was_removed(memory, user, tmp_path, how):
    path = tmp_path / "me.txt"
    path.write_text("I keep bees and I take lithium.\n\nI owe Zoltan money.\n\nI live in Leeds.")
    await memory.import_files(path, scope=user)
    [debt] = [each for each in await memory.list(scope=user) if "Zoltan" in each.text]
    for id in (debt.id, (await statement(memory, user, "lithium")).id):
        await getattr(memory, how)(id=id)

    for _ in range(2):
        report = await memory.import_files(path, scope=user)
        assert (report.added, report.updated, report.retired) == (0, 0, 0)
        assert "Left 2" in report.files[0].remarks[-1]
        assert sorted(await stored(memory, user)) == ["I keep bees and […]", "I live in Leeds."]
    assert ("Zoltan" in await memory.export_text(user)) == (how == "forget")
