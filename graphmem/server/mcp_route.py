"""MCP over streamable HTTP. Each request gets the tools of its own token, and no state outlives it."""

from __future__ import annotations

from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from graphmem import GraphMemory
from graphmem.agents.mcp_server import make_server
from graphmem.server.caller import Caller

# The SDK's check of the Host header guards servers that have no tokens, and would refuse a proxy's name.
_ANY_HOST = TransportSecuritySettings(enable_dns_rebinding_protection=False)


class McpRoute:
    def __init__(self, memory: GraphMemory) -> None:
        self._memory = memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller: Caller = scope["caller"]
        shared = None if caller.rights.backend or len(caller.writable) != 1 else caller.writable[0]
        server = await make_server(
            self._memory,
            scopes=[each for each in caller.to_read(None) if not each.private],
            write_to=caller.user or shared,
            read_only=caller.rights.read_only,
        )
        server.streamable_http_app(stateless_http=True, json_response=True, transport_security=_ANY_HOST)
        async with server.session_manager.run():
            await server.session_manager.handle_request(scope, receive, send)
