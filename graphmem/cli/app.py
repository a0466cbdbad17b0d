"""What all commands share: the root, scope options, running the facade, and exit codes."""

from __future__ import annotations

import asyncio
import io
import os
import sys
import warnings
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, UsageError, __version__
from graphmem.cli.output import tell
from graphmem.cli.scopes import with_groups

T = TypeVar("T")

app = typer.Typer(
    help="Long-term memory for AI agents: what you saved, you find, in its scope and nowhere else.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
NoBuild = Annotated[bool, typer.Option("--no-build", help="Save now; build later.")]


class _Globals:
    root: Path | None = None


options = _Globals()


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"graphmem {__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    root: Annotated[str | None, typer.Option(metavar="DIR", help="The store's folder.")] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks and the builder's log.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if root == "":
        raise InvalidInputError("--root is empty. Name a folder, or leave the option out.")
    options.root = None if root is None else Path(root).expanduser().absolute()
    if debug:
        os.environ["GRAPHMEM_DEBUG"] = "1"


def command(name: str | None = None) -> Callable[[Callable[..., None]], object]:
    return lambda function: app.command(name)(with_groups(function))


def run(work: Callable[[GraphMemory], Awaitable[T]], **arguments: Any) -> T:
    """Open the store, do the work, and close it."""

    async def session() -> T:
        async with GraphMemory(**{"root": options.root, **arguments}) as memory:
            return await work(memory)

    return asyncio.run(session())


def confirm(what: str, yes: bool) -> None:
    """Say what is about to go, and on a terminal ask first."""
    tell(what)
    if not yes and sys.stdin.isatty():
        typer.confirm("Go on?", abort=True, err=True)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe the system's old code page, which may have no letters for a memory.
            utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if utf8 else None, errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: tell(f"Hint: {message}")
    try:
        app(prog_name="graphmem")
    except Exception as error:
        if os.environ.get("GRAPHMEM_DEBUG"):
            raise
        known = isinstance(error, GraphMemoryError | OSError)
        tell(
            f"Error: {error}" if known else f"Unexpected {type(error).__name__}. --debug shows the traceback."
        )
        sys.exit(2 if isinstance(error, UsageError) else 1)
