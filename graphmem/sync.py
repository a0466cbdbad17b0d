"""`GraphMemory` for code that does not `await`: the same methods, each of which blocks until it is done."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from graphmem import memory
from graphmem.blocking import wait_for
from graphmem.sessions import session
from graphmem.settings import Settings, SettingsArguments
from graphmem.tool_calls import Answer, Arguments, ToolList
from graphmem.values import Tool

__all__ = ["GraphMemory", "Session", "Tools"]

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")


def _converted(
    convert: Callable[[T], R], method: Callable[Concatenate[Any, P], T]
) -> Callable[Concatenate[Any, P], R]:
    """A method that calls its namesake on `self.asynchronous`, and converts the result."""

    @functools.wraps(method)
    def converted(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return convert(method(self.asynchronous, *args, **kwargs))

    return converted


def _blocking(method: Callable[Concatenate[Any, P], Awaitable[T]]) -> Callable[Concatenate[Any, P], T]:
    return _converted(wait_for, method)


def _blocking_tool(tool: Tool) -> Callable[..., str]:
    @functools.wraps(tool)
    def blocking(*args: Any, **kwargs: Any) -> str:
        return wait_for(tool(*args, **kwargs))

    return blocking


class Tools(ToolList[Callable[..., str]]):
    """Plain blocking functions, for any agent framework. `tools["save_memory"]` gets one by name."""

    def call(self, name: str, arguments: Arguments = None) -> Answer:
        """Run a model's tool call. Its mistakes are answered and not raised, so that it can try again."""
        work = self._prepared(name, arguments)
        return work if isinstance(work, Answer) else Answer.of(work())


class Session:
    """Message history and working memory under one id in one scope."""

    def __init__(self, asynchronous: session.Session) -> None:
        self.asynchronous, self.id, self.scope = asynchronous, asynchronous.id, asynchronous.scope

    def __repr__(self) -> str:
        return repr(self.asynchronous)

    append = _blocking(session.Session.append)
    messages = _blocking(session.Session.messages)
    transcript = _blocking(session.Session.transcript)
    set_goal = _blocking(session.Session.set_goal)
    set_finding = _blocking(session.Session.set_finding)
    set_hypothesis = _blocking(session.Session.set_hypothesis)
    drop = _blocking(session.Session.drop)
    working = _blocking(session.Session.working)
    tool = _converted(_blocking_tool, session.Session.tool)
    end = _blocking(session.Session.end)
    clear = _blocking(session.Session.clear)


class GraphMemory:
    """A store of memories. Share one among threads. `asynchronous` is the same store, to be awaited."""

    def __init__(
        self,
        root: memory.PathLike | None = None,
        *,
        allow_reset: bool = False,
        author: memory.Who = None,
        **settings: Unpack[SettingsArguments],
    ) -> None:
        self.asynchronous = memory.GraphMemory(root, allow_reset=allow_reset, author=author, **settings)
        self.settings: Settings = self.asynchronous.settings
        self.root: Path = self.asynchronous.root

    def __repr__(self) -> str:
        return repr(self.asynchronous)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    close = _blocking(memory.GraphMemory.close)
    add = _blocking(memory.GraphMemory.add)
    add_many = _blocking(memory.GraphMemory.add_many)
    remember = _blocking(memory.GraphMemory.remember)
    pin = _blocking(memory.GraphMemory.pin)
    update = _blocking(memory.GraphMemory.update)
    build = _blocking(memory.GraphMemory.build)
    warm_up = _blocking(memory.GraphMemory.warm_up)
    work = _blocking(memory.GraphMemory.work)
    search = _blocking(memory.GraphMemory.search)
    ask = _blocking(memory.GraphMemory.ask)
    cognee_search = _blocking(memory.GraphMemory.cognee_search)
    context = _blocking(memory.GraphMemory.context)
    profile = _blocking(memory.GraphMemory.profile)
    tools = _converted(lambda made: Tools(map(_blocking_tool, wait_for(made))), memory.GraphMemory.tools)
    session = _converted(Session, memory.GraphMemory.session)
    entity = _blocking(memory.GraphMemory.entity)
    entities = _blocking(memory.GraphMemory.entities)
    path = _blocking(memory.GraphMemory.path)
    graph = _blocking(memory.GraphMemory.graph)
    visualize = _blocking(memory.GraphMemory.visualize)
    status = _blocking(memory.GraphMemory.status)
    scopes = _blocking(memory.GraphMemory.scopes)
    list = _blocking(memory.GraphMemory.list)
    get = _blocking(memory.GraphMemory.get)
    history = _blocking(memory.GraphMemory.history)
    doctor = _blocking(memory.GraphMemory.doctor)
    privacy = _blocking(memory.GraphMemory.privacy)
    forget = _blocking(memory.GraphMemory.forget)
    unforget = _blocking(memory.GraphMemory.unforget)
    consolidate = _blocking(memory.GraphMemory.consolidate)
    unmerge = _blocking(memory.GraphMemory.unmerge)
    separate = _blocking(memory.GraphMemory.separate)
    erase = _blocking(memory.GraphMemory.erase)
    health = _blocking(memory.GraphMemory.health)
    rename = _blocking(memory.GraphMemory.rename)
    free_name = _blocking(memory.GraphMemory.free_name)
    purge = _blocking(memory.GraphMemory.purge)
    reset = _blocking(memory.GraphMemory.reset)
    restore = _blocking(memory.GraphMemory.restore)
    snapshots = _blocking(memory.GraphMemory.snapshots)
    audit = _blocking(memory.GraphMemory.audit)
    backup = _blocking(memory.GraphMemory.backup)
    import_files = _blocking(memory.GraphMemory.import_files)
    import_cognee = _blocking(memory.GraphMemory.import_cognee)
    export = _blocking(memory.GraphMemory.export)
    export_text = _blocking(memory.GraphMemory.export_text)
    create_token = _blocking(memory.GraphMemory.create_token)
    check_token = _blocking(memory.GraphMemory.check_token)
    tokens = _blocking(memory.GraphMemory.tokens)
    revoke_token = _blocking(memory.GraphMemory.revoke_token)
