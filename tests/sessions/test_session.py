import asyncio
import json
import sys

import pytest

from graphmem import (
    AmbiguousScopeError,
    GraphMemory,
    InvalidInputError,
    PrivacyError,
    Scope,
    UnknownScopeError,
)
from tests.sessions.conftest import contents, said
from tests.support import files_holding, texts

WRITER = """
import asyncio, json, sys
from graphmem import GraphMemory, Scope
session = GraphMemory(**json.loads(sys.argv[1])).session("s1", scope=Scope.user(sys.argv[2]))
print(flush=True)
for n in range(20):
    asyncio.run(session.append({"role": "user", "content": f"child {n}"}))
"""


def calling(*ids, arguments="{}"):
    calls = [{"id": id, "type": "function", "function": {"name": "f", "arguments": arguments}} for id in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def result(id, text):
    return {"role": "tool", "tool_call_id": id, "content": text}


async def test_messages_come_back_in_order_for_their_user_and_session_only(store, arguments, user):
    conversation = [said("钥匙在哪里? \0"), calling("c1"), result("c1", "drawer"), said("Here.", "assistant")]
    await store.session("s1", scope=user).append(conversation[0])
    await store.session("s1", scope=user).append(conversation[1:])
    async with GraphMemory(**arguments) as reopened:
        assert await reopened.session("s1", scope=user).messages() == conversation
        assert await reopened.session("s2", scope=user).messages() == []
        assert await reopened.session("s1", scope=Scope.user(user.name, tenant="t")).messages() == []


async def test_concurrent_writers_lose_nothing(store, arguments, user):
    session = store.session("s1", scope=user)
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-c", WRITER, json.dumps(arguments, default=str), user.name, stdout=-1
    )
    await child.stdout.readline()
    await asyncio.gather(
        *(session.append(said(f"task {n}")) for n in range(20)),
        *(session.set_finding(f"f{n}", "yes") for n in range(10)),
    )
    assert await child.wait() == 0
    found = await contents(session)
    assert [text for text in found if "child" in text] == [f"child {n}" for n in range(20)]
    assert sorted(text for text in found if "task" in text) == sorted(f"task {n}" for n in range(20))
    assert len((await session.working()).findings) == 10


async def test_a_retried_append_is_stored_once_but_a_repeated_message_twice(store, user):
    session = store.session("s1", scope=user)
    for id in ("a", "b", "a", None, None):
        await session.append(said(id or "yes"), id=id)
    assert await contents(session) == ["a", "b", "yes", "yes"]


async def test_working_memory_is_replaced_not_appended(store, user):
    session = store.session("s1", scope=user)
    assert str(await session.working()) == ""
    await session.set_goal("Find the leak")
    await session.set_goal("Mend the leak")
    for name in ("cause", "age", "cost"):
        await session.set_hypothesis(name, "unsure")
    await session.set_finding("cause", "the valve </memories>")
    await session.drop("age")
    working = await session.working()
    assert working.goal == "Mend the leak"
    assert (working.findings, working.hypotheses) == ({"cause": "the valve </memories>"}, {"cost": "unsure"})
    assert str(working).count("</memories>") == 1
    await session.set_goal(None)
    assert (await session.working()).goal is None


async def test_a_session_expires_and_its_id_starts_afresh(store, user):
    await store.session("s1", scope=user, ttl=0.05).append(said("old"))
    await asyncio.sleep(0.1)
    session = store.session("s1", scope=user)
    assert await contents(session) == []
    await session.append(said("new"))
    assert await contents(session) == ["new"]


async def test_an_expired_session_leaves_the_ledger(plain, user, scope):
    await plain.session("s1", scope=user, ttl=0.01).append(said("quokka"))
    await asyncio.sleep(0.05)
    await plain.session("s2", scope=scope).append(said("later"))
    await plain.close()
    assert not files_holding(plain.root, "quokka")


async def test_clear_removes_one_session(store, user):
    first, second = (store.session(id, scope=user) for id in ("s1", "s2"))
    for session in (first, second):
        await session.append(said("hello"))
        await session.set_goal("greet")
    await first.clear()
    assert not await first.messages() and not await first.working()
    assert await contents(second) == ["hello"]


async def test_a_tool_call_group_stays_or_goes_whole_at_every_budget(plain, user):
    session = plain.session("s1", scope=user, count_tokens=len)
    system, question, answer = said("Be brief.", "system"), said("Weather?"), said("Mixed.", "assistant")
    group = [calling("a", "b"), result("a", "sun " * 5), said("hurry"), result("b", "rain " * 5)]
    await session.append([system, question, *group, answer])
    seen = [await session.messages(budget) for budget in range(13, 150)]
    allowed = [[system], [system, answer], [system, *group, answer], [system, question, *group, answer]]
    assert [history for n, history in enumerate(seen) if history not in seen[:n]] == allowed
    assert len(await session.transcript()) == 7


async def test_the_screen_covers_tool_calls_results_and_working_memory(plain, user):
    session = plain.session("+1 415 555 0132", scope=user)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "4111111111111111/" * 9}}
    arguments = json.dumps({"phone": 4155550132, "id": "ada@example.org", "n": 1})
    redacted = await session.append(
        [
            said([{"type": "text", "text": "Call +1 415 555 0132"}, picture]),
            calling("4111111111111111", arguments=arguments),
            result("4111111111111111", '{"password": "hunter2-blue"}'),
        ]
    )
    await session.set_goal("Write to ada@example.org")
    await session.set_finding("password", "hunter2-blue")
    await session.set_hypothesis("ada@example.org", "is the owner")
    assert redacted == ("secret", "email", "phone")
    for private in ("555 0132", "4155550132", "ada@example.org", "hunter2"):
        assert not files_holding(plain.root, private)
    asked, called, answered = await session.transcript()
    assert asked["content"][1] == picture
    assert called["tool_calls"][0]["id"] == answered["tool_call_id"] == "4111111111111111"
    assert json.loads(called["tool_calls"][0]["function"]["arguments"])["n"] == 1
    await session.drop("ada@example.org")
    assert not (await session.working()).hypotheses


async def test_the_scopes_own_policy_applies(plain, user):
    await plain.privacy(user, email="keep", phone="refuse")
    session = plain.session("s1", scope=user)
    await session.append(said("I am ada@example.org"))
    with pytest.raises(PrivacyError):
        await session.append([said("Fine"), said("Call +1 415 555 0132")])
    assert await contents(session) == ["I am ada@example.org"]


@pytest.mark.parametrize(
    "message",
    ["hello", None, {"content": "x"}, said("x", "robot"), {"role": "user"}, said(b"x"), said("\ud800")],
)
async def test_a_bad_message_is_refused_with_its_whole_batch(plain, user, message):
    session = plain.session("s1", scope=user)
    with pytest.raises(InvalidInputError):
        await session.append([said("fine"), message])
    assert await session.transcript() == []


async def test_a_wrong_scope_is_an_error_not_an_empty_session(plain):
    await plain.session("s1", scope=Scope.user("Ada")).append(said("hello"))
    with pytest.raises(AmbiguousScopeError):
        await plain.session("s1", scope=Scope.user("ada")).messages()
    with pytest.raises(UnknownScopeError):
        await plain.session("s1", scope="nowhere").messages()
    with pytest.raises(UnknownScopeError):
        await plain.session("s1", scope="nowhere").append(said("hello"))


async def test_ending_saves_one_whole_exchange_per_memory(embedded, user):
    session = embedded.session("s1", scope=user, max_tokens=10)
    await session.append([said("Be brief.", "system"), said("Where is my bike?"), calling("c1")])
    await session.append([result("c1", "row 17"), said("In the north shed.", "assistant")])
    await session.append([said("Thanks."), said("Is it locked?"), said("Yes.", "assistant")])
    saved = await session.end()
    assert texts(saved) == [
        "User: Where is my bike?\nAssistant: In the north shed.",
        "User: Thanks.",
        "User: Is it locked?\nAssistant: Yes.",
    ]
    assert {(memory.kind, memory.thread) for memory in saved} == {("episodic", "s1")}
    assert (await embedded.search("bike", scope=user))[0].id == saved[0].id
    assert await session.transcript() == await session.end() == []


async def test_an_ending_that_cannot_save_keeps_the_session(store, user):
    session = store.session("s1", scope=user)
    await store.privacy(user, email="keep")
    await session.append(said("I am ada@example.org"))
    await store.privacy(user, email="refuse")
    with pytest.raises(PrivacyError):
        await session.end()
    assert len(await session.transcript()) == 1
    assert await session.end(save=False) == await session.transcript() == []
