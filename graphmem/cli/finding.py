"""Commands that read memories."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import typer

from graphmem import GraphMemory, Memory, Reply, Scope
from graphmem.cli.app import command, pairs
from graphmem.cli.coding_agents import told_at_start
from graphmem.cli.output import Output, hits_text, memory_block, table_text, usage_notes
from graphmem.cli.scopes import ManyScopes, UserScope
from graphmem.display import Table, as_table
from graphmem.values import OnPending

Limit = Annotated[int, typer.Option(metavar="N", help="At most this many.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Use what was known on this date.")]
Pending = Annotated[
    OnPending, typer.Option(metavar="MODE", help="For unbuilt memories: build, raise, or stale to skip them.")
]


def _filters(
    kind: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="semantic, episodic or procedural. Repeatable.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this date on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to and including this date.")] = None,
    meta: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="With this metadata.")] = None,
    key: Annotated[str | None, typer.Option(help="With this key.")] = None,
) -> dict[str, Any]:
    return {"kind": kind, "since": since, "until": until, "metadata": pairs(meta), "key": key}


Filters = Annotated[dict[str, Any], _filters]


@command()
async def search(
    memory: GraphMemory,
    query: str,
    scope: ManyScopes,
    only: Filters,
    limit: Limit = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
) -> Output:
    """Find memories, the best first. By default, in every shared scope."""
    hits = await memory.search(query, scope=scope, limit=limit, as_of=as_of, on_pending=on_pending, **only)
    return Output(hits, hits_text(hits), as_table(hits).notes)


@command()
async def ask(
    memory: GraphMemory,
    query: str,
    scope: ManyScopes,
    limit: Limit = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
) -> Output:
    """Answer a question. With no LLM, print the memories that it would get."""
    return _reply(await memory.ask(query, scope=scope, limit=limit, as_of=as_of, on_pending=on_pending))


@command()
async def cognee_search(
    memory: GraphMemory,
    query: str,
    scope: ManyScopes,
    limit: Limit = 10,
    query_type: Annotated[str, typer.Option(metavar="TYPE", help="Such as CHUNKS.")] = "GRAPH_COMPLETION",
    on_pending: Pending = "build",
) -> Output:
    """Run Cognee's own search within the scopes."""
    return _reply(
        await memory.cognee_search(
            query, scope=scope, limit=limit, query_type=query_type, on_pending=on_pending
        )
    )


def _reply(reply: Reply) -> Output:
    text = f"{reply.answer}\n\nSources:\n{hits_text(reply.hits)}" if reply.answer else reply.context
    return Output(reply, text, [*usage_notes(reply.usage), *as_table(reply.hits).notes])


@command()
async def context(
    memory: GraphMemory,
    query: str,
    scope: ManyScopes,
    max_tokens: Annotated[int, typer.Option(metavar="N", help="The budget.")] = 1000,
    on_pending: Annotated[
        Literal["build", "raise", "stale", "include"],
        typer.Option(
            metavar="MODE", help="build, raise, stale, or include the latest saves without a build."
        ),
    ] = "build",
) -> Output:
    """Print memories for a prompt, within a token budget."""
    text = await memory.context(query, scope=scope, max_tokens=max_tokens, on_pending=on_pending)
    return Output({"context": text}, text)


@command()
async def profile(memory: GraphMemory, scope: UserScope, on_pending: Pending = "build") -> Output:
    """Show a user's lasting statements about themselves, constraints first.

    With no user, show what a coding agent is told in this folder. --project adds the ids.
    """
    if scope is None:
        text = await told_at_start(memory, project := Scope.project())
        notes = [] if text else [f"Nothing lasting is known of {project}. For a user: --user ID."]
        return Output({"context": text}, text, notes)
    found = await memory.profile(scope, on_pending=on_pending)
    table = as_table(found)
    rows = [[" ".join(str(cell).split()) for cell in row] for row in table.rows]
    return Output(found, table_text(Table(table.columns, rows)), table.notes)


@command("list")
async def list_memories(
    memory: GraphMemory,
    scope: ManyScopes,
    only: Filters,
    limit: Limit = 100,
    offset: Annotated[int, typer.Option(metavar="N", help="Skip this many.")] = 0,
    state: Annotated[
        str, typer.Option(help="current, superseded, expired, merged, forgotten or all.")
    ] = "current",
) -> Output:
    """List memories, the latest first."""
    page = await memory.list(scope=scope, limit=limit, offset=offset, state=state, **only)
    return Output(page, "\n".join(map(_listed_block, page)), as_table(page).notes)


def _listed_block(memory: Memory) -> str:
    unusual = memory.state if memory.state != "current" else memory.build != "ready" and memory.build
    return memory_block(memory, memory.text, memory.kind, memory.pinned and "pinned", unusual)


@command()
async def get(memory: GraphMemory, id: str) -> Output:
    """Show a memory's current version."""
    found = await memory.get(id)
    return Output(found, memory_block(found, found.text, found.kind, found.pinned and "pinned"))


@command()
async def history(memory: GraphMemory, id: str) -> Output:
    """Show every version of a memory, oldest first."""
    versions = await memory.history(id)
    return Output(versions, "\n".join(memory_block(each, each.text, each.state) for each in versions))
