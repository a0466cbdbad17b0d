"""Commands that read memories."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from graphmem import GraphMemory, Hits, Reply, Scope
from graphmem.cli.app import App, Exact, Json, ManyScopes, Tenant, User, app, run, some_scopes
from graphmem.cli.output import memory_block, show, table_text, tell, tell_usage
from graphmem.cli.saving import pairs
from graphmem.display import Table, as_table

Limit = Annotated[int, typer.Option(help="At most this many.")]
Kinds = Annotated[list[str] | None, typer.Option(help="Only semantic, episodic or procedural; repeatable.")]
AsOf = Annotated[str | None, typer.Option(metavar="ISO", help="Answer as of this date.")]
Since = Annotated[str | None, typer.Option(metavar="ISO", help="From this date on.")]
Until = Annotated[str | None, typer.Option(metavar="ISO", help="Up to and including this date.")]
Meta = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="With this metadata.")]
Key = Annotated[str | None, typer.Option(help="With this key.")]
Pending = Annotated[
    Literal["build", "raise", "stale"], typer.Option(help="For unbuilt memories: build, raise or stale.")
]


@app.command()
def search(
    query: str,
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    limit: Limit = 10,
    kind: Kinds = None,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    since: Since = None,
    until: Until = None,
    meta: Meta = None,
    key: Key = None,
    as_json: Json = False,
) -> None:
    """Find memories, the best first. By default, in every shared scope."""
    covered = some_scopes(scope, user, tenant, app, exact)
    hits = run(
        lambda m: m.search(
            query,
            scope=covered,
            limit=limit,
            kind=kind,
            as_of=as_of,
            on_pending=on_pending,
            since=since,
            until=until,
            metadata=pairs(meta),
            key=key,
        )
    )
    show(hits, as_json, hits_text(hits))
    for note in as_table(hits).notes:
        tell(note)


def hits_text(hits: Hits) -> str:
    return "\n".join(
        memory_block(hit, f"{rank}. {hit.excerpt}", f"via {'; '.join(hit.via)}")
        for rank, hit in enumerate(hits, 1)
    )


@app.command()
def ask(
    query: str,
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    limit: Limit = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Answer from memory. With no LLM, print the context that one would get."""
    covered = some_scopes(scope, user, tenant, app, exact)
    _reply(
        run(lambda m: m.ask(query, scope=covered, limit=limit, as_of=as_of, on_pending=on_pending)), as_json
    )


@app.command()
def cognee_search(
    query: str,
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    limit: Limit = 10,
    query_type: Annotated[
        str, typer.Option(help="Cognee's search type, such as CHUNKS.")
    ] = "GRAPH_COMPLETION",
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Run Cognee's own search through the scope's key."""
    covered = some_scopes(scope, user, tenant, app, exact)

    async def work(memory: GraphMemory) -> Reply:
        return await memory.cognee_search(
            query, scope=covered, limit=limit, query_type=query_type, on_pending=on_pending
        )

    _reply(run(work), as_json)


def _reply(reply: Reply, as_json: bool) -> None:
    answered = reply.answer and f"{reply.answer}\n\nSources:\n{hits_text(reply.hits)}"
    show(reply, as_json, answered or reply.context)
    tell_usage(reply.usage)
    for note in as_table(reply.hits).notes:
        tell(note)


@app.command()
def context(
    query: str,
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    max_tokens: Annotated[int, typer.Option(help="The budget.")] = 1000,
    on_pending: Annotated[
        Literal["build", "raise", "stale", "include"],
        typer.Option(help="For unbuilt memories: build, raise, stale, or include what was just saved."),
    ] = "build",
    as_json: Json = False,
) -> None:
    """Print prompt-ready memories within a token budget."""
    covered = some_scopes(scope, user, tenant, app, exact)
    text = run(
        lambda memory: memory.context(query, scope=covered, max_tokens=max_tokens, on_pending=on_pending)
    )
    show({"context": text}, as_json, text)


@app.command()
def profile(
    user: Annotated[str, typer.Option("--user", metavar="ID", help="The user.")],
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Show what a user has said about themselves that lasts, constraints first."""
    found = run(
        lambda memory: memory.profile(
            Scope.user(user, tenant=tenant, app=app, exact=exact), on_pending=on_pending
        )
    )
    table = as_table(found)
    rows = [[" ".join(str(cell).split()) for cell in row] for row in table.rows]
    show(found, as_json, table_text(Table(table.columns, rows)))
    for note in table.notes:
        tell(note)


@app.command("list")
def list_memories(
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    limit: Limit = 100,
    offset: Annotated[int, typer.Option(help="Skip this many.")] = 0,
    kind: Kinds = None,
    since: Since = None,
    until: Until = None,
    meta: Meta = None,
    key: Key = None,
    state: Annotated[
        str, typer.Option(help="current, superseded, expired, merged, forgotten or all.")
    ] = "current",
    as_json: Json = False,
) -> None:
    """List memories, the latest first."""
    covered, wanted = some_scopes(scope, user, tenant, app, exact), pairs(meta)
    page = run(
        lambda memory: memory.list(
            scope=covered,
            limit=limit,
            offset=offset,
            kind=kind,
            since=since,
            until=until,
            metadata=wanted,
            key=key,
            state=state,
        )
    )
    blocks = (
        memory_block(
            m,
            m.text,
            m.kind,
            m.pinned and "pinned",
            m.state if m.state != "current" else m.build != "ready" and m.build,
        )
        for m in page
    )
    show(page, as_json, "\n".join(blocks))
    tell(as_table(page).notes[0])


@app.command()
def get(id: str, as_json: Json = False) -> None:
    """Show a memory's current version."""
    found = run(lambda memory: memory.get(id))
    show(found, as_json, memory_block(found, found.text, found.kind, found.pinned and "pinned"))


@app.command()
def history(id: str, as_json: Json = False) -> None:
    """Show every version of a memory, oldest first."""
    versions = run(lambda memory: memory.history(id))
    show(
        versions,
        as_json,
        "\n".join(memory_block(version, version.text, version.state) for version in versions),
    )
