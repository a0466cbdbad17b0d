"""Sessions need no builder, so each test has a store of its own."""

import uuid

import pytest
import redis

from graphmem import GraphMemory
from tests.support import needs_server


@pytest.fixture(params=["ledger", "redis"])
def redis_url(request):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else ""


@pytest.fixture(scope="session")
def one_database(postgres):
    """For all these stores, a schema each: a database each would be slow."""
    with needs_server():
        return postgres.new_database()


@pytest.fixture
def arguments(request, back_end, tmp_path, redis_url):
    return {
        "root": tmp_path / "store",
        "database_url": request.getfixturevalue("one_database") if back_end == "postgres" else "",
        "database_schema": f"s{uuid.uuid4().hex[:12]}",
        "redis_url": redis_url,
        "allow_reset": True,
    }


@pytest.fixture
async def store(arguments):
    """On each back end, with sessions in the ledger and in Redis."""
    async with GraphMemory(**arguments) as memory:
        yield memory


@pytest.fixture
async def plain(tmp_path):
    async with GraphMemory(tmp_path / "plain") as memory:
        yield memory


def said(text, role="user"):
    return {"role": role, "content": text}


async def contents(session):
    return [message["content"] for message in await session.transcript()]


def keys_of(url, scope):
    """What Redis holds for a scope, by key."""
    with redis.Redis.from_url(url, decode_responses=True) as client:
        return {key: client.hgetall(key) for key in client.scan_iter(f"graphmem:*:{scope.node_set}:*")}
