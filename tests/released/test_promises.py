"""Programs written against a release keep working, and what was stored with it opens whole."""

import json
import zipfile

import pytest

from graphmem import GraphMemory
from graphmem.ledger.migrations import FORMAT
from graphmem.ledger.schema import tables
from tests.released import api
from tests.released.make_store import COVERED, HERE, contents
from tests.released.schemas import schema_of
from tests.support import builders, texts


def test_the_public_api_has_lost_nothing():
    assert sorted(set(api.PINNED.read_text().splitlines()) - api.surface()) == []


def test_the_whole_documented_api_is_pinned():
    unpinned = api.documented(api.surface()) - set(api.PINNED.read_text().splitlines())
    assert sorted(unpinned) == [], "run: python -m tests.released.api"


def includes(now, then):
    """Equal, but for fields that later releases have added."""
    if isinstance(then, dict):
        return all(name in now and includes(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


@pytest.fixture(params=range(1, FORMAT + 1), ids="format-{}".format)
def released(request, tmp_path):
    with zipfile.ZipFile(HERE / f"format-{request.param}.zip") as fixture:
        fixture.extractall(tmp_path / "released")
    return tmp_path / "released"


async def assert_whole(memory, released):
    assert includes(await contents(memory), json.loads((released / "contents.json").read_text()))
    expected = {"boat operator": "Heron ferry", "钥匙": "钥匙", "demo room": "room 9", "allergy": "peanut"}
    for query, words in expected.items():
        hits = await memory.search(query, scope=COVERED, on_pending="stale")
        assert words in hits[0].text
        assert (len(hits), hits.pending) == (4, 1)
    edges = (await memory.graph(scope=COVERED, on_pending="stale")).edges(data="label")
    assert {"dated", "mentioned_with"}.isdisjoint(label for *_, label in edges)
    assert await memory.restore() == 1
    assert texts(await memory.list(scope="archive")) == ["Removed by a reset."]


async def test_a_released_store_opens_whole_and_builds_on(released):
    async with GraphMemory(released / "store") as memory:
        await assert_whole(memory, released)
        found = await memory.cognee_search("notes", scope=COVERED[0], query_type="CHUNKS")
        assert len(found.hits) == 4


@pytest.fixture
def released_on_server(postgres_url, tmp_path):
    """The ledger's schema as pg_dump gave it. Cognee's schemas are left out, since they can be rebuilt."""
    import psycopg

    with zipfile.ZipFile(HERE / "format-1-postgresql.zip") as fixture:
        fixture.extractall(tmp_path / "dump")
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE EXTENSION vector")
        connection.execute((tmp_path / "dump/ledger.sql").read_text(encoding="utf-8"))
    return {"root": tmp_path / "on-server", "database_url": postgres_url}


async def test_a_released_postgresql_store_opens_whole(released_on_server, tmp_path):
    async with GraphMemory(**released_on_server) as memory:
        await assert_whole(memory, tmp_path / "dump")


def test_a_migrated_store_has_a_new_ones_schema(released, tmp_path):
    assert schema_of(root=released / "store") == schema_of(root=tmp_path / "new")


def test_a_migrated_postgresql_store_has_a_new_ones_schema(released_on_server, postgres, tmp_path):
    new = schema_of(root=tmp_path / "new", database_url=postgres.new_database())
    assert schema_of(**released_on_server) == new


def test_queries_see_the_columns_that_migrations_make(new_store):
    made = schema_of(**new_store)
    for name, table in tables.tables.items():
        assert {column.name: column.nullable for column in table.c} == {
            column: nullable for column, _, nullable, _ in made[name]["columns"]
        }


async def test_a_released_store_gets_todays_profile_with_no_build(released):
    async with GraphMemory(released / "store") as memory:
        before = await memory.status()

        profile = await memory.profile(COVERED[1], on_pending="stale")

        assert [each.standing for each in profile if "peanut" in each.text] == [True]
        assert await memory.status() == before and not builders(released / "store")


async def test_a_released_backup_restores_whole(released, new_store):
    async with GraphMemory(**new_store) as memory:
        await memory.restore(released / "backup.zip")
        await assert_whole(memory, released)


async def test_a_released_export_imports_whole(released, tmp_path):
    async with GraphMemory(tmp_path / "new") as memory, GraphMemory(released / "store") as original:
        await memory.import_files(released / "export.jsonl")
        listed = [
            [(m.id, m.text, m.at) for m in await each.list(scope=COVERED)] for each in (memory, original)
        ]
    assert listed[0] == listed[1] != []
