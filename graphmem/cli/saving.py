"""Commands that save memories, or say how they are saved."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import typer

from graphmem import BuildError, GraphMemory, InvalidInputError, Saved
from graphmem.cli.app import Json, NoBuild, command, run
from graphmem.cli.output import show, table_text, tell
from graphmem.cli.scopes import NewScope, required
from graphmem.display import Table
from graphmem.values import counted

At = Annotated[str | None, typer.Option(metavar="ISO", help="When it happened or became true.")]
IfVersion = Annotated[str | None, typer.Option(help="Only if it still has this version.")]
By = Annotated[str | None, typer.Option("--author", metavar="NAME", help="Who is writing this.")]


@command()
def add(
    text: str,
    scope: NewScope = None,
    key: Annotated[str | None, typer.Option(help="Your name for the fact. Reusing it corrects it.")] = None,
    kind: Annotated[str | None, typer.Option(help="semantic, episodic or procedural.")] = None,
    at: At = None,
    thread: Annotated[str | None, typer.Option(help="The conversation it is from.")] = None,
    speaker: Annotated[str | None, typer.Option(help="Who said it.")] = None,
    ttl: Annotated[str | None, typer.Option(help="How long to keep it, such as 90m or 30d.")] = None,
    pinned: Annotated[
        bool | None, typer.Option("--pinned/--unpinned", help="Put it first in a context.")
    ] = None,
    meta: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Metadata; repeatable.")
    ] = None,
    author: By = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Save a memory and build it."""
    target = required(scope)
    fields: dict[str, Any] = {"key": key, "kind": kind, "at": at, "thread": thread, "speaker": speaker}
    fields |= {"ttl": ttl, "pinned": pinned, "metadata": pairs(meta) or None}
    run(
        lambda memory: _save(memory, memory.add(text, scope=target, **fields), no_build, as_json),
        author=author,
    )


@command()
def remember(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A JSON list of messages, or - for stdin.")],
    scope: NewScope = None,
    thread: Annotated[str | None, typer.Option(help="The conversation they are from.")] = None,
    name: Annotated[str | None, typer.Option(help="Which of several named authors is the user.")] = None,
    author: By = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Save what is new in a conversation, and build it."""
    target = required(scope)
    try:
        messages = json.load(file)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"That is no JSON list of messages in UTF-8 or UTF-16 ({error}).") from None

    async def work(memory: GraphMemory) -> None:
        saved = await memory.remember(messages, scope=target, thread=thread, user=name)
        if redacted := dict.fromkeys(category for each in saved for category in each.redacted):
            tell(f"Redacted: {', '.join(redacted)}.")
        left_out = f"{saved.repeated} saved before, {saved.off_the_record} off the record"
        show(
            {"saved": saved, **vars(saved)}, as_json, f"Saved {counted(len(saved), 'exchange')}; {left_out}."
        )
        if saved and not no_build:
            await memory.build(scope=target)

    run(work, author=author)


@command()
def pin(
    id: str, off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False, as_json: Json = False
) -> None:
    """Have every context give a memory or a statement."""
    show(run(lambda memory: memory.pin(id, not off)), as_json, f"{'Unpinned' if off else 'Pinned'} {id}.")


@command()
def update(
    id: str,
    text: str,
    at: At = None,
    if_version: IfVersion = None,
    author: By = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Correct a memory or a statement. The old text stays in its history."""
    run(
        lambda memory: _save(
            memory, memory.update(id, text, at=at, if_version=if_version), no_build, as_json
        ),
        author=author,
    )


async def _save(memory: GraphMemory, saving: Awaitable[Saved], no_build: bool, as_json: bool) -> None:
    saved = await saving
    if saved.redacted:
        tell(f"Redacted: {', '.join(saved.redacted)}.")
    try:
        if not no_build:
            await memory.build(scope=saved.scope)
            saved = replace(saved, build="ready")
    except BuildError as error:
        if saved.id in {failure.id for failure in error.failures} or not error.failures:
            raise
        tell(error)
        saved = replace(saved, build="ready")
    finally:  # It is saved, whatever became of the build.
        state = "" if saved.build == "ready" else ", not built yet"
        show(saved, as_json, f"{saved.outcome.capitalize()}: {saved.id} in {saved.scope}{state}.")


@command()
def privacy(
    choices: Annotated[list[str] | None, typer.Argument(metavar="[CATEGORY=keep|redact|refuse]...")] = None,
    scope: NewScope = None,
    as_json: Json = False,
) -> None:
    """Show or change what a scope does with secrets and personal data."""
    target = required(scope)
    policy = run(lambda memory: memory.privacy(target, **pairs(choices)))
    show(policy, as_json, table_text(Table(("Category", "Action"), list(policy.items()))))


def pairs(given: Sequence[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in given or ()):
        raise InvalidInputError("Write each pair as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given or ())
