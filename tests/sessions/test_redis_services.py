"""Redis as Azure offers it: a cluster, and a sign-in in place of a password."""

from contextlib import ExitStack, closing

import pytest
import redis

from graphmem import ConfigurationError, GraphMemory, StorageError
from graphmem.guards.root import load_settings
from graphmem.ledger.sessions.redis_server import RedisServer, probe
from tests.models.azure_fakes import OBJECT_ID, Fixed
from tests.servers import Redis, free_port
from tests.support import needs_server, until

pytestmark = pytest.mark.server
FAKES = "tests.models.azure_fakes"


@pytest.fixture
async def cluster():
    with needs_server(), ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        nodes = [
            stack.enter_context(Redis("--cluster-enabled", "yes", "--cluster-port", str(bus)))
            for bus in buses
        ]
        clients = [stack.enter_context(closing(redis.Redis.from_url(node.url))) for node in nodes]
        token = Fixed().get_token("https://redis.azure.com/.default").token
        for client, slots in zip(clients, ((0, 4999), (5000, 9999), (10000, 16383)), strict=True):
            client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
            client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
            client.execute_command("ACL", "SETUSER", OBJECT_ID, "on", f">{token}", "~*", "+@all")
        await until(
            lambda: all("state:ok" in str(client.execute_command("CLUSTER", "INFO")) for client in clients),
            30,
        )
        yield nodes[0], clients


@pytest.mark.parametrize("signs_in", [False, True])
async def test_sessions_spread_over_a_cluster_and_are_erased_from_all_of_it(
    cluster, tmp_path, user, signs_in
):
    first, clients = cluster
    url = f"redis://127.0.0.1:{first.port}?auth=azure" if signs_in else first.url
    async with GraphMemory(tmp_path, redis_url=url, azure_credential=f"{FAKES}:Fixed") as memory:
        for number in range(30):
            await memory.session(f"s{number}", scope=user).append(
                {"role": "user", "content": f"turn {number}"}
            )
        for client in clients:  # As Azure does when a token expires.
            client.client_kill_filter(_type="normal", skipme=True)
        said = [
            (await memory.session(f"s{number}", scope=user).messages())[0]["content"] for number in range(30)
        ]
        assert said == [f"turn {number}" for number in range(30)]
        assert all(client.dbsize() for client in clients)
    async with GraphMemory(tmp_path, redis_url=url, azure_credential=f"{FAKES}:Fixed") as memory:
        await memory.erase(user)
    assert not any(client.dbsize() for client in clients)


def test_a_failed_sign_in_is_named(redis_server, tmp_path):
    url = f"redis://127.0.0.1:{redis_server.port}?auth=azure"
    with pytest.raises(StorageError, match="Cannot sign in to Redis") as caught:
        probe(load_settings(tmp_path, redis_url=url, azure_credential=f"{FAKES}:Failing"))
    assert "hunter2" not in str(caught.value)


def test_a_sign_in_goes_to_no_other_host(tmp_path):
    with pytest.raises(ConfigurationError, match="only to Azure"):
        RedisServer(load_settings(tmp_path, redis_url="rediss://cache.invalid?auth=azure"))  # Sends nothing.
