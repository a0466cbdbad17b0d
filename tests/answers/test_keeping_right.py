"""An agent corrects, pins and lists; a program narrows a search."""

import re

import pytest

from graphmem import InvalidInputError
from graphmem.index import search
from tests.answers.talk import exchange
from tests.support import texts


async def test_a_save_names_what_it_may_replace_and_a_correction_links_them(memory, user):
    old = await memory.add("I drive a red Fiat Panda.", scope=user)
    unrelated = await memory.add("My aunt teaches Latin.", scope=user)
    save, find, _ = await memory.tools(write_to=user)
    answer = await save("I drive a Dacia Duster now.", pinned=True)
    assert old.id in answer and "Fiat Panda" in answer and unrelated.id not in answer
    copy = re.search(r"m_\w+", answer)[0]
    answer = await save("I drive a Dacia Duster now.", replaces=old.id)
    assert answer.startswith(f"Saved as {old.id}") and f"{copy} was merged" in answer
    assert copy in [entry.subject for entry in await memory.audit()]
    assert texts(await memory.list(scope=user)) == ["I drive a Dacia Duster now.", unrelated.text]
    assert (await memory.history(old.id))[0].text == old.text and (await memory.get(old.id)).pinned
    listed = await find()
    assert "Dacia" in listed and "Latin" in listed and "Panda" not in listed
    await save("I drive a Dacia Duster now.", pinned=False)
    assert not (await memory.get(old.id)).pinned


async def test_replacing_an_exchange_says_what_else_went_with_it(embedded, user, scope):
    said = await embedded.add(**exchange("I live in Graz. I keep ferrets."), scope=user)
    foreign = await embedded.add("Not theirs.", scope=scope)
    save = (await embedded.tools(write_to=user))["save_memory"]
    assert "I keep ferrets." in await save("I live in Linz.", replaces=said.id)
    assert texts(await embedded.profile(user)) == ["I live in Linz."]
    assert (await save("Mine now.", replaces=foreign.id)).startswith("Not saved")
    assert (await embedded.get(foreign.id)).text == "Not theirs."


@pytest.mark.parametrize("asked", [(), ("what do you know about this project",), ("What do you remember?",)])
async def test_a_shared_scope_is_listed_in_an_order_that_is_clear(embedded, scope, asked):
    decisions = [f"Decision: use {tool}." for tool in ["Redis", "Ruff", "Caddy", "Vite", "Sentry"] * 2]
    decisions = [f"{text} ({n})" for n, text in enumerate([*decisions, "Decision: ship on Mondays."])]
    for text in decisions:
        await embedded.add(text, scope=scope)
    (find,) = await embedded.tools(scopes=[scope])
    entries = re.findall(r'time="([^"]+)"[^>]*>([^<]+)', await find(*asked))
    assert [text for _, text in entries] == decisions
    assert [time for time, _ in entries] == sorted({time for time, _ in entries})


async def test_an_answer_in_other_words_is_given_when_it_ranks_second(embedded, scope):
    docs = [
        "To undo a deployment you need the operator role.",
        "Run `shipit revert` to return the cluster to the previous release.",
        "The canteen opens at eight.",
        "Holiday requests go through the portal.",
    ]
    await embedded.add_many([*docs, *(f"Meeting room {n} seats {n + 3}." for n in range(12))], scope=scope)
    (find,) = await embedded.tools(scopes=[scope])
    found = await find("How do I undo a deployment?")
    assert "shipit revert" in found and "canteen" not in found


async def test_the_doctor_does_not_take_a_faint_likeness_for_the_memory(embedded, scope, other):
    await embedded.add("The van is diesel.", scope=scope)
    await embedded.add("Invoices go out monthly.", scope=other)
    await embedded.build(scope=[scope, other])
    assert "whole graph" not in str(await embedded.doctor("orthodontist appointment", scope=scope))


@pytest.mark.parametrize("loaded_parts", [2000, -1], ids=["loaded", "on the server"])
async def test_search_takes_the_filters_of_list(memory, scope, monkeypatch, loaded_parts):
    monkeypatch.setattr(search, "LOADED_PARTS", loaded_parts)
    rows = [
        {"text": f"Ferry note {n}", "at": f"2024-0{n}-10", "key": f"log/{n}", "metadata": {"odd": n % 2}}
        for n in range(1, 7)
    ]
    await memory.add_many(rows, scope=scope)

    async def found(**filters):
        return sorted(
            int(text[-1]) for text in texts(await memory.search("ferry", scope=scope, limit=3, **filters))
        )

    assert await found(since="2024-05-10") == [5, 6]
    assert await found(until="2024-02-10") == [1, 2]
    assert await found(metadata={"odd": 1}) == [1, 3, 5]
    assert await found(key="log/4") == [4]
    assert await found(key_prefix="other/") == []
    with pytest.raises(InvalidInputError, match="operator"):
        await found(metadata={"odd": {"gt": 0}})
