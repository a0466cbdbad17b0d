"""No user waits for another's build. These check what is finished first, never how soon."""

import asyncio

from graphmem import Scope
from tests.support import files_holding, texts


def long_text(word):
    return "\n\n".join(
        f"Section {n} of the {word} log. " + "The pump ran well all day. " * 30 for n in range(300)
    )


async def test_of_many_users_at_once_each_returns_when_their_own_is_built(memory, user):
    users = [Scope.user(f"{user.name}-{number}") for number in range(8)]
    for each in users:
        await memory.add(f"I am {each.name}.", scope=each)

    async def still_pending(each):
        assert texts(await memory.search("who am I", scope=each)) == [f"I am {each.name}."]
        return (await memory.status(scope=users)).pending

    pending = await asyncio.gather(*map(still_pending, users))
    assert sum(number > 0 for number in pending) >= len(users) // 2


async def test_a_small_save_is_built_while_a_long_text_is_and_that_is_found_only_when_whole(
    memory, scope, user
):
    await memory.add(long_text("harbour"), scope=scope)
    long = asyncio.ensure_future(memory.search("Section 299 of the harbour log", scope=scope))
    await asyncio.sleep(0.5)
    await memory.add("I keep bees.", scope=user)
    assert texts(await memory.search("bees", scope=user)) == ["I keep bees."]
    assert not await memory.search("pump", scope=scope, on_pending="stale")
    assert not long.done()
    assert "Section 299 " in (await long)[0].excerpt


async def test_a_long_text_that_is_erased_while_it_is_built_leaves_nothing(embedded, scope, user):
    saved = await embedded.add(long_text("zanzibarine"), scope=scope)
    long = asyncio.ensure_future(embedded.build(scope=scope))
    await embedded.add("I keep bees.", scope=user)
    await embedded.build(scope=user)
    assert not long.done()
    assert await embedded.erase(id=saved.id) == 1
    await long
    assert not await embedded.search("zanzibarine", scope=scope)
    assert files_holding(embedded.root, "zanzibarine") == []
