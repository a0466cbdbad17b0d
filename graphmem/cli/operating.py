"""Commands for whoever runs a store: its state, its scopes' names, and its workers."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import signal
from typing import Annotated

import typer

from graphmem import GraphMemory
from graphmem.cli.app import AllowReset, command
from graphmem.cli.output import Output, table_text
from graphmem.cli.removing import OlderThan
from graphmem.cli.scopes import ManyScopes, OneScope, RequiredScope
from graphmem.display import Table, as_table


@command()
async def status(memory: GraphMemory, scope: ManyScopes) -> Output:
    """Count the memories that are ready, pending and failed."""
    found = await memory.status(scope=scope)
    return Output(found, table_text(as_table(found)))


@command()
async def scopes(memory: GraphMemory) -> Output:
    """List the scopes, users' included."""
    found = (await memory.status()).scopes
    rows = [(each.scope, each.ready + each.pending + each.failed, each.scope.node_set) for each in found]
    records = [{**scope.to_json(), "key": key, "memories": count} for scope, count, key in rows]
    return Output(records, table_text(Table(("Scope", "Memories", "Key"), rows)) or "No scopes yet.")


@command()
async def doctor(
    memory: GraphMemory,
    scope: OneScope,
    query: Annotated[str | None, typer.Argument(help="What you are looking for.")] = None,
) -> Output:
    """Explain why a saved memory is not found."""
    report = await memory.doctor(query, scope=scope)
    return Output(report, report)


@command()
async def health(memory: GraphMemory) -> Output:
    """Check that the store can be read and written, and show its backlog."""
    found = await memory.health()
    waiting = f" The oldest has waited {found.oldest_pending_seconds:.0f} s." if found.pending else ""
    return Output(found, f"Ready: {found.pending} pending, {found.failed} failed.{waiting}")


@command()
async def audit(memory: GraphMemory) -> Output:
    """List who did what to the store, its tokens and its shared scopes."""
    log, rows = await memory.audit(), []
    names = {each.node_set: each.name for each in await memory.scopes()}
    for entry in log:
        when = f"{entry.at:%Y-%m-%d %H:%M:%S}"
        scope = names.get(entry.scope, entry.scope) if entry.scope else "(whole store)"
        rows.append((when, entry.action, scope, entry.memories, entry.subject or "", entry.author or ""))
    table = Table(("When (UTC)", "Action", "Scope", "Memories", "Subject", "Author"), rows)
    return Output(log, table_text(table) or "The log is empty.")


@command()
async def rename(
    memory: GraphMemory,
    new: str,
    scope: RequiredScope,
    merge: Annotated[bool, typer.Option("--merge", help="Join it to the one that has that name.")] = False,
) -> Output:
    """Give a scope a new name, or a user a new id. Using the old one is then an error."""
    renamed = await memory.rename(scope, new, merge=merge)
    return Output({"scope": renamed}, f"{scope} is now {renamed}.")


@command()
async def free_name(memory: GraphMemory, scope: RequiredScope) -> Output:
    """Let a renamed scope's or user's old name be used again."""
    await memory.free_name(scope)
    return Output({"freed": scope}, f"{scope} can be used again.")


@command()
async def worker(
    memory: GraphMemory,
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="How often to look for work.")] = 0.2,
    purge_every: Annotated[str | None, typer.Option(metavar="TIME", help="Purge this often, as 6h.")] = None,
    older_than: OlderThan = None,
    allow_reset: AllowReset = False,
) -> None:
    """Build whatever any process saves, until stopped. Several workers divide the scopes."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("graphmem").setLevel(logging.INFO)
    work = asyncio.create_task(memory.work(interval=interval, purge_every=purge_every, older_than=older_than))
    for number in (signal.SIGTERM, signal.SIGINT):
        with contextlib.suppress(NotImplementedError):  # On Windows, asyncio.run cancels on Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(number, work.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await work
