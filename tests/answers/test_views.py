"""However a process came to hold a scope's index, it gives the same answers."""

import asyncio
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import select

from graphmem import GraphMemory, Scope
from graphmem.builder import index_packing
from graphmem.guards.root import open_store
from graphmem.index import cache, loaded
from graphmem.ledger import scopes
from graphmem.ledger.schema import packed_scopes
from graphmem.recall.corpus import Corpus
from graphmem.recall.view import View
from tests.support import files_holding, texts

QUERIES = ["What did Mina buy last week?", "Who works at Contoso?", "kayak", "What happened in March 2024?"]
LINES = [
    ("Mina", "I bought a red kayak yesterday in Oslo."),
    ("Tom", "Where will you paddle it?"),
    ("Mina", "On Lake Mjosa, with Sara Berg."),
    ("Tom", "Sara Berg works at Contoso since March 2024."),
]


def talk(thread, day):
    return [
        {
            "text": f"{text} ({thread})",
            "speaker": who,
            "thread": thread,
            "at": f"2024-03-{day:02}T10:0{n}:00Z",
        }
        for n, (who, text) in enumerate(LINES)
    ]


async def answers(memory, scope, **options):
    found = [await memory.search(query, scope=scope, limit=20, **options) for query in QUERIES]
    return [
        {hit.id: (pytest.approx(hit.score, abs=1e-4), hit.via, hit.path) for hit in hits} for hits in found
    ]


def pack(memory, scope, monkeypatch):
    monkeypatch.setattr(index_packing, "LOOSE_PARTS", 2)
    with closing(open_store(memory.settings)) as store:
        with store.database.read() as connection:
            id = scopes.find(connection, scope).id
        index_packing.pack_if_due(store.database, id)


def packed_parts(memory, scope):
    with closing(open_store(memory.settings)) as store, store.database.read() as connection:
        own = packed_scopes.c.scope_id == scopes.find(connection, scope).id
        return connection.scalar(select(packed_scopes.c.parts).where(own))


async def test_a_user_and_shared_scopes_rank_as_one_corpus_would(embedded, scope, user, monkeypatch):
    await embedded.add_many(talk("club", 5), scope=scope)
    await embedded.add_many(talk("home", 9)[::-1], scope=user)
    joined = await answers(embedded, [scope, user])
    assert all(joined)

    def one_view(self, connection, covered, insist):
        view = loaded.LoadedScopes(connection, covered)
        view.catch_up(connection, covered)
        yield [view]

    monkeypatch.setattr(cache.ScopeCache, "of", cache.contextmanager(one_view))
    assert await answers(embedded, [scope, user]) == joined
    assert len(View([Corpus(), Corpus()], np.zeros(0, bool)).ids) == 0


async def test_the_shared_scopes_are_loaded_once_for_all_users(embedded, scope, user, monkeypatch):
    users = [Scope.user(f"{user.name}-{n}") for n in range(3)]
    await embedded.add_many(talk("club", 5), scope=scope)
    for each in users:
        await embedded.add(f"{each.name} owns a kayak.", scope=each)
    await embedded.build()
    read, to_part = [], loaded.to_part
    monkeypatch.setattr(loaded, "to_part", lambda row: read.append(row.id) or to_part(row))
    found = await asyncio.gather(*(embedded.search("kayak", scope=[each, scope], limit=20) for each in users))
    assert [{hit.scope for hit in hits} for hits in found] == [{each, scope} for each in users]
    assert len(read) == len(LINES) + len(users)


async def test_a_packed_scope_answers_the_same_after_later_changes(embedded, scope, other, monkeypatch):
    first = await embedded.add_many(talk("club", 5) + talk("pier", 20), scope=scope)
    await embedded.add("The kayak shed is locked.", scope=other)
    await embedded.build()
    pack(embedded, scope, monkeypatch)
    assert packed_parts(embedded, scope) == 8
    await embedded.forget(first[0].id)
    await embedded.update(first[3].id, "Sara Berg works at Fabrikam.")
    await embedded.add_many([talk("club", 4)[0]], scope=scope)
    await embedded.build()
    read, to_part = [], loaded.to_part
    monkeypatch.setattr(loaded, "to_part", lambda row: read.append(row.id) or to_part(row))

    async def anew():
        read.clear()
        async with GraphMemory(embedded.root) as memory:
            now, then = (
                await answers(memory, [scope, other]),
                await answers(memory, scope, as_of="2024-03-10"),
            )
            return now, then

    from_pack, read_with_pack = await anew(), len(read)
    monkeypatch.setattr(loaded, "pack_format", lambda: "another release")
    assert await anew() == from_pack
    assert len(read) == read_with_pack + 2 * 8


async def test_erasing_a_memory_removes_its_words_from_the_pack(embedded, scope, monkeypatch):
    saved = await embedded.add("Quillfeather Xanthorp owes me a kayak.", scope=scope)
    await embedded.add_many(talk("club", 5), scope=scope)
    await embedded.build()
    pack(embedded, scope, monkeypatch)
    await embedded.erase(id=saved.id)
    assert packed_parts(embedded, scope) is None
    assert files_holding(embedded.root, "Xanthorp") == []
    assert len(texts(await embedded.search("kayak", scope=scope))) == len(LINES)


@pytest.mark.slow
async def test_the_builder_packs_a_scope_that_has_grown_large(embedded, scope):
    await embedded.add_many(
        [f"Crate {n} is full." for n in range(index_packing.LOOSE_PARTS + 1)], scope=scope
    )
    await embedded.build(scope=scope)
    assert packed_parts(embedded, scope) == index_packing.LOOSE_PARTS + 1
