"""What all commands share: the root, scope options, running the facade, and exit codes."""

from __future__ import annotations

import asyncio
import io
import os
import sys
import warnings
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Scope, UsageError, __version__
from graphmem.cli.output import tell
from graphmem.ledger.scopes import ScopeLike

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
OneScope = Annotated[str | None, typer.Option("--scope", metavar="NAME", help="A shared scope.")]
ManyScopes = Annotated[
    list[str] | None, typer.Option("--scope", metavar="NAME", help="A shared scope; repeat it for several.")
]
Create = Annotated[bool, typer.Option("--create", help="Create the shared scope if it is new.")]
User = Annotated[str | None, typer.Option("--user", metavar="ID", help="A user's private scope.")]
Tenant = Annotated[str | None, typer.Option("--tenant", metavar="NAME", help="The user's tenant.")]
App = Annotated[str | None, typer.Option("--app", metavar="NAME", help="The user's app.")]
Exact = Annotated[
    bool, typer.Option("--exact", help="Allow a user id that differs from another only by case.")
]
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


def run(work: Callable[[GraphMemory], Awaitable[T]], **arguments: Any) -> T:
    """Open the store, do the work, and close it."""

    async def session() -> T:
        async with GraphMemory(**{"root": options.root, **arguments}) as memory:
            return await work(memory)

    return asyncio.run(session())


def some_scopes(
    names: Sequence[str] | None, user: str | None, tenant: str | None, app: str | None, exact: bool = False
) -> list[ScopeLike] | None:
    """The scopes that the options name, or None if they name none."""
    if user is None and (tenant is not None or app is not None):
        raise InvalidInputError("--tenant and --app belong to a user. Add --user ID.")
    private = [] if user is None else [Scope.user(user, tenant=tenant, app=app, exact=exact)]
    return [*(names or ()), *private] or None


def optional_scope(
    name: str | None,
    user: str | None,
    tenant: str | None,
    app: str | None,
    exact: bool = False,
    create: bool = False,
) -> ScopeLike | None:
    """One scope at most. Only with `create` may a shared one be new."""
    if name is not None and user is not None:
        raise InvalidInputError("Give --scope or --user, not both.")
    found = some_scopes(None if name is None else [name], user, tenant, app, exact)
    return Scope(name) if name is not None and create else found[0] if found else None


def one_scope(
    name: str | None,
    user: str | None,
    tenant: str | None,
    app: str | None,
    exact: bool = False,
    create: bool = False,
) -> ScopeLike:
    if (scope := optional_scope(name, user, tenant, app, exact, create)) is None:
        raise InvalidInputError("Say where: --scope NAME (with --create if it is new), or --user ID.")
    return scope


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
