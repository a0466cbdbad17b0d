"""Programs written against a release keep working, and what was stored with it opens whole."""

import json
import zipfile

import pytest

from graphmem import GraphMemory
from graphmem.ledger.migrations import MIGRATIONS
from tests.released import api
from tests.released.make_store import COVERED, HERE, contents
from tests.support import texts


def test_the_public_api_has_lost_nothing():
    assert sorted(set(api.PINNED.read_text().splitlines()) - api.surface()) == []


def test_the_whole_public_api_is_pinned():
    unpinned = api.surface() - set(api.PINNED.read_text().splitlines())
    assert sorted(unpinned) == [], "run: python -m tests.released.api"


def includes(now, then):
    """Equal, but for fields that later releases have added."""
    if isinstance(then, dict):
        return all(name in now and includes(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1), ids="format-{}".format)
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
    assert await memory.restore() == 1
    assert texts(await memory.list(scope="archive")) == ["Removed by a reset."]


async def test_a_released_store_opens_whole_and_builds_on(released):
    async with GraphMemory(released / "store") as memory:
        await assert_whole(memory, released)
        found = await memory.cognee_search("notes", scope=COVERED[0], query_type="CHUNKS")
        assert len(found.hits) == 4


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
