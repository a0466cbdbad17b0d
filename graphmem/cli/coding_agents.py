"""Commands for coding agents."""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from graphmem import GraphMemory, InvalidInputError, Scope
from graphmem.cli.app import command, options, run
from graphmem.cli.output import tell
from graphmem.guards.root import claim, find_root
from graphmem.hook_folder import HookFolder
from graphmem.hooks import client, installing
from graphmem.hooks.agents import AGENTS
from graphmem.values import counted

Agent = Annotated[
    Literal["claude-code", "codex", "gemini"], typer.Argument(metavar="claude-code|codex|gemini")
]


@command()
def hook(agent: Agent) -> None:
    """What a coding agent runs for each event, given as JSON on standard input. `setup` installs it."""
    client.main(str(options.root or ""), [agent])


@command()
def setup(
    agent: Agent,
    remove: Annotated[bool, typer.Option("--remove", help="Take the hook out again. Memories stay.")] = False,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Change this file, not the agent's user settings.")
    ] = None,
    past: Annotated[
        bool | None, typer.Option("--import/--no-import", help="Import this project's past sessions.")
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Keep this project's memory on a team's server, or `none`."),
    ] = None,
    scope: Annotated[str | None, typer.Option(metavar="NAME", help="The server's shared scope.")] = None,
) -> None:
    """Give a coding agent a memory of each project. Its other settings stay as they are."""
    from graphmem.hooks.stores import TeamServer

    (root, source), project = find_root(options.root), Scope.project()
    file, folder = settings or AGENTS[agent].home() / AGENTS[agent].settings, HookFolder(root)
    if remove:
        tell(
            f"Removed the hook from {file}."
            if installing.install(agent, file, None)
            else f"{file} has no hook."
        )
        folder.address.unlink(missing_ok=True)
        return
    if (scope is None) != (server in (None, "none")):
        raise InvalidInputError("--server URL and --scope NAME go together.")
    team = TeamServer(server.rstrip("/"), scope, _token()) if server and scope else None
    if team:
        asyncio.run(team.check())
    claim(root)
    is_named = source.endswith(("(--root)", "environment"))  # The agent's environment may be another.
    installing.install(agent, file, installing.command(agent, root if is_named else None))
    if server:
        folder.make()
        TeamServer.choose(folder, project, team)
    folder.address.unlink(missing_ok=True)  # The next resident process has today's settings.
    team = TeamServer.of(folder, project)
    where = f"the scope {team.scope} at {team.url}" if team else root
    tell(
        f"{AGENTS[agent].title} has the hook, in {file}.", f"The memory of {project.name} is kept in {where}."
    )
    if agent == "codex":
        tell("Codex runs a hook only once you trust it: start Codex, and type /hooks.")
    if not team and past is not False and (found := installing.past_sessions(agent, project, folder)):
        question = f"this project's {counted(len(found), 'past session')}"
        if past or (sys.stdin.isatty() and typer.confirm(f"Import {question}?", default=True, err=True)):
            run(lambda memory: _import(memory, found, project))
        else:
            tell(f"To import {question}: graphmem setup {agent} --import")


async def _import(memory: GraphMemory, sessions: list[Path], project: Scope) -> None:
    """As the hook would have saved them: each prompt with the turn's last message."""
    from graphmem.files.readers import read_file

    saved = 0
    for file in sessions:
        try:
            rows = [piece.row for piece in read_file(file).pieces if piece.role]
            said = [
                {"role": row["speaker"], "content": row["text"], "at": row.get("at")}
                for row, after in zip(rows, [*rows[1:], None], strict=False)
                if row["speaker"] == "user" or not after or after["speaker"] == "user"
            ]
            saved += len(await memory.remember(said, scope=project, thread=file.stem))
        except InvalidInputError as error:
            tell(f"Not imported: {file}. {error}")
    tell(f"Imported {counted(saved, 'exchange')}. Building…")
    await memory.build(scope=project)


def _token() -> str:
    """Never an option, which other users could see in the list of processes."""
    token = os.environ.get("GRAPHMEM_TOKEN") or (
        sys.stdin.isatty() and typer.prompt("Token", hide_input=True, err=True)
    )
    if not token:
        raise InvalidInputError(
            "Put the server's token in GRAPHMEM_TOKEN. `graphmem token create` makes one there."
        )
    return token.strip()


async def told_at_start(memory: GraphMemory, project: Scope) -> str:
    from graphmem.hooks.stores import store_of

    return await store_of(memory, project).brief("", True, set())
