"""Commands that save, change and build memories."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Annotated, Any

import typer

from graphmem import BuildError, GraphMemory, InvalidInputError, Saved
from graphmem.cli.app import IfVersion, Json, NoBuild, command, pairs
from graphmem.cli.output import Output, show, table_text, tell, usage_notes
from graphmem.cli.scopes import ManyScopes, RequiredScope, TargetScope
from graphmem.display import Table
from graphmem.values import counted

At = Annotated[str | None, typer.Option(metavar="DATE", help="When it happened or became true.")]
Thread = Annotated[str | None, typer.Option(help="The conversation's id.")]
Author = Annotated[str | None, typer.Option(metavar="NAME", help="Who is writing this.")]


@command()
async def add(
    memory: GraphMemory,
    text: str,
    scope: TargetScope,
    key: Annotated[str | None, typer.Option(help="Your name for the fact. Reusing it corrects it.")] = None,
    kind: Annotated[str | None, typer.Option(help="semantic, episodic or procedural.")] = None,
    at: At = None,
    thread: Thread = None,
    speaker: Annotated[str | None, typer.Option(help="Who said it.")] = None,
    ttl: Annotated[str | None, typer.Option(help="How long to keep it, such as 90m or 30d.")] = None,
    pinned: Annotated[bool | None, typer.Option("--pinned/--unpinned", help="As `pin` does.")] = None,
    meta: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Repeatable.")] = None,
    author: Author = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Save a memory and build it."""
    fields: dict[str, Any] = {"key": key, "kind": kind, "at": at, "thread": thread, "speaker": speaker}
    fields |= {"ttl": ttl, "pinned": pinned, "metadata": pairs(meta) or None, "author": author}
    await _build_and_show(memory, await memory.add(text, scope=scope, **fields), no_build, as_json)


@command()
async def update(
    memory: GraphMemory,
    id: str,
    text: str,
    at: At = None,
    if_version: IfVersion = None,
    author: Author = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Correct a memory or a statement. The old text stays in its history."""
    saved = await memory.update(id, text, at=at, if_version=if_version, author=author)
    await _build_and_show(memory, saved, no_build, as_json)


async def _build_and_show(memory: GraphMemory, saved: Saved, no_build: bool, as_json: bool) -> None:
    """Shows the memory even if the build fails, since it is saved."""
    _tell_redacted(saved)
    try:
        if not no_build:
            await memory.build(scope=saved.scope)
            saved = replace(saved, build="ready")
    except BuildError as error:
        if saved.id in {failure.id for failure in error.failures} or not error.failures:
            raise
        tell(error)  # Only other memories failed.
        saved = replace(saved, build="ready")
    finally:
        state = "" if saved.build == "ready" else ", not built yet"
        show(saved, as_json, f"{saved.outcome.capitalize()}: {saved.id} in {saved.scope}{state}.")


def _tell_redacted(*saved: Saved) -> None:
    if categories := dict.fromkeys(category for each in saved for category in each.redacted):
        tell(f"Redacted: {', '.join(categories)}.")


@command()
async def remember(
    memory: GraphMemory,
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A JSON list of messages, or - for stdin.")],
    scope: TargetScope,
    thread: Thread = None,
    name: Annotated[str | None, typer.Option(help="Which of several named authors is the user.")] = None,
    author: Author = None,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Save what is new in a conversation, and build it."""
    try:
        messages = json.load(file)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"That is no JSON list of messages in UTF-8 or UTF-16 ({error}).") from None
    saved = await memory.remember(messages, scope=scope, thread=thread, user=name, author=author)
    _tell_redacted(*saved)
    left_out = f"{saved.repeated} saved before, {saved.off_the_record} off the record"
    show({"saved": saved, **vars(saved)}, as_json, f"Saved {counted(len(saved), 'exchange')}; {left_out}.")
    if saved and not no_build:
        await memory.build(scope=scope)


@command()
async def pin(
    memory: GraphMemory, id: str, off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False
) -> Output:
    """Include a memory or a statement in every context."""
    return Output(await memory.pin(id, not off), f"{'Unpinned' if off else 'Pinned'} {id}.")


@command()
async def separate(memory: GraphMemory, short: str, full: str, scope: RequiredScope) -> Output:
    """Save that two names, such as Mel and Melanie, are different people."""
    saved = await memory.separate(short, full, scope=scope)
    await memory.build(scope=saved.scope)
    return Output(saved, f"Saved {saved.id}: {saved.text} Forget it to join them again.")


@command()
async def build(
    memory: GraphMemory,
    scope: ManyScopes,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Also embed the built memories again.")] = False,
    reextract: Annotated[
        bool, typer.Option("--reextract", help="Also extract and embed them again.")
    ] = False,
) -> Output:
    """Build what is pending, and retry what failed. By default, in the whole store."""
    done = await memory.build(scope=scope, rebuild=rebuild, reextract=reextract)
    return Output(done, f"Built {counted(done.built)}. Everything is searchable.", usage_notes(done.usage))


@command()
async def privacy(
    memory: GraphMemory,
    scope: TargetScope,
    choices: Annotated[list[str] | None, typer.Argument(metavar="[CATEGORY=keep|redact|refuse]...")] = None,
) -> Output:
    """Show or change what a scope does with secrets and personal data."""
    policy = await memory.privacy(scope, **pairs(choices))
    return Output(policy, table_text(Table(("Category", "Action"), list(policy.items()))))
