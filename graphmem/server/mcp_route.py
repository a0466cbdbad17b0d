"""MCP over streamable HTTP. Each request gets the tools of its own token, and no state outlives it."""

from __future__ import annotations

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from graphmem import GraphMemory
from graphmem.agents.mcp_server import make_server
from graphmem.server.caller import Caller, Refusal

# The SDK's check of the Host header guards servers that have no tokens, and would refuse a proxy's name.
_ANY_HOST = TransportSecuritySettings(enable_dns_rebinding_protection=False)


class McpRoute:
    def __init__(self, memory: GraphMemory) -> None:
        self._memory = memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        origin, host = headers.get("origin"), headers.get("host", "")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            raise Refusal(403, "A web page of another origin may not call /mcp. Send no Origin header.")
        caller: Caller = scope["caller"]
        # A back end that forgets to name its user must not have save_memory make the user's words shared.
        writable = [] if caller.rights.backend and not caller.user else caller.writable
        server = await make_server(
            self._memory,
            scopes=[each for each in caller.to_read(None) if not each.private],
            write_to=writable or caller.user,
            read_only=caller.rights.read_only,
        )
        server.streamable_http_app(stateless_http=True, json_response=True, transport_security=_ANY_HOST)
        async with server.session_manager.run():
            await server.session_manager.handle_request(scope, receive, send)
