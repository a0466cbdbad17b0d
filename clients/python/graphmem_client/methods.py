"""The calls, named as in the library. Without `scope`, a read covers all of the token's scopes."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from operator import itemgetter
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack

from pydantic import BaseModel

from graphmem_client import values
from graphmem_client.calls import Call, ScopeLike, Scopes, UserCall, method
from graphmem_client.errors import InvalidInputError, UnknownMemoryError
from graphmem_client.values import Memory, Saved, Scope

L = TypeVar("L", bound=list[Any])
When: TypeAlias = date | str
OnPending: TypeAlias = Literal["build", "raise", "stale"]


class Fields(TypedDict, total=False):
    kind: str | None
    at: When | None
    thread: str | None
    speaker: str | None
    ttl: timedelta | float | str | None
    pinned: bool | None
    metadata: Mapping[str, Any] | None
    source: str | None


class Filters(TypedDict, total=False):
    since: When | None
    until: When | None
    key: str | None
    key_prefix: str | None


class GraphOptions(TypedDict, total=False):
    as_of: When | None
    on_pending: OnPending


class Methods:
    @method
    def add(
        self,
        text: str,
        *,
        scope: ScopeLike | None = None,
        key: str | None = None,
        overwrite: bool = True,
        **fields: Unpack[Fields],
    ) -> Call[Saved]:
        """Save one memory. Under an existing `key` it is a correction, if `overwrite`."""
        given = {"text": text, "key": key, "overwrite": overwrite, **fields}
        return Call("POST", "memories", Saved.model_validate, scope, given)

    @method
    def remember(
        self,
        messages: Iterable[Any],
        *,
        scope: ScopeLike | None = None,
        thread: str | None = None,
        user: str | None = None,
    ) -> Call[values.Remembered]:
        """Save what is new in a conversation: dicts with `role` and `content`, or an SDK's messages."""
        is_one = isinstance(messages, Mapping | BaseModel | str) or not isinstance(messages, Iterable)
        given = {"messages": [messages] if is_one else [*messages], "thread": thread, "user": user}
        return Call("POST", "remember", _listed(values.Remembered, "saved", Saved), scope, given)

    @method
    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        scope: ScopeLike | None = None,
        if_version: str | None = None,
        **fields: Unpack[Fields],
    ) -> Call[Saved]:
        """Correct a memory or a statement. With `if_version`, only if it is still that `version`."""
        given = {"text": text, "if_version": if_version, **fields}
        return UserCall("PATCH", _path(id), Saved.model_validate, scope, given)

    @method
    def pin(self, id: str, pinned: bool = True, *, scope: ScopeLike | None = None) -> Call[Memory]:
        """Include a memory or a statement in every context. With False, unpin it."""
        return UserCall("PATCH", _path(id), Memory.model_validate, scope, {"pinned": pinned})

    @method
    def search(
        self,
        query: str,
        *,
        scope: Scopes = None,
        limit: int = 10,
        on_pending: OnPending = "build",
        as_of: When | None = None,
        kind: str | Iterable[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        **filters: Unpack[Filters],
    ) -> Call[values.Hits]:
        """The best memories first."""
        only = {"as_of": as_of, "kind": kind, "metadata": metadata, **filters}
        given = {"query": query, "limit": limit, "on_pending": on_pending, **only}
        return Call("POST", "search", _listed(values.Hits, "hits", values.Hit), scope, given)

    @method
    def context(
        self,
        query: str,
        *,
        scope: Scopes = None,
        max_tokens: int = 1000,
        on_pending: OnPending | Literal["include"] = "build",
    ) -> Call[str]:
        """Text for a prompt. `on_pending="include"` waits for no build, and adds the latest saves."""
        given = {"query": query, "max_tokens": max_tokens, "on_pending": on_pending}
        return Call("POST", "context", itemgetter("context"), scope, given)

    @method
    def profile(self, scope: Scope | None = None, *, on_pending: OnPending = "build") -> Call[values.Profile]:
        """The user's lasting statements about themselves."""
        result = _listed(values.Profile, "statements", values.Statement)
        return UserCall("GET", "profile", result, _user(scope), {"on_pending": on_pending})

    @method
    def list(
        self,
        *,
        scope: Scopes = None,
        limit: int = 100,
        offset: int = 0,
        kind: str | None = None,
        state: str = "current",
        **filters: Unpack[Filters],
    ) -> Call[values.Page]:
        """Memories, built or not, the latest first. Without `scope`, the user's."""
        given = {"limit": limit, "offset": offset, "kind": kind, "state": state, **filters}
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise InvalidInputError(
                f"Over HTTP, list has no {min(unknown)!r}. Filter its result, or use search."
            )
        return Call("GET", "memories", _listed(values.Page, "memories", Memory), scope, given)

    @method
    def get(self, id: str, *, scope: ScopeLike | None = None) -> Call[Memory]:
        """A memory's current version, or a statement."""
        return UserCall("GET", _path(id), Memory.model_validate, scope)

    @method
    def history(self, id: str, *, scope: ScopeLike | None = None) -> Call[builtins.list[Memory]]:
        """Every version of a memory, oldest first."""
        return UserCall("GET", f"{_path(id)}/history", _listed(list, "versions", Memory), scope)

    @method
    def forget(self, id: str, *, scope: ScopeLike | None = None, if_version: str | None = None) -> Call[None]:
        """Hide a memory or a statement. `history` keeps it until the user is erased."""
        given = {"if_version": if_version}
        return UserCall("DELETE", _path(id), lambda _: None, scope, given)

    @method
    def unforget(self, id: str, *, scope: ScopeLike | None = None) -> Call[Memory]:
        """Undo `forget`."""
        return UserCall("POST", f"{_path(id)}/restore", Memory.model_validate, scope)

    @method
    def erase(self, scope: Scope) -> Call[int]:
        """Remove all that is kept on a user, for good."""
        if not _user(scope):
            raise InvalidInputError("Nothing was erased. Name the user, as Scope.user(id).")
        return UserCall("POST", "erase", itemgetter("erased"), scope, {"confirm": scope.name})

    @method
    def rename(self, old: Scope, new: Scope | str, merge: bool = False) -> Call[Scope]:
        """With a back end's token: give a user another id, or with `merge` join them to another user."""
        if not _user(old) or (isinstance(new, Scope) and new != replace(old, name=new.name)):
            raise InvalidInputError("Pass Scope.user(id), and the new id within the same tenant and app.")
        given = {"new": new.name if isinstance(new, Scope) else new, "merge": merge}
        return UserCall("POST", "rename", lambda body: replace(old, name=body["user"]), old, given)

    @method
    def export_text(self, scope: Scope | None = None) -> Call[str]:
        """All that is kept on the user, as the JSON Lines that `graphmem import` reads."""
        return UserCall("GET", "export", str, _user(scope))

    @method
    def entity(
        self, name: str, *, scope: Scopes = None, **options: Unpack[GraphOptions]
    ) -> Call[values.Node]:
        """One entity, with its relations and memories."""
        return Call("POST", "entity", values.Node.model_validate, scope, {"name": name, **options})

    @method
    def entities(
        self,
        *,
        scope: Scopes = None,
        type: str | None = None,
        limit: int = 100,
        offset: int = 0,
        **options: Unpack[GraphOptions],
    ) -> Call[values.Nodes]:
        """A page of the entities, the most mentioned first."""
        given = {"type": type, "limit": limit, "offset": offset, **options}
        return Call("GET", "entities", _listed(values.Nodes, "entities", values.NodeSummary), scope, given)

    @method
    def path(
        self, a: str, b: str, *, scope: Scopes = None, **options: Unpack[GraphOptions]
    ) -> Call[values.Steps]:
        """The steps from one entity to another."""
        return Call(
            "POST", "path", _listed(values.Steps, "steps", values.Edge), scope, {"a": a, "b": b, **options}
        )

    @method
    def graph(self, *, scope: Scopes = None, **options: Unpack[GraphOptions]) -> Call[dict[str, Any]]:
        """The whole graph, as `networkx.node_link_graph` takes it."""
        return Call("GET", "graph.json", dict, scope, options)

    @method
    def me(self) -> Call[values.Me]:
        """Whose token this is, and its shared scopes."""
        return Call("GET", "me", values.Me.model_validate)


def _path(id: str) -> str:
    if not (isinstance(id, str) and re.fullmatch(r"\w{1,100}", id, re.ASCII)):
        raise UnknownMemoryError("There is no memory with this id. Search and list give ids.")
    return f"memories/{id}"


def _user(scope: Scope | None) -> Scope | None:
    if scope is not None and not (isinstance(scope, Scope) and scope.private):
        raise InvalidInputError("This call is about a user: pass Scope.user(id).")
    return scope


def _listed(kind: type[L], name: str, item: type[BaseModel]) -> Callable[[dict[str, Any]], L]:
    """A reply's list, with the reply's other fields as attributes."""

    def result(body: dict[str, Any]) -> L:
        found = kind(map(item.model_validate, body[name]))
        getattr(found, "__dict__", {}).update((key, value) for key, value in body.items() if key != name)
        return found

    return result
