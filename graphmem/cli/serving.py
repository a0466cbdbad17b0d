"""The commands that serve memory over HTTP, and manage its tokens."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import GraphMemory, Rights, Scope
from graphmem.cli.app import Json, app, command, run
from graphmem.cli.output import show, table_text, tell
from graphmem.cli.scopes import App, Create, Exact, Tenant, User
from graphmem.display import Table
from graphmem.errors import require_extra

token = typer.Typer(help="Create, list and revoke the tokens that `serve` accepts.", no_args_is_help=True)
app.add_typer(token, name="token")


@command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free one.")] = 8765,
    rate: Annotated[int, typer.Option(min=1, help="Requests a minute, for each token and user.")] = 1200,
) -> None:
    """Serve REST, MCP and a page for the person remembered. Every request for memory needs a token."""
    for module in ("fastapi", "uvicorn", "limits", "mcp", "prometheus_client"):
        require_extra(module, "server")
    from graphmem.server.running import listen, serve

    with listen(host, port) as door:
        run(lambda memory: serve(memory, door, rate, tell))


@token.command()
def create(
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    backend: Annotated[
        bool, typer.Option("--backend", help="It acts for any user of this --tenant and --app.")
    ] = False,
    scope: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A shared scope to read; with no --user or --backend, also to write."
        ),
    ] = None,
    write_to: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A shared scope to write.")
    ] = None,
    create: Create = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="It changes nothing.")] = False,
    name: Annotated[str | None, typer.Option(help="What it is for, for `token list`.")] = None,
    ttl: Annotated[str | None, typer.Option(help="How long it works, such as 90m or 30d.")] = None,
) -> None:
    """Print a new token, this once."""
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

    async def work(memory: GraphMemory) -> str:
        if (named := [*(scope or ()), *writes]) and not create:
            await memory.status(scope=named)  # Refuses a misspelled name.
        return await memory.create_token(rights, name=name, ttl=ttl)

    print(run(work))
    tell("Keep it now. Only its digest is stored.")


@token.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List the tokens, without their secrets."""
    found = run(lambda memory: memory.tokens())
    rows = [
        (
            each.id,
            each.holder + ", read-only" * each.rights.read_only,
            ", ".join(map(str, each.rights.reads)),
            ", ".join(map(str, each.rights.writes)),
            f"{each.expires_at:%Y-%m-%d %H:%M} UTC" if each.expires_at else "never",
            each.name or "",
        )
        for each in found
    ]
    show(
        found,
        as_json,
        table_text(Table(("Id", "For", "Reads", "Writes", "Expires", "Name"), rows)) or "No tokens.",
    )


@token.command()
def revoke(id: Annotated[str, typer.Argument(help="From `token list`, or the token itself.")]) -> None:
    """Stop a token from working, at once."""
    run(lambda memory: memory.revoke_token(id))
    tell("Revoked.")
