"""Commands that serve memory over HTTP or MCP, and manage the server's tokens."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import GraphMemory, InvalidInputError, Rights, Scope
from graphmem.cli.app import app, command
from graphmem.cli.output import Output, table_text, tell
from graphmem.cli.scopes import App, Create, Exact, Names, Tenant, User, UserScope
from graphmem.display import Table
from graphmem.errors import require_extra

ReadOnly = Annotated[bool, typer.Option("--read-only", help="Allow no changes.")]
token = typer.Typer(help="Create, list and revoke the tokens that `serve` accepts.", no_args_is_help=True)
app.add_typer(token, name="token")


@command()
async def serve(
    memory: GraphMemory,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free one.")] = 8765,
    rate: Annotated[int, typer.Option(min=1, help="Requests a minute, for each token and user.")] = 1200,
) -> None:
    """Serve REST, MCP and a web page over HTTP. Every request for memory needs a token."""
    for module in ("fastapi", "uvicorn", "limits", "mcp", "prometheus_client"):
        require_extra(module, "server")
    from graphmem.server import running

    with running.listen(host, port) as listener:
        await running.serve(memory, listener, rate, tell)


@command()
async def mcp(
    memory: GraphMemory,
    user: UserScope,
    scope: Names = None,
    write_to: Annotated[str | None, typer.Option(metavar="NAME", help="A shared scope to save to.")] = None,
    create: Create = False,
    read_only: ReadOnly = False,
    graph: Annotated[bool, typer.Option("--graph", help="Also offer tools that query the graph.")] = False,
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

    server = await make_server(
        memory, scopes=scope or None, write_to=targets or None, read_only=read_only, graph=graph
    )
    await server.run_stdio_async()


@command(group=token)
async def create(
    memory: GraphMemory,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    backend: Annotated[
        bool, typer.Option("--backend", help="Act for any user of --tenant and --app.")
    ] = False,
    scope: Names = None,
    write_to: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A shared scope to write.")
    ] = None,
    create: Create = False,
    read_only: ReadOnly = False,
    name: Annotated[str | None, typer.Option(help="A label, for `token list`.")] = None,
    ttl: Annotated[str | None, typer.Option(help="How long it works, such as 90m or 30d.")] = None,
) -> None:
    """Print a new token, this once.

    It reads each --scope. With no --user, --backend or --write-to, it also writes them.
    """
    writes = write_to or (scope if user is None and not backend and not read_only else None) or []
    rights = Rights(
        user=None if user is None else Scope.user(user, tenant=tenant, app=app, exact=exact),
        backend=backend,
        tenant=tenant if user is None else None,
        app=app if user is None else None,
        reads=tuple(map(Scope, scope or ())),
        writes=tuple(map(Scope, writes)),
        read_only=read_only,
    )
    if (named := [*(scope or ()), *writes]) and not create:
        await memory.status(scope=named)  # Refuses a misspelled name.
    print(await memory.create_token(rights, name=name, ttl=ttl))
    tell("Keep it now. Only its digest is stored.")


@command("list", token)
async def list_tokens(memory: GraphMemory) -> Output:
    """List the tokens, without their secrets."""
    found, rows = await memory.tokens(), []
    for each in found:
        holder = f"{each.holder}, read-only" if each.rights.read_only else each.holder
        reads, writes = (", ".join(map(str, scopes)) for scopes in (each.rights.reads, each.rights.writes))
        expires = f"{each.expires_at:%Y-%m-%d %H:%M} UTC" if each.expires_at else "never"
        rows.append((each.id, holder, reads, writes, expires, each.name or ""))
    table = Table(("Id", "For", "Reads", "Writes", "Expires", "Name"), rows)
    return Output(found, table_text(table) or "No tokens.")


@command(group=token)
async def revoke(memory: GraphMemory, id: str) -> None:
    """Stop a token from working, at once. Give its id, or the token itself."""
    await memory.revoke_token(id)
    tell("Revoked.")
