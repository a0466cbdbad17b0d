"""Commands that remove memories, and those that bring them back."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import GraphMemory, InvalidInputError, Status
from graphmem.cli.app import AllowReset, IfVersion, Yes, command, confirm
from graphmem.cli.output import Output, table_text, usage_notes
from graphmem.cli.scopes import ManyScopes, OneScope
from graphmem.display import Table, listed
from graphmem.guards.reset import require_opt_in
from graphmem.values import counted

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")]
OlderThan = Annotated[
    str | None,
    typer.Option(metavar="AGE", help="Also purge what was forgotten or reset longer ago, such as 30d."),
]


@command()
async def forget(memory: GraphMemory, id: str, if_version: IfVersion = None) -> Output:
    """Hide a memory or a statement from every search. Its history stays until it is erased."""
    await memory.forget(id, if_version=if_version)
    return Output({"forgotten": id}, f"Forgot {id}.")


@command()
async def unforget(memory: GraphMemory, id: str) -> Output:
    """Undo `forget`. `list --state forgotten` gives the ids."""
    return Output(await memory.unforget(id), f"{id} is back.")


@command()
async def consolidate(memory: GraphMemory, scope: ManyScopes, dry_run: DryRun = False) -> Output:
    """Merge near-duplicates, keeping their history."""
    done = await memory.consolidate(scope=scope, dry_run=dry_run)
    return Output(done, done, usage_notes(done.usage))


@command()
async def unmerge(memory: GraphMemory, id: str) -> Output:
    """Undo the merge of the duplicate with this id."""
    return Output(await memory.unmerge(id), f"{id} is current again.")


@command()
async def erase(
    memory: GraphMemory,
    scope: OneScope,
    id: Annotated[str | None, typer.Argument(help="The id of one memory or statement.")] = None,
    allow_reset: AllowReset = False,
    yes: Yes = False,
) -> Output:
    """Permanently remove a memory, a user or a shared scope."""
    if id is not None:
        confirm(f"This erases {id} and its history for good.", yes)
    elif scope is None:
        raise InvalidInputError("Say what to erase: a memory's id, --user ID or --scope NAME.")
    else:
        if isinstance(scope, str):
            require_opt_in(allow_reset, "Erasing a shared scope")
        confirm(f"This erases {_contents(await memory.status(scope=scope))} for good.", yes)
    erased = await memory.erase(scope, id=id)
    return Output({"erased": erased}, f"Erased {counted(erased)}.")


@command()
async def purge(
    memory: GraphMemory,
    scope: ManyScopes,
    older_than: OlderThan = None,
    dry_run: DryRun = False,
    allow_reset: AllowReset = False,
    yes: Yes = False,
) -> Output:
    """Permanently remove what has expired."""
    due = await memory.purge(older_than, scope=scope, dry_run=True)
    if dry_run:
        return Output(due, f"Would purge: {due}.")
    require_opt_in(allow_reset, "A purge")
    confirm(f"This removes for good, from {memory.root}: {due}.", yes)
    purged = await memory.purge(older_than, scope=scope)
    return Output(purged, f"Purged: {purged}.")


@command()
async def reset(
    memory: GraphMemory, scope: OneScope, allow_reset: AllowReset = False, yes: Yes = False
) -> Output:
    """Empty the store or one scope, keeping a snapshot."""
    require_opt_in(allow_reset, "A reset")
    confirm(f"This removes {_contents(await memory.status(scope=scope))}, and keeps a snapshot.", yes)
    kept = await memory.reset(scope)
    return Output(kept, f"Removed {counted(kept.memories)}. To undo it: graphmem restore {kept.id}")


def _contents(status: Status) -> str:
    names = listed([each.scope for each in status.scopes], 10)
    total = status.ready + status.pending + status.failed
    return f"{counted(total)} ({names or 'no scope'}) from {status.root}"


@command()
async def snapshots(memory: GraphMemory) -> Output:
    """List the snapshots that resets made."""
    found = await memory.snapshots()
    rows = [(each.id, each.scope or "(whole store)", each.memories) for each in found]
    return Output(found, table_text(Table(("Snapshot", "Scope", "Memories"), rows)) or "No snapshots.")


@command()
async def backup(memory: GraphMemory, target: str) -> Output:
    """Write a consistent archive of the live store, to a file or to Azure Blob Storage."""
    written = await memory.backup(target)
    return Output({"backup": written}, f"Wrote {written}")


@command()
async def restore(memory: GraphMemory, source: Annotated[str | None, typer.Argument()] = None) -> Output:
    """Bring back a backup, or a snapshot by its id: by default the latest. Newer memories stay."""
    restored = await memory.restore(source)
    return Output({"restored": restored}, f"Restored {counted(restored)}.")
