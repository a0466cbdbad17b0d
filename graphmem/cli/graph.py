"""The command that draws the graph."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli.app import Json, command, run
from graphmem.cli.finding import Pending
from graphmem.cli.output import show, tell
from graphmem.cli.scopes import ManyScopes
from graphmem.values import counted


@command()
def graph(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")],
    scope: ManyScopes = None,
    query: Annotated[str | None, typer.Option(help="Show how this search finds its hits.")] = None,
    limit: Annotated[int, typer.Option(help="Mark at most this many hits.")] = 5,
    max_memories: Annotated[int, typer.Option(help="Keep this many memories, the latest.")] = 10_000,
    on_pending: Pending = "build",
    as_json: Json = False,
) -> None:
    """Draw the graph as one HTML page that needs no network. By default, every shared scope."""
    page = run(
        lambda memory: memory.visualize(
            query, scope=scope, limit=limit, max_memories=max_memories, on_pending=on_pending
        )
    )
    path = page.save(output)
    counts = {"memories": page.memories, "entities": page.entities, "hits": page.hits}
    summary = f"Wrote {path}: {counted(page.memories)}, {counted(page.entities, 'entity')}."
    show({"path": path, **counts, "notes": page.notes}, as_json, summary)
    tell(*page.notes)
