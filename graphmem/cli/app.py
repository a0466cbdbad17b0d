"""What all commands share: the global options, opening the store, printing, and exit codes."""

from __future__ import annotations

import asyncio
import functools
import inspect
import io
import os
import sys
import warnings
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, UsageError, __version__
from graphmem.cli.output import Output, show, tell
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
AllowReset = Annotated[bool, typer.Option("--allow-reset", help="Confirm that this is on purpose.")]
IfVersion = Annotated[
    str | None, typer.Option(metavar="VERSION", help="Fail unless it still has this version.")
]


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


def command(name: str | None = None, group: typer.Typer = app) -> Callable[[Callable[..., Any]], object]:
    """Adds a command. An async one gets the open store as its first argument."""

    def add(function: Callable[..., Any]) -> object:
        plain = _with_store(function) if inspect.iscoroutinefunction(function) else function
        return group.command(name or function.__name__.replace("_", "-"))(with_groups(plain))

    return add


def _with_store(function: Callable[..., Awaitable[Output | None]]) -> Callable[..., None]:
    """The store gets the command's --allow-reset. A command that returns `Output` gains --json."""
    signature = inspect.signature(function, eval_str=True)
    store, *parameters = signature.parameters.values()
    if gives_output := signature.return_annotation is Output:
        parameters.append(inspect.Parameter("as_json", store.KEYWORD_ONLY, default=False, annotation=Json))

    @functools.wraps(function)
    def call(**given: Any) -> None:
        as_json = gives_output and given.pop("as_json")
        if output := run(functools.partial(function, **given), allow_reset=given.get("allow_reset", False)):
            show(output.value, as_json, output.text)
            tell(*output.notes)

    vars(call)["__signature__"] = inspect.Signature(parameters)
    return call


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


def pairs(given: Sequence[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in given or ()):
        raise InvalidInputError("Write each pair as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given or ())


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
