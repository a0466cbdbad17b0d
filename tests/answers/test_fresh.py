"""What was just saved reaches a turn from the ledger, with no builder."""

import pytest

from graphmem import GraphMemory, InvalidInputError, NotReadyError, Scope
from graphmem.prompt import estimate_tokens
from tests.support import builders

ANA, BO, DOCS = Scope.user("ana"), Scope.user("bo"), Scope("docs")


@pytest.fixture
async def unbuilt(new_store):
    async with GraphMemory(**new_store) as memory:
        yield memory
        assert not builders(memory.root)


async def say(memory, user, said, reply="Noted."):
    return await memory.add(f"User: {said}\nAssistant: {reply}", scope=user, thread="chat", kind="episodic")


async def told(memory, query, scope, **options):
    return await memory.context(query, scope=scope, on_pending="include", **options)


async def test_what_was_just_said_arrives_screened_and_marked_and_the_gate_stands(unbuilt):
    await say(unbuilt, ANA, "I'm allergic to shellfish. My card is 4111 1111 1111 1111.")
    await say(unbuilt, BO, "I'm allergic to walnuts.")
    context = await told(unbuilt, "Book me a table", ANA)
    assert "memory not yet built) I'm allergic to shellfish." in context
    assert "4111" not in context + await told(unbuilt, "What is my card?", ANA)
    assert "walnuts" not in context and "Not searched" not in context
    assert await unbuilt.search("shellfish", scope=ANA, on_pending="stale") == []
    assert "shellfish" not in await unbuilt.context("shellfish", scope=ANA, on_pending="stale")
    with pytest.raises(NotReadyError):
        await unbuilt.tools(write_to=ANA, on_pending="raise")
    await unbuilt.tools(write_to=ANA)


async def test_a_change_follows_the_confirmed_statement_and_is_not_doubled_by_its_build(memory, user):
    await say(memory, user, "I live in Leeds.")
    await memory.build(scope=user)
    await say(memory, user, "We moved to Porto last month, so I live there now.")
    before = await told(memory, "Where do I live?", user)
    assert before.index("Leeds") < before.index("not yet built") < before.index("Porto")
    await memory.build(scope=user)
    after = await told(memory, "Where do I live?", user)
    assert after.count("Porto") == 1 and "not yet built" not in after


async def test_what_is_forgotten_corrected_or_expired_before_its_build_stays_out(unbuilt):
    gone = await say(unbuilt, ANA, "I keep bees on the roof.")
    await unbuilt.add("The gate code is 1111.", scope=DOCS, key="gate")
    assert "bees" in await told(unbuilt, "bees", ANA)
    await unbuilt.forget(gone.id)
    await unbuilt.add("The gate code is 2222.", scope=DOCS, key="gate")
    await unbuilt.add("The gate code for today is 3333.", scope=DOCS, ttl=0.001)
    context = await told(unbuilt, "bees and the gate code", [ANA, DOCS])
    assert "2222" in context and not any(word in context for word in ("bees", "1111", "3333"))


async def test_shared_notes_come_by_meaning_or_pinned_and_within_the_budget(unbuilt):
    await unbuilt.add("Refunds take five working days.", scope=DOCS)
    await unbuilt.add("The canteen serves soup on Fridays.", scope=DOCS)
    await unbuilt.add("Never promise a delivery date.", scope=DOCS, pinned=True)
    context = await told(unbuilt, "How long until I get my money back?", DOCS, max_tokens=150)
    assert "Refunds" in context and "Never promise" in context and "soup" not in context
    assert estimate_tokens(context) <= 150
    assert "soup" in await told(unbuilt, "What do you know?", DOCS)


async def test_the_assistants_last_answer_can_be_asked_about(unbuilt):
    await say(unbuilt, ANA, "Name a novel for the train.", "Try Piranesi by Susanna Clarke.")
    assert "Piranesi" in await told(unbuilt, "Which novel did you recommend?", ANA)


async def test_chinese_is_given_too(unbuilt):
    await say(unbuilt, ANA, "我对花生过敏。", "好的。")
    assert "我对花生过敏" in await told(unbuilt, "帮我订个晚餐", ANA)


async def test_a_bulk_backlog_and_a_long_text_are_counted_and_not_read(unbuilt):
    await unbuilt.add_many([f"Crate {n} is in the depot." for n in range(30)], scope=DOCS)
    await unbuilt.add("A crate in the depot. " * 2000, scope=DOCS)
    await unbuilt.add("The depot opens at six.", scope=DOCS)
    context = await told(unbuilt, "When does the depot open?", DOCS)
    assert "opens at six" in context and "rate" not in context
    assert context.endswith("Not searched: 31 saved memories still being built.")


async def test_a_bad_wait_names_the_fix(unbuilt):
    with pytest.raises(InvalidInputError, match="number of seconds"):
        await unbuilt.tools(write_to=ANA, wait=-1)
