"""Commands that ask the graph, and the one that writes it to a file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from graphmem import GraphMemory, InvalidInputError
from graphmem.answers.graph.values import Edge
from graphmem.cli.app import command
from graphmem.cli.finding import AsOf, Limit, Pending
from graphmem.cli.output import Output, memory_block, table_text
from graphmem.cli.scopes import ManyScopes
from graphmem.display import Table, as_table
from graphmem.ledger import inputs
from graphmem.values import counted, unbuilt_notes

_ENDINGS = ".html, .graphml or .json"
_SHOWN = 300  # Characters of a memory.


@command()
async def entity(
    memory: GraphMemory,
    name: str,
    scope: ManyScopes,
    limit: Annotated[int, typer.Option(min=0, help="Print at most this many of its memories.")] = 10,
    as_of: AsOf = None,
    on_pending: Pending = "build",
) -> Output:
    """Show one entity: its relations, and the latest memories that mention it."""
    node = await memory.entity(name, scope=scope, as_of=as_of, on_pending=on_pending)
    about, *notes = as_table(node).notes
    latest = node.memories[max(0, len(node.memories) - limit) :]
    mentions = "\n".join(memory_block(m, m.text[:_SHOWN] + "…" * (len(m.text) > _SHOWN)) for m in latest)
    title = "Memories:" if latest == node.memories else f"The last {len(latest)} memories:"
    sections = [about, _edges(node.relations), mentions and f"{title}\n{mentions}"]
    return Output(node, "\n\n".join(filter(None, sections)), notes)


@command()
async def entities(
    memory: GraphMemory,
    scope: ManyScopes,
    type: Annotated[str | None, typer.Option(help="Only this type, such as person or place.")] = None,
    limit: Limit = 100,
    as_of: AsOf = None,
    on_pending: Pending = "build",
) -> Output:
    """List the entities, the most mentioned first."""
    limit = inputs.count(limit, "--limit")
    nodes = await memory.entities(scope=scope, type=type, as_of=as_of, on_pending=on_pending)
    table = as_table(nodes)
    text = table_text(Table(table.columns, table.rows[:limit]))
    more = [f"{limit:,} of {len(nodes):,}. --limit gives more."] if limit < len(nodes) else []
    return Output([node.summary() for node in nodes[:limit]], text, [*table.notes, *more])


@command()
async def path(
    memory: GraphMemory, a: str, b: str, scope: ManyScopes, as_of: AsOf = None, on_pending: Pending = "build"
) -> Output:
    """Show the steps from one entity to another."""
    steps = await memory.path(a, b, scope=scope, as_of=as_of, on_pending=on_pending)
    return Output(steps, _edges(steps), as_table(steps).notes)


def _edges(edges: Iterable[Edge]) -> str:
    blocks = []
    for edge in edges:
        *earlier, last = edge.memories
        details = edge.quote and f"“{edge.quote}”", earlier and f"and {len(earlier)} earlier"
        blocks.append(memory_block(last, str(edge), *details))
    return "\n".join(blocks)


@command()
async def graph(
    memory: GraphMemory,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help=f"A {_ENDINGS} file.")],
    scope: ManyScopes,
    query: Annotated[str | None, typer.Option(help="In a page, show how this search finds its hits.")] = None,
    limit: Annotated[int, typer.Option(help="In a page, mark at most this many hits.")] = 5,
    max_memories: Annotated[int, typer.Option(help="In a page, keep this many latest memories.")] = 10_000,
    as_of: AsOf = None,
    on_pending: Pending = "build",
) -> Output:
    """Write the graph as an offline page, or as GraphML or JSON. By default, every shared scope."""
    from graphmem.answers.graph import formats

    ending = output.suffix.lower()
    if ending in (".gexf", ".gml", ".xml", ".dot", ".csv", ".png", ".svg", ".pdf"):
        raise InvalidInputError(f"The graph cannot be written as {output.suffix}. Use {_ENDINGS}.")
    if ending not in formats.BY_ENDING:
        page = await memory.visualize(
            query, scope=scope, limit=limit, max_memories=max_memories, as_of=as_of, on_pending=on_pending
        )
        written, notes = page.save(output), list(page.notes)
        counts = {"memories": page.memories, "entities": page.entities, "hits": page.hits}
        summary = f"{counted(page.memories)}, {counted(page.entities, 'entity')}"
    elif query is None:
        whole = await memory.graph(scope=scope, as_of=as_of, on_pending=on_pending)
        written = formats.save(formats.BY_ENDING[ending](whole), output, [".graphml"])
        notes = unbuilt_notes(**whole.graph)
        counts = {"entities": whole.number_of_nodes(), "relations": whole.number_of_edges()}
        summary = f"{counted(counts['entities'], 'entity')}, {counted(counts['relations'], 'relation')}"
    else:
        raise InvalidInputError("Only a page shows a query's hits. Name a .html file, or leave --query out.")
    return Output({"path": written, **counts, "notes": notes}, f"Wrote {written}: {summary}.", notes)
