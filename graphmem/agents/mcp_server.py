"""The plain tools as a Model Context Protocol server."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from graphmem import GraphMemory, GraphMemoryError, Scope, Tools, __version__
from graphmem.tools import Answer
from graphmem.values import Tool

_SAVE, _FORGET = "save_memory", "forget_memory"


async def make_server(
    memory: GraphMemory,
    *,
    scopes: Sequence[Scope | str] | None = None,
    write_to: Scope | str | None = None,
    read_only: bool = False,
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
    )
    if read_only:
        tools = Tools(tool for tool in tools if tool.__name__ not in (_SAVE, _FORGET))
    server = _Server("graphmem", instructions=tools.instructions, version=__version__, log_level="WARNING")
    for tool in tools:
        hints = ToolAnnotations(
            read_only_hint=tool.__name__ not in (_SAVE, _FORGET),
            destructive_hint=tool.__name__ == _FORGET,
            open_world_hint=False,
        )
        server.add_tool(_reporting(tool), annotations=hints, structured_output=False)
    return server


class _Server(MCPServer[Any]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK would drop an argument that the tool lacks, and the model would think it had been used."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                raise ToolError(
                    f"{name} has no argument {min(unknown)[:40]!r}. It takes: {', '.join(known)}."
                )
        return await super().call_tool(name, arguments, context)


def _reporting(tool: Tool) -> Tool:
    """The SDK passes on the text of a `ToolError` alone, and marks only that as an error."""

    @functools.wraps(tool)
    async def reporting(**arguments: Any) -> str:
        try:
            answer = await tool(**arguments)
        except GraphMemoryError as error:
            raise ToolError(str(error)) from None
        if isinstance(answer, Answer) and answer.refused:
            raise ToolError(answer)
        return str(answer)

    return reporting
