"""The command that serves the tools to an MCP client."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import GraphMemory, InvalidInputError, Scope
from graphmem.cli.app import command, run
from graphmem.cli.scopes import Create, Names, UserScope
from graphmem.errors import require_extra


@command()
def mcp(
    scope: Names = None,
    user: UserScope = None,
    write_to: Annotated[str | None, typer.Option(metavar="NAME", help="A shared scope to save to.")] = None,
    create: Create = False,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer no tool that saves or forgets.")
    ] = False,
    graph: Annotated[bool, typer.Option("--graph", help="Also offer tools that ask the graph.")] = False,
) -> None:
    """Serve the memory tools to an MCP client, over stdio.

    They search each --scope, or else every shared one. With --user they also keep that user's memories.
    """
    if write_to is not None and read_only:
        raise InvalidInputError("--write-to does not go with --read-only. To read, use --scope.")
    if create and write_to is None:
        raise InvalidInputError("--create makes the scope that --write-to names. Add --write-to NAME.")
    shared = Scope(write_to) if create and write_to is not None else write_to
    targets = [each for each in (user, shared) if each is not None]
    require_extra("mcp", "mcp")
    from graphmem.agents.mcp_server import make_server

    async def serve(memory: GraphMemory) -> None:
        server = await make_server(
            memory, scopes=scope or None, write_to=targets or None, read_only=read_only, graph=graph
        )
        await server.run_stdio_async()

    run(serve)
