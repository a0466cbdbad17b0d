"""Commands that ask the graph, and the one that writes it to a file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from graphmem import InvalidInputError
from graphmem.answers.graph.values import Edge
from graphmem.cli.app import Json, command, run
from graphmem.cli.finding import AsOf, Limit, Pending
from graphmem.cli.output import memory_block, show, table_text, tell
from graphmem.cli.scopes import ManyScopes
from graphmem.display import Table, as_table
from graphmem.ledger import inputs
from graphmem.values import counted, unbuilt_notes

_SHOWN = 300  # Characters of a memory.


@command()
def entity(
    name: str,
    scope: ManyScopes = None,
    limit: Annotated[int, typer.Option(min=0, help="Print at most this many of its memories.")] = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Show one entity: its relations, and the latest memories that mention it."""
    node = run(lambda memory: memory.entity(name, scope=scope, as_of=as_of, on_pending=on_pending))
    about, *notes = as_table(node).notes
    latest = node.memories[max(0, len(node.memories) - limit) :]
    mentions = "\n".join(memory_block(m, m.text[:_SHOWN] + "…" * (len(m.text) > _SHOWN)) for m in latest)
    title = "Memories:" if latest == node.memories else f"The last {len(latest)} memories:"
    show(
        node,
        as_json,
        "\n\n".join(filter(None, [about, _edges(node.relations), mentions and f"{title}\n{mentions}"])),
    )
    tell(*notes)


@command()
def entities(
    scope: ManyScopes = None,
    type: Annotated[str | None, typer.Option(help="Only this type, such as person or place.")] = None,
    limit: Limit = 100,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """List the entities, the most mentioned first."""
    limit = inputs.count(limit, "--limit")
    nodes = run(lambda memory: memory.entities(scope=scope, type=type, as_of=as_of, on_pending=on_pending))
    table = as_table(nodes)
    show(
        [node.summary() for node in nodes[:limit]],
        as_json,
        table_text(Table(table.columns, table.rows[:limit])),
    )
    tell(*table.notes, *[f"{limit:,} of {len(nodes):,}. --limit gives more."] * (limit < len(nodes)))


@command()
def path(
    a: str,
    b: str,
    scope: ManyScopes = None,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Show the steps from one entity to another."""
    steps = run(lambda memory: memory.path(a, b, scope=scope, as_of=as_of, on_pending=on_pending))
    show(steps, as_json, _edges(steps))
    tell(*as_table(steps).notes)


def _edges(edges: Iterable[Edge]) -> str:
    return "\n".join(
        memory_block(
            edge.memories[-1],
            str(edge),
            edge.quote and f"“{edge.quote}”",
            len(edge.memories) > 1 and f"and {len(edge.memories) - 1} earlier",
        )
        for edge in edges
    )


@command()
def graph(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .html, .graphml or .json file to write.")
    ],
    scope: ManyScopes = None,
    query: Annotated[str | None, typer.Option(help="In a page, show how this search finds its hits.")] = None,
    limit: Annotated[int, typer.Option(help="In a page, mark at most this many hits.")] = 5,
    max_memories: Annotated[
        int, typer.Option(help="In a page, keep this many memories, the latest.")
    ] = 10_000,
    as_of: AsOf = None,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Write the graph as an offline page, or as GraphML or JSON. By default, every shared scope."""
    from graphmem.answers.graph import formats

    if output.suffix.lower() in formats.BY_ENDING:
        if query is not None:
            raise InvalidInputError(
                "Only a page shows a query's hits. Name a .html file, or leave --query out."
            )
        whole = run(lambda memory: memory.graph(scope=scope, as_of=as_of, on_pending=on_pending))
        written, notes = formats.save(whole, output), unbuilt_notes(**whole.graph)
        counts = {"entities": whole.number_of_nodes(), "relations": whole.number_of_edges()}
        summary = f"{counted(counts['entities'], 'entity')}, {counted(counts['relations'], 'relation')}"
    elif output.suffix.lower() in (".gexf", ".gml", ".xml", ".dot", ".csv", ".png", ".svg", ".pdf"):
        raise InvalidInputError(
            f"The graph cannot be written as {output.suffix}. Use .html, .graphml or .json."
        )
    else:
        page = run(
            lambda memory: memory.visualize(
                query, scope=scope, limit=limit, max_memories=max_memories, as_of=as_of, on_pending=on_pending
            )
        )
        written, notes = page.save(output), list(page.notes)
        counts = {"memories": page.memories, "entities": page.entities, "hits": page.hits}
        summary = f"{counted(page.memories)}, {counted(page.entities, 'entity')}"
    show({"path": written, **counts, "notes": notes}, as_json, f"Wrote {written}: {summary}.")
    tell(*notes)
