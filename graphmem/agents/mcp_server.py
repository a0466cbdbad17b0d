"""The plain tools as a Model Context Protocol server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from graphmem import GraphMemory, GraphMemoryError, Scope, Tools, __version__

_WRITING = ("save_", "forget_")


async def make_server(
    memory: GraphMemory,
    *,
    scopes: Sequence[Scope | str] | None = None,
    write_to: Scope | str | Sequence[Scope | str] | None = None,
    read_only: bool = False,
    graph: bool = False,
) -> MCPServer[Any]:
    """Serve these shared scopes, or with None all. It reads only the ledger, and starts no builder."""
    if scopes:
        await memory.status(scope=scopes)  # Refuses a name that is not in the store.
    readable = await memory.scopes() if scopes is None else scopes
    tools = await memory.tools(
        scopes=readable or None,
        whole_graph=scopes is None and bool(readable or write_to is None),
        write_to=write_to,
        on_pending="stale",
        graph=graph,
    )
    return _Server(Tools(tool for tool in tools if not (read_only and tool.__name__.startswith(_WRITING))))


class _Server(MCPServer[Any]):
    def __init__(self, tools: Tools) -> None:
        super().__init__(
            "graphmem", instructions=tools.instructions, version=__version__, log_level="WARNING"
        )
        self._tools = tools
        # The SDK's spans hold a tool's name and an error's text, and either may name a scope.
        self.middleware[:] = [m for m in self.middleware if type(m).__name__ != "OpenTelemetryMiddleware"]

    async def list_tools(self) -> list[Tool]:
        return [_described(**schema["function"]) for schema in self._tools.schemas]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> CallToolResult:
        try:
            answer = await self._tools.call(name, arguments)
        except GraphMemoryError as error:  # The SDK passes on the text of a `ToolError` alone.
            raise ToolError(str(error)) from None
        return CallToolResult(content=[TextContent(type="text", text=str(answer))], is_error=answer.refused)


def _described(name: str, description: str, parameters: dict[str, Any]) -> Tool:
    """A save counts as destructive, since it can replace a memory."""
    title, writes = name.replace("_", " ").capitalize(), name.startswith(_WRITING)
    hints = ToolAnnotations(
        title=title,
        read_only_hint=not writes,
        destructive_hint=writes,
        idempotent_hint=True,
        open_world_hint=False,
    )
    return Tool(name=name, title=title, description=description, input_schema=parameters, annotations=hints)
