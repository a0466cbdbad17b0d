import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.support import texts


async def test_a_users_token_saves_to_the_shared_scopes_that_it_may_write(served, user, scope, other):
    await served.memory.privacy(other, email="keep")
    headers = {"Authorization": f"Bearer {served.token(user=user, writes=(scope,), reads=(other,))}"}
    http = httpx2.AsyncClient(headers=headers, timeout=300, trust_env=False)
    async with http, mcp.Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client:
        await client.call_tool(f"save_{scope.name}", {"text": "Always use pnpm.", "pinned": True})
        await client.call_tool("save_memory", {"text": "I keep bees."})
        assert (await client.call_tool(f"save_{other.name}", {"text": "No."})).is_error
        found = await client.call_tool(f"search_{scope.name}", {"query": "Add a date picker"})
        [shared], [own] = [await served.memory.list(scope=each) for each in (scope, user)]
        assert (
            texts([shared, own]) == ["Always use pnpm.", "I keep bees."]
            and shared.id in found.content[0].text
        )
        assert (await client.call_tool(f"forget_{scope.name}", {"id": own.id})).is_error
        await client.call_tool(f"forget_{scope.name}", {"id": shared.id})
    assert not await served.memory.list(scope=[scope, other])


@pytest.mark.parametrize(("origin", "status"), [("http://other.example", 403), ("null", 403), ("{}", 200)])
def test_only_the_servers_own_origin_may_call(served, user, origin, status):
    headers = {"Origin": origin.format(served.url), "Accept": "application/json, text/event-stream"}
    with served.client(headers=headers, user=user) as http:
        assert (
            http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).status_code == status
        )
