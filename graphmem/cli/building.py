"""Commands that build the graph and report on the store."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem.cli.app import Json, command, run
from graphmem.cli.output import show, table_text, tell_usage
from graphmem.cli.scopes import ManyScopes, OneScope
from graphmem.display import Table, as_table
from graphmem.values import counted


@command()
def build(
    scope: ManyScopes = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Embed again: these scopes, or everything.")
    ] = False,
    reextract: Annotated[bool, typer.Option("--reextract", help="Also extract everything again.")] = False,
    as_json: Json = False,
) -> None:
    """Build what is pending, and retry what failed."""
    report = run(lambda memory: memory.build(scope=scope, rebuild=rebuild, reextract=reextract))
    show(report, as_json, f"Built {counted(report.built)}. Everything is searchable.")
    tell_usage(report.usage)


@command()
def status(scope: ManyScopes = None, as_json: Json = False) -> None:
    """Count the memories that are ready, pending and failed."""
    found = run(lambda memory: memory.status(scope=scope))
    show(found, as_json, table_text(as_table(found)))


@command()
def scopes(as_json: Json = False) -> None:
    """List the scopes, users' included."""
    found = run(lambda memory: memory.status()).scopes
    rows = [(each.scope, each.ready + each.pending + each.failed, each.scope.node_set) for each in found]
    records = [{**scope.to_json(), "key": key, "memories": count} for scope, count, key in rows]
    show(records, as_json, table_text(Table(("Scope", "Memories", "Key"), rows)) or "No scopes yet.")


@command()
def doctor(
    query: Annotated[str | None, typer.Argument(help="What you are looking for.")] = None,
    scope: OneScope = None,
    as_json: Json = False,
) -> None:
    """Answer "I saved it, why can't I find it?"."""
    report = run(lambda memory: memory.doctor(query, scope=scope))
    show(report, as_json, report)
