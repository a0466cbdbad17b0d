"""Commands that bring files in and write them out."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

import typer

from graphmem import GraphMemory, InvalidInputError
from graphmem.cli.app import Json, NoBuild, command, run
from graphmem.cli.output import Output, show, tell
from graphmem.cli.scopes import ManyScopes, NewScope
from graphmem.display import listed
from graphmem.files.values import ImportReport, counts_of
from graphmem.values import counted

_SPEAKERS_SHOWN = 20


@command("import")
def import_files(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Files and folders.")] = None,
    from_cognee: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Read a plain Cognee store, with its node sets as scopes."),
    ] = None,
    scope: NewScope = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read text in this, such as cp1251, and do not guess.")
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read a date such as 01/02/2024.")
    ] = None,
    me: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Which speaker of a chat between people is the user. Repeatable."),
    ] = None,
    allow_reset: Annotated[
        bool, typer.Option("--allow-reset", help="Go on even if all or most of a file or folder has gone.")
    ] = False,
    no_build: NoBuild = False,
    as_json: Json = False,
) -> None:
    """Save and build the memories in files and folders.

    Reads text, Markdown, HTML, PDF, DOCX, XLSX, CSV, TSV, JSON, JSON Lines and ZIP, and the exports of
    ChatGPT, Claude, Gemini, Letta, coding agents, Slack, WhatsApp, Telegram and Discord.
    Importing again takes up only what changed.
    With no scope, graphmem's and Mem0's exports go to the scopes that they name.
    """
    if bool(given := paths or []) == (from_cognee is not None):
        raise InvalidInputError("Give the files and folders to import, or else --from-cognee DIR.")

    async def save(memory: GraphMemory, me: list[str] | None) -> ImportReport:
        if from_cognee is not None:
            return await memory.import_cognee(from_cognee, scope=scope)
        return await memory.import_files(given, scope=scope, encoding=encoding, date_order=date_order, me=me)

    report = run(lambda memory: save(memory, me or None), allow_reset=allow_reset)
    if report.speakers and sys.stdin.isatty() and (chosen := _ask_who(report.speakers)):
        again = run(lambda memory: save(memory, [chosen]), allow_reset=allow_reset)
        # The counts are those of the first run: the second only marks whose words they are.
        remarks = {file.path: file.remarks for file in again.files}
        files = tuple(replace(file, remarks=remarks.get(file.path, file.remarks)) for file in report.files)
        report = replace(report, files=files, speakers=again.speakers)
    if from_cognee is not None:
        tell("Scopes: " + (", ".join(map(str, report.scopes)) or "none"))
    tell(*_messages(report))
    show(report, as_json, "\n".join(_summary(report)))
    if report.scopes and not no_build:
        run(lambda memory: memory.build(scope=report.scopes))
    if report.failed:
        raise typer.Exit(2)


def _ask_who(speakers: Sequence[str]) -> str:
    shown = {str(number): name for number, name in enumerate(speakers[:_SPEAKERS_SHOWN], 1)}
    names = shown | {name.casefold(): name for name in speakers}
    tell("Which speaker is the user? Only their words go into the profile.")
    tell(*(f"{number:>4}  {name}" for number, name in shown.items()))
    while True:
        answer = typer.prompt("A number or name, or Enter for nobody", "", show_default=False, err=True)
        if (answer := answer.strip().casefold()) in names or not answer:
            return names.get(answer, "")


def _messages(report: ImportReport) -> Iterator[str]:
    for file in report.files:
        yield from (f"{file.path}: {remark}" for remark in file.remarks)
        if file.encoding:
            yield f"{file.path}: Read as {file.encoding}. If that is wrong, import it again with --encoding."
        if file.redacted:
            yield f"{file.path}: Redacted: {', '.join(file.redacted)}."
    if report.replaced:
        yield "`graphmem audit` lists what was updated or retired, and `graphmem history ID` has its text."
    if report.skipped:
        names = listed([path.name for path in report.skipped], 5)
        yield f"Skipped {len(report.skipped):,} of other kinds, bookkeeping or outside links: {names}"
    yield from (f"Error: {file.path}: {file.error}" for file in report.failed)


def _summary(report: ImportReport) -> Iterator[str]:
    for file in report.files:
        if len(report.files) > 1 and (file.added or file.updated or file.retired):
            yield f"{file.path}: {counts_of(file)}"
    failed = f" Files not imported: {len(report.failed):,}." if report.failed else ""
    yield f"{counts_of(report)}.{failed}"


@command()
async def export(
    memory: GraphMemory,
    path: Annotated[str, typer.Argument(help="A .jsonl or .csv file, or a folder for Markdown notes.")],
    scope: ManyScopes = None,
    format: Annotated[
        str | None, typer.Option(metavar="jsonl|csv|markdown", help="Default: what the path ends in.")
    ] = None,
) -> Output:
    """Write memories to a file or folder. With no scope, the whole store, users included."""
    done = await memory.export(path, scope=scope, format=format)
    older = done.versions - done.memories
    history = f", and {older:,} earlier, expired or forgotten," if older else ""
    sessions = f" with {counted(done.sessions, 'session')}" if done.sessions else ""
    return Output(done, f"Wrote {done.memories:,} current{history}{sessions} to {done.path}", done.remarks)
