"""Commands that read memories."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from graphmem import Hits, Memory, Reply, Scope
from graphmem.cli.app import Json, command, run
from graphmem.cli.coding_agents import told_at_start
from graphmem.cli.output import memory_block, show, table_text, tell, tell_usage
from graphmem.cli.saving import pairs
from graphmem.cli.scopes import ManyScopes, UserScope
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


@command()
def search(
    query: str,
    scope: ManyScopes = None,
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
    hits = run(
        lambda m: m.search(
            query,
            scope=scope,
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
    tell(*as_table(hits).notes)


def hits_text(hits: Hits) -> str:
    return "\n".join(
        memory_block(hit, f"{rank}. {hit.excerpt}", f"via {'; '.join(hit.via)}")
        for rank, hit in enumerate(hits, 1)
    )


@command()
def ask(
    query: str,
    scope: ManyScopes = None,
    limit: Limit = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Answer from memory. With no LLM, print the context that one would get."""
    reply = run(lambda m: m.ask(query, scope=scope, limit=limit, as_of=as_of, on_pending=on_pending))
    _reply(reply, as_json)


@command()
def cognee_search(
    query: str,
    scope: ManyScopes = None,
    limit: Limit = 10,
    query_type: Annotated[
        str, typer.Option(help="Cognee's search type, such as CHUNKS.")
    ] = "GRAPH_COMPLETION",
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Run Cognee's own search through the scope's key."""
    reply = run(
        lambda m: m.cognee_search(
            query, scope=scope, limit=limit, query_type=query_type, on_pending=on_pending
        )
    )
    _reply(reply, as_json)


def _reply(reply: Reply, as_json: bool) -> None:
    answered = reply.answer and f"{reply.answer}\n\nSources:\n{hits_text(reply.hits)}"
    show(reply, as_json, answered or reply.context)
    tell_usage(reply.usage)
    tell(*as_table(reply.hits).notes)


@command()
def context(
    query: str,
    scope: ManyScopes = None,
    max_tokens: Annotated[int, typer.Option(help="The budget.")] = 1000,
    on_pending: Annotated[
        Literal["build", "raise", "stale", "include"],
        typer.Option(help="For unbuilt memories: build, raise, stale, or include what was just saved."),
    ] = "build",
    as_json: Json = False,
) -> None:
    """Print prompt-ready memories within a token budget."""
    text = run(
        lambda memory: memory.context(query, scope=scope, max_tokens=max_tokens, on_pending=on_pending)
    )
    show({"context": text}, as_json, text)


@command()
def profile(scope: UserScope = None, on_pending: Pending = "build", as_json: Json = False) -> None:
    """Show what a user has said about themselves that lasts, constraints first.

    With no user: what a coding agent is told when it starts in this folder. --project adds the ids.
    """
    if scope is None:
        text = run(lambda memory: told_at_start(memory, Scope.project()))
        show({"context": text}, as_json, text)
        return (
            None if text else tell(f"Nothing lasting is known of {Scope.project()}. For a user: --user ID.")
        )
    found = run(lambda memory: memory.profile(scope, on_pending=on_pending))
    table = as_table(found)
    rows = [[" ".join(str(cell).split()) for cell in row] for row in table.rows]
    show(found, as_json, table_text(Table(table.columns, rows)))
    tell(*table.notes)


@command("list")
def list_memories(
    scope: ManyScopes = None,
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
    wanted = pairs(meta)
    page = run(
        lambda memory: memory.list(
            scope=scope,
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
    show(page, as_json, "\n".join(map(_listed_block, page)))
    tell(as_table(page).notes[0])


def _listed_block(memory: Memory) -> str:
    unusual = memory.state if memory.state != "current" else memory.build != "ready" and memory.build
    return memory_block(memory, memory.text, memory.kind, memory.pinned and "pinned", unusual)


@command()
def get(id: str, as_json: Json = False) -> None:
    """Show a memory's current version."""
    found = run(lambda memory: memory.get(id))
    show(found, as_json, memory_block(found, found.text, found.kind, found.pinned and "pinned"))


@command()
def history(id: str, as_json: Json = False) -> None:
    """Show every version of a memory, oldest first."""
    versions = run(lambda memory: memory.history(id))
    show(
        versions,
        as_json,
        "\n".join(memory_block(version, version.text, version.state) for version in versions),
    )
