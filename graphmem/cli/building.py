"""Commands that build the graph and report on the store."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem.cli.app import (
    App,
    Exact,
    Json,
    ManyScopes,
    OneScope,
    Tenant,
    User,
    app,
    optional_scope,
    run,
    some_scopes,
)
from graphmem.cli.output import show, table_text, tell_usage
from graphmem.display import Table, as_table
from graphmem.values import counted


@app.command()
def build(
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Embed again: these scopes, or everything.")
    ] = False,
    reextract: Annotated[bool, typer.Option("--reextract", help="Also extract everything again.")] = False,
    as_json: Json = False,
) -> None:
    """Build what is pending, and retry what failed."""
    covered = some_scopes(scope, user, tenant, app, exact)
    report = run(lambda memory: memory.build(scope=covered, rebuild=rebuild, reextract=reextract))
    show(report, as_json, f"Built {counted(report.built)}. Everything is searchable.")
    tell_usage(report.usage)


@app.command()
def status(
    scope: ManyScopes = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Count the memories that are ready, pending and failed."""
    found = run(lambda memory: memory.status(scope=some_scopes(scope, user, tenant, app, exact)))
    show(found, as_json, table_text(as_table(found)))


@app.command()
def scopes(as_json: Json = False) -> None:
    """List the scopes, users' included."""
    found = run(lambda memory: memory.status()).scopes
    rows = [(each.scope, each.ready + each.pending + each.failed, each.scope.node_set) for each in found]
    records = [{**scope.to_json(), "key": key, "memories": count} for scope, count, key in rows]
    show(records, as_json, table_text(Table(("Scope", "Memories", "Key"), rows)) or "No scopes yet.")


@app.command()
def doctor(
    query: Annotated[str | None, typer.Argument(help="What you are looking for.")] = None,
    scope: OneScope = None,
    user: User = None,
    tenant: Tenant = None,
    app: App = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Answer "I saved it, why can't I find it?"."""
    report = run(lambda memory: memory.doctor(query, scope=optional_scope(scope, user, tenant, app, exact)))
    show(report, as_json, report)
