import asyncio
import re

import pytest

from graphmem import GraphMemory, Scope
from graphmem.errors import ModelError
from graphmem.values import Usage, to_json
from tests.model_server import INPUT_TOKENS, OUTPUT_TOKENS, QUOTA_EXHAUSTED
from tests.support import files_holding, texts

LESSON = "User: Always quote prices in zloty.\nAssistant: Will do."
RULE = "Quote prices in zloty."
on_each_back_end = pytest.mark.parametrize("back_end", ["sqlite", "postgres"])


@pytest.fixture
def back_end():
    return "sqlite"


@pytest.fixture
async def memory(server, new_store):
    """Nothing is built here, so no builder starts."""
    chat = {"llm": "openai", "llm_model": "chat", "llm_endpoint": server.url}
    async with GraphMemory(**new_store, allow_reset=True, **chat) as memory:
        yield memory


def numbers(request, word):
    shown = re.findall(r'<memory id="(\d+)"[^>]*>(.*?)</memory>', request.text, re.DOTALL)
    return [int(number) for number, text in shown if word in text]


def teach(server, *wordings):
    """The model finds a rule wherever zloty come up, and words it differently each time."""
    wordings = iter(wordings or [RULE, "Prices must be given in zloty.", "Use zloty."])

    def rule(request):
        if request.schema["title"] == "Rules" and (sources := numbers(request, "zloty")):
            return {"rules": [{"rule": next(wordings), "sources": sources}]}

    server.rule = rule


def flag(server, word):
    def rule(request):
        if len(found := numbers(request, word)) == 2:
            pairs = [found, found[::-1], [found[0], 999], [found[0], found[0]]]
            return {"contradictions": [{"first": a, "second": b, "reason": "Two rooms."} for a, b in pairs]}

    server.rule = rule


async def talk(memory, scope, **fields):
    rows = [{"text": text, "kind": "episodic", "thread": "t1"} for text in ("User: Hello there", LESSON)]
    return (await memory.add_many([rows[0], rows[1] | fields], scope=scope))[1]


async def rules(memory, scope):
    return await memory.list(scope=scope, kind="procedural")


async def test_a_contradiction_is_flagged_and_nothing_changes(memory, server, scope):
    rows = [
        {"text": "The demo is in room 9"},
        {"text": "The demo is in room 4", "at": "2020-01-01"},
        "Tea at 3",
    ]
    later, earlier, _ = await memory.add_many(rows, scope=scope)
    flag(server, "demo")
    done = await memory.consolidate()
    (found,) = done.contradictions
    assert (found.earlier.id, found.later.id, found.reason) == (earlier.id, later.id, "Two rooms.")
    assert done.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)
    assert all(words in str(done) for words in ("Two rooms.", earlier.id, "room 9"))
    assert to_json(done)["contradictions"][0]["later"]["id"] == later.id
    assert (await memory.list(scope=scope)).total == 3


async def test_in_a_large_scope_like_memories_are_compared(memory, server, scope):
    filler = [f"Crate {number} holds bolts" for number in range(90)]
    await memory.add_many(["The demo is in room 4", *filler, "The demo is in room 9"], scope=scope)
    flag(server, "demo")
    assert len((await memory.consolidate()).contradictions) == 1
    assert max(len(numbers(request, "")) for request in server.requests) <= 40
    assert all(any(text in request.text for request in server.requests) for text in filler)


@on_each_back_end
async def test_a_rule_is_learned_once_with_its_source(memory, server, user):
    source = await talk(memory, user)
    teach(server)
    (rule,) = (await memory.consolidate()).rules
    assert not (await memory.consolidate()).rules
    (saved,) = await rules(memory, user)
    assert (saved.id, saved.text, saved.metadata["distilled_from"]) == (rule.id, RULE, [source.id])
    assert len(server.requests) == 1
    await memory.forget(rule.id)
    assert not (await memory.consolidate()).rules


async def test_a_known_rule_is_not_learned_again_from_a_new_conversation(memory, server, user):
    await talk(memory, user)
    teach(server, RULE, "quote prices in  zloty")
    await memory.consolidate()
    await memory.add("User: In zloty, please", scope=user, thread="t2")
    assert not (await memory.consolidate()).rules
    assert f"Known rule: {RULE}" in server.requests[-1].text


@on_each_back_end
async def test_two_consolidations_at_once_learn_one_rule(memory, server, user):
    await talk(memory, user)
    teach(server)
    await asyncio.gather(memory.consolidate(), memory.consolidate())
    assert len(await rules(memory, user)) == 1


async def test_a_rule_that_the_user_wrote_is_not_merged_into_a_learned_one(memory, server, user):
    source = await talk(memory, user)
    teach(server)
    await memory.consolidate()
    written = await memory.add(RULE, scope=user, kind="procedural")
    assert not (await memory.consolidate()).merges
    await memory.forget(source.id)
    assert [rule.id for rule in await rules(memory, user)] == [written.id]


async def test_a_dry_run_saves_nothing(memory, server, user):
    source = await talk(memory, user)
    teach(server)
    done = await memory.consolidate(dry_run=True)
    assert f"Would learn in {user}: {RULE}\n  from {source.id}" in str(done)
    assert not await rules(memory, user)


async def test_no_prompt_mixes_scopes(memory, server):
    for name in ("ada", "ben"):
        rows = [f"{name}-fact one", f"{name}-fact two", {"text": f"User: {name}-talk", "thread": "same"}]
        await memory.add_many(rows, scope=Scope.user(name))
    await memory.consolidate()
    assert [len(set(re.findall("(ada|ben)-", request.text))) for request in server.requests] == [1] * 4


async def test_a_rule_passes_the_privacy_screen(memory, server, user):
    await talk(memory, user)
    teach(server, "Confirm prices on +44 20 7946 0958.", "Confirm by +44 20 7946 0958.")
    assert "7946" not in str(await memory.consolidate(dry_run=True))
    await memory.consolidate()
    (saved,) = await rules(memory, user)
    assert "7946" not in saved.text


async def test_a_rule_expires_with_its_source(memory, server, user):
    source = await talk(memory, user, ttl="1h")
    teach(server)
    await memory.consolidate()
    (saved,) = await rules(memory, user)
    assert abs((saved.expires_at - source.expires_at).total_seconds()) < 60


async def test_forgetting_a_source_forgets_its_rule(memory, server, user):
    source = await talk(memory, user)
    teach(server)
    await memory.consolidate()
    await memory.forget(source.id)
    assert texts(await memory.list(scope=user)) == ["User: Hello there"]


@pytest.mark.parametrize("restored", [True, False])
@on_each_back_end
async def test_erasing_a_source_erases_its_rule_from_snapshots_too(memory, server, user, restored):
    source = await talk(memory, user)
    teach(server)
    await memory.consolidate()
    snapshot = await memory.reset(user)
    if restored:
        await memory.restore(snapshot)
    await memory.erase(id=source.id)
    await memory.restore(snapshot)
    assert texts(await memory.list(scope=user)) == ["User: Hello there"]
    assert not files_holding(memory.root, "zloty")


async def test_a_source_forgotten_while_the_model_reads_teaches_nothing(memory, server, user):
    source = await talk(memory, user)

    def rule(_):
        asyncio.run(memory.forget(source.id))
        return {"rules": [{"rule": RULE, "sources": [2]}]}

    server.rule = rule
    assert not (await memory.consolidate()).rules
    assert not await rules(memory, user)


async def test_a_bad_reply_is_reported_and_an_outage_is_raised(memory, server, user):
    source = await talk(memory, user)
    server.script("No.", "Still no.", {"rules": [{"rule": RULE, "sources": [7]}]}, QUOTA_EXHAUSTED)
    for cause in ("wrong shape", "no source"):
        (skipped,) = (await memory.consolidate()).skipped
        assert source.id in skipped.ids and cause in skipped.cause
    with pytest.raises(ModelError, match=r"consolidation failed.*quota"):
        await memory.consolidate()
    assert not await rules(memory, user)
