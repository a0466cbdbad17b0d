"""Commands for whoever runs a store: renaming, retention and a health check."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import GraphMemory, Purged
from graphmem.cli.app import Json, Yes, command, confirm, run
from graphmem.cli.output import show
from graphmem.cli.removing import AllowReset
from graphmem.cli.scopes import ManyScopes, OneScope, required
from graphmem.guards.reset import require_opt_in

OlderThan = Annotated[
    str | None,
    typer.Option(metavar="AGE", help="Also purge what was forgotten or reset longer ago, such as 30d."),
]


@command()
def rename(
    new: Annotated[str, typer.Argument(help="The new name, or the user's new id.")],
    scope: OneScope = None,
    merge: Annotated[bool, typer.Option("--merge", help="Join it to the one that has that name.")] = False,
    as_json: Json = False,
) -> None:
    """Give a scope or a user another name. The old one is an error from then on."""
    old = required(scope)
    renamed = run(lambda memory: memory.rename(old, new, merge=merge))
    show({"scope": renamed}, as_json, f"{old} is now {renamed}.")


@command("free-name")
def free_name(scope: OneScope = None, as_json: Json = False) -> None:
    """Let a renamed scope's or user's old name be used again."""
    old = required(scope)
    run(lambda memory: memory.free_name(old))
    show({"freed": old}, as_json, f"{old} can be used again.")


@command()
def purge(
    older_than: OlderThan = None,
    scope: ManyScopes = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    allow_reset: AllowReset = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove what has expired, for good. This cannot be undone."""

    async def work(memory: GraphMemory) -> Purged:
        due = await memory.purge(older_than, scope=scope, dry_run=True)
        if dry_run:
            return due
        require_opt_in(allow_reset, "A purge")
        confirm(f"This removes for good, from {memory.root}: {due}.", yes)
        return await memory.purge(older_than, scope=scope)

    purged = run(work, allow_reset=allow_reset)
    show(purged, as_json, f"{'Would purge' if dry_run else 'Purged'}: {purged}.")


@command()
def health(as_json: Json = False) -> None:
    """Check that the store can be read and written, and show its backlog."""
    found = run(lambda memory: memory.health())
    waiting = f" The oldest has waited {found.oldest_pending_seconds:.0f} s." * bool(found.pending)
    show(found, as_json, f"Ready: {found.pending} pending, {found.failed} failed.{waiting}")
