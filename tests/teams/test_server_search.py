"""Search on PostgreSQL's own indexes, made to run on scopes that are small enough to load as well."""

import asyncio
import uuid
from contextlib import closing

import numpy as np
import pytest

from graphmem import GraphMemory, Scope
from graphmem.graph import BuiltPart, Extraction
from graphmem.guards.root import load_settings, open_store
from graphmem.index import Request, built_with, loaded, part_rows, postgres, search
from graphmem.ledger import builds, scopes
from graphmem.ledger.schema import versions
from graphmem.models.recipes import Recipe
from tests.recall import notes
from tests.support import texts


@pytest.fixture
def server(shared_store):
    return shared_store("postgres")


@pytest.fixture(params=["scan", "hnsw"])
def never_loading(request, monkeypatch):
    def refuse(*_):
        raise AssertionError("a scope was loaded")

    monkeypatch.setattr(search, "LOADED_PARTS", -1)
    monkeypatch.setattr(loaded.LoadedScopes, "__init__", refuse)
    if request.param == "hnsw":
        monkeypatch.setattr(postgres, "SCANNED_PARTS", 0)


async def test_the_server_ranks_as_a_loaded_scope_does(server, scope, monkeypatch):
    await server.add_many([{"key": key, "text": text} for key, text in notes.NOTES.items()], scope=scope)
    crates = [f"Crate {n} of the {n % 7} spare bolts is on shelf {n % 31}." for n in range(150)]
    turns = [
        {"text": text, "thread": "trip", "speaker": "AB"[n % 2], "at": f"2023-05-08T10:0{n}"}
        for n, text in enumerate(["Hello!", "Where did you go on holiday?", "To Madeira.", "Lovely.", "Bye!"])
    ]
    await server.add_many([*crates, *turns], scope=scope)
    queries = [*notes.DIRECT, *notes.PARAPHRASED, *notes.LINKED, "Which holiday was there in May 2023?"]

    async def best():
        return [texts(await server.search(query, scope=scope, limit=3)) for query in queries]

    in_memory = await best()
    monkeypatch.setattr(search, "LOADED_PARTS", 100)
    monkeypatch.setattr(postgres, "SCANNED_PARTS", 100)
    monkeypatch.setattr(loaded.LoadedScopes, "catch_up", None)
    on_server = await best()
    assert "To Madeira." in on_server[-1]
    assert [hits[0] for hits in on_server] == [hits[0] for hits in in_memory]
    agreed = sum(len({*ours} & {*theirs}) for ours, theirs in zip(on_server, in_memory, strict=True))
    assert agreed >= 0.97 * 3 * len(queries)


@pytest.mark.usefixtures("never_loading")
async def test_the_server_hides_what_is_retired_filtered_or_elsewhere(server, scope, other):
    async def add(text, **fields):
        return await server.add(f"The Heron ferry {text}", scope=scope, thread="ferry", **fields)

    async def found(scope=scope, **filters):
        hits = await server.search("Heron ferry", scope=scope, **filters)
        return {text.removeprefix("The Heron ferry ") for text in texts(hits)}

    await add("is red.", key="colour", at="2020-01-01")
    await add("is green.", key="colour", at="2022-01-01")
    await add("is started with a crank.", kind="procedural", at="2021-01-01")
    await add("is late today.", ttl=0.01)
    sunk = await add("has sunk.", at="2019-01-01")
    await server.add("The Heron ferry has the code 7194.", scope=other, thread="ferry")
    await server.build(scope=[scope, other])
    await server.forget(sunk.id)

    assert await found() == {"is green.", "is started with a crank."}
    assert await found(kind="procedural") == {"is started with a crank."}
    assert await found(as_of="2020-06-01") == {"is red."}
    assert await found(as_of="2018-01-01") == set()
    assert await found([scope, other]) == {"is green.", "is started with a crank.", "has the code 7194."}


@pytest.fixture
def store(postgres_url, tmp_path):
    with closing(open_store(load_settings(tmp_path / "store", database_url=postgres_url))) as store:
        yield store


def index(store, scope, dimensions, count=300):
    """Stores parts with random vectors, as a build with an embedder of this size would."""
    store.add(scope, [f"Bolt {n} is in {scope}." for n in range(count)])
    with store.database.write(scope) as connection:
        stored = scopes.find(connection, scope)
        rows = connection.execute(versions.select().where(versions.c.scope_id == stored.id)).all()
        vectors = np.random.default_rng(stored.id).normal(size=(count, dimensions)).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        chunks = {
            row.seq: [BuiltPart(uuid.uuid4(), row.text, vector, Extraction((), ()))]
            for row, vector in zip(rows, vectors, strict=True)
        }
        part_rows.write(connection, chunks)
    return stored, {row.text: vector for row, vector in zip(rows, vectors, strict=True)}


def nearest(store, stored, vector, limit):
    """The nearest texts, and how often an HNSW index was used."""
    scans = "SELECT sum(pg_stat_get_xact_numscans(oid)) FROM pg_class WHERE relname ~ '_by_vector_'"
    with store.database.read() as connection:
        before = connection.exec_driver_sql(scans).scalar()
        source = postgres.PostgresSource(connection, [stored], Request("bolt", None, limit), now=0)
        ids = source.nearest(vector, limit)
        found = {part.id: part.text for part in source.fetch(ids)}
        return [found[id] for id in ids], connection.exec_driver_sql(scans).scalar() - before


def test_hnsw_fills_the_list_from_a_scope_among_larger_ones(store, scope, other, monkeypatch):
    monkeypatch.setattr(postgres, "SCANNED_PARTS", 0)
    _, crowd = index(store, other, 16, count=600)
    stored, own = index(store, scope, 16, count=30)
    query = next(iter(crowd.values()))
    found, scans = nearest(store, stored, query, 25)
    assert scans
    assert set(found) == set(sorted(own, key=lambda text: -own[text] @ query)[:25])


def test_a_rebuild_may_change_the_length_of_vectors(store, scope, monkeypatch):
    monkeypatch.setattr(postgres, "SCANNED_PARTS", 0)
    for dimensions, indexed in [(16, True), (3072, True), (4096, False), (16, True)]:
        with store.database.write() as connection:
            built_with.settle(connection, store.settings, dimensions, Recipe())
            builds.start_over(connection, scopes.every(connection, None), reextract=False)
        stored, own = index(store, scope, dimensions, count=20)
        text, vector = own.popitem()
        found, scans = nearest(store, stored, vector, 5)
        assert (found[0], bool(scans)) == (text, indexed)
        with store.database.read() as connection:
            assert postgres.totals(connection, [stored])[0] == 20


async def test_erasing_takes_the_words_out_of_the_counts(store):
    user = Scope.user("ana")
    stored, _ = await asyncio.to_thread(index, store, user, 16, 5)
    async with GraphMemory(store.settings.root, database_url=store.settings.database_url) as memory:
        await memory.erase(id=(await memory.list(scope=user))[0].id)
        with store.database.read() as connection:
            source = postgres.PostgresSource(connection, [stored], Request("bolt", None, 1), now=0)
            counts = source.counts(["bolt", "3", "4"])
        assert (source.size, counts) == (4, {"bolt": 4, "3": 1, "4": 0})
        await memory.erase(user)
    with store.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM search_counts").scalar() == 0
