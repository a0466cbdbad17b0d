"""Commands that remove memories, and those that bring them back."""

from __future__ import annotations

from typing import Annotated

import typer

from graphmem import AuditEntry, GraphMemory, InvalidInputError, Saved, Status
from graphmem.cli.app import Json, Yes, command, confirm, run
from graphmem.cli.output import show, table_text, tell_usage
from graphmem.cli.saving import IfVersion
from graphmem.cli.scopes import ManyScopes, OneScope, required
from graphmem.display import Table, listed
from graphmem.guards.reset import require_opt_in
from graphmem.values import counted

AllowReset = Annotated[bool, typer.Option("--allow-reset", help="Yes, this is on purpose.")]


@command()
def forget(id: str, if_version: IfVersion = None, as_json: Json = False) -> None:
    """Hide a memory or a statement from every search. Its history stays until it is erased."""
    run(lambda memory: memory.forget(id, if_version=if_version))
    show({"forgotten": id}, as_json, f"Forgot {id}.")


@command()
def unforget(id: str, as_json: Json = False) -> None:
    """Undo `forget`. `list --state forgotten` gives the ids."""
    show(run(lambda memory: memory.unforget(id)), as_json, f"{id} is back.")


@command()
def unmerge(id: str, as_json: Json = False) -> None:
    """Undo a merge: the duplicate with this id is current again."""
    show(run(lambda memory: memory.unmerge(id)), as_json, f"{id} is current again.")


@command()
def separate(short: str, full: str, scope: OneScope = None, as_json: Json = False) -> None:
    """Undo a join of two names, such as Mel and Melanie: they are two people."""
    target = required(scope)

    async def work(memory: GraphMemory) -> Saved:
        saved = await memory.separate(short, full, scope=target)
        await memory.build(scope=saved.scope)
        return saved

    saved = run(work)
    show(saved, as_json, f"Saved {saved.id}: {saved.text} Forget it to join them again.")


@command()
def consolidate(
    scope: ManyScopes = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be merged.")] = False,
    as_json: Json = False,
) -> None:
    """Merge near-duplicates, keeping their history."""
    done = run(lambda memory: memory.consolidate(scope=scope, dry_run=dry_run))
    show(done, as_json, done)
    tell_usage(done.usage)


@command()
def erase(
    id: Annotated[str | None, typer.Argument(help="The id of one memory or statement.")] = None,
    scope: OneScope = None,
    allow_reset: AllowReset = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove a memory, a user or a shared scope for good. This cannot be undone."""

    async def work(memory: GraphMemory) -> int:
        if id is not None:
            confirm(f"This erases {id} and its history for good.", yes)
        elif scope is None:
            raise InvalidInputError("Say what to erase: a memory's id, --user ID or --scope NAME.")
        else:
            if isinstance(scope, str):
                require_opt_in(allow_reset, "Erasing a shared scope")
            confirm(f"This erases {_contents(await memory.status(scope=scope))} for good.", yes)
        return await memory.erase(scope, id=id)

    erased = run(work, allow_reset=allow_reset)
    show({"erased": erased}, as_json, f"Erased {counted(erased)}.")


@command()
def reset(
    scope: OneScope = None, allow_reset: AllowReset = False, yes: Yes = False, as_json: Json = False
) -> None:
    """Empty the store or one scope, keeping a snapshot."""
    require_opt_in(allow_reset, "A reset")

    async def work(memory: GraphMemory) -> None:
        confirm(f"This removes {_contents(await memory.status(scope=scope))}, and keeps a snapshot.", yes)
        snapshot = await memory.reset(scope)
        show(
            snapshot,
            as_json,
            f"Removed {counted(snapshot.memories)}. To undo it: graphmem restore {snapshot.id}",
        )

    run(work, allow_reset=allow_reset)


def _contents(status: Status) -> str:
    names = listed([each.scope for each in status.scopes], 10)
    total = status.ready + status.pending + status.failed
    return f"{counted(total)} ({names or 'no scope'}) from {status.root}"


@command()
def restore(
    source: Annotated[
        str | None, typer.Argument(help="A snapshot's id or a backup. Default: the last reset.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Bring back a snapshot or a backup. Nothing that was added since is discarded."""
    restored = run(lambda memory: memory.restore(source))
    show({"restored": restored}, as_json, f"Restored {counted(restored)}.")


@command()
def backup(
    target: Annotated[str, typer.Argument(help="The archive to write.")], as_json: Json = False
) -> None:
    """Write one consistent archive of the live store."""
    written = run(lambda memory: memory.backup(target))
    show({"backup": written}, as_json, f"Wrote {written}")


@command()
def snapshots(as_json: Json = False) -> None:
    """List what resets have kept."""
    found = run(lambda memory: memory.snapshots())
    rows = [(each.id, each.scope or "(whole store)", each.memories) for each in found]
    show(found, as_json, table_text(Table(("Snapshot", "Scope", "Memories"), rows)) or "No snapshots.")


@command()
def audit(as_json: Json = False) -> None:
    """List who did what to the store, its tokens and its shared scopes."""

    async def work(memory: GraphMemory) -> tuple[list[AuditEntry], dict[str | None, str]]:
        return await memory.audit(), {each.node_set: each.name for each in await memory.scopes()}

    log, names = run(work)
    names[None] = "(whole store)"
    rows = [
        (
            f"{e.at:%Y-%m-%d %H:%M:%S}",
            e.action,
            names.get(e.scope, e.scope),
            e.memories,
            e.subject or "",
            e.author or "",
        )
        for e in log
    ]
    table = Table(("When (UTC)", "Action", "Scope", "Memories", "Subject", "Author"), rows)
    show(log, as_json, table_text(table) or "The log is empty.")
