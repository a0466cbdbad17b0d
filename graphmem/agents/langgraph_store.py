"""A LangGraph store that keeps each user's items in that user's scope. Each item is a memory."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.runtime import get_runtime
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from graphmem import GraphMemory, InvalidInputError, Memory, Scope, sync
from graphmem.agents import langgraph_items as items
from graphmem.agents.binding import log_redaction, scope_of
from graphmem.blocking import wait_for
from graphmem.ledger.inputs import MAX_QUERY

_NO_USER = (
    "This store has no user. Run the graph with config={'configurable': {'user_id': ...}}, "
    "or outside a run make a store with user=...."
)
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def _user_id(config: RunnableConfig) -> Any:
    """From `configurable`, or else from the run's context."""
    if (user := config.get("configurable", {}).get("user_id")) is not None:
        return user
    context: Any = getattr(get_runtime(), "context", None)
    return context.get("user_id") if isinstance(context, Mapping) else getattr(context, "user_id", None)


class GraphMemoryLangGraphStore(BaseStore):
    """No namespace or key reaches beyond the user, and search needs no embedding function.

    `user` is one user, or a function that finds the user in a run's configuration: by default, `user_id`.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: GraphMemory | sync.GraphMemory,
        *,
        user: Scope | str | Callable[[RunnableConfig], Scope | str | None] = _user_id,
    ) -> None:
        self._memory = memory.asynchronous if isinstance(memory, sync.GraphMemory) else memory
        self._user = user if callable(user) else scope_of(user)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return wait_for(self._run(self._scope(), list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._run(self._scope(), list(ops))

    def _scope(self) -> Scope:
        if isinstance(self._user, Scope):
            return self._user
        try:
            config = get_config()
        except RuntimeError:
            raise InvalidInputError(_NO_USER) from None
        if (user := self._user(config)) is None:
            raise InvalidInputError(_NO_USER)
        return scope_of(user)

    async def _run(self, scope: Scope, ops: Sequence[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads come before the writes."""
        results = [await self._read(scope, op) for op in ops]
        for op in ops:
            if isinstance(op, PutOp):
                await self._put(scope, op)
        return results

    async def _read(self, scope: Scope, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = await self._memory.list(scope=scope, key=items.key(op.namespace, op.key))
            return Item(**items.fields(found[0], (*op.namespace, op.key))) if found else None
        if isinstance(op, SearchOp):
            return await self._search(scope, op)
        if isinstance(op, ListNamespacesOp):
            used = {items.labels(memory)[:-1] for memory in await self._under(scope, ())}
            fitting = (each for each in used if all(_fits(each, how) for how in op.match_conditions or ()))
            return sorted({each[: op.max_depth] for each in fitting})[op.offset : op.offset + op.limit]
        return None

    async def _put(self, scope: Scope, op: PutOp) -> None:
        if op.value is None:
            for memory in await self._memory.list(scope=scope, key=items.key(op.namespace, op.key)):
                await self._memory.forget(memory.id, scope=scope)
            return
        arguments, redacted = items.arguments(op, await self._memory.privacy(scope))
        saved = await self._memory.add(scope=scope, **arguments)
        if saved.expires_at and op.ttl is None:  # The same text again keeps its expiry, and an item must not.
            await self._memory.forget(saved.id, scope=scope)
            return await self._put(scope, op)
        if redacted := tuple(dict.fromkeys([*redacted, *saved.redacted])):
            log_redaction(redacted)
        self._memory.background.start([scope])

    async def _search(self, scope: Scope, op: SearchOp) -> list[SearchItem]:
        """What the query ranks, the best first, and then the items that are not indexed."""
        end, query = op.offset + op.limit, (op.query or "").strip()
        every = await self._under(scope, op.namespace_prefix, sys.maxsize if op.filter or query else end)
        passing = {memory.id: memory for memory in every if _matches(items.value_of(memory), op.filter or {})}
        ranked = {id for id, memory in passing.items() if items.is_indexed(memory)}
        scores: dict[str, float] = {}
        if query and ranked:
            if len(query) > MAX_QUERY:  # A long message has its point at one end or the other.
                query = f"{query[: MAX_QUERY // 2 - 1]} {query[-MAX_QUERY // 2 :]}"
            limit, prefix = max(1, end + len(every) - len(ranked)), items.prefix(op.namespace_prefix)
            hits = await self._memory.search(query, scope=scope, key_prefix=prefix, limit=limit)
            scores = {hit.id: hit.score for hit in hits if hit.id in ranked}
        ids = list(dict.fromkeys([*scores, *passing]))[op.offset : end]
        return [
            SearchItem(**items.fields(passing[id], op.namespace_prefix), score=scores.get(id)) for id in ids
        ]

    async def _under(self, scope: Scope, namespace: Sequence[str], limit: int = sys.maxsize) -> list[Memory]:
        return await self._memory.list(scope=scope, key_prefix=items.prefix(namespace), limit=max(1, limit))


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    start = 0 if condition.match_type == "prefix" else max(0, len(namespace) - size)
    labels = namespace[start : start + size]
    return len(labels) == size and all(
        wanted == "*" or items.digest(wanted) == items.digest(label)
        for wanted, label in zip(condition.path, labels, strict=True)
    )


def _matches(value: Any, wanted: Any) -> bool:
    """LangGraph's filters: equality, field by field, or the operators that start with `$`."""
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    if not isinstance(wanted, Mapping):
        return bool(value == wanted)
    if any(name.startswith("$") for name in wanted):
        return all(_holds(value, name, operand) for name, operand in wanted.items())
    return isinstance(value, Mapping) and all(
        _matches(value.get(name), each) for name, each in wanted.items()
    )


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise InvalidInputError(f"There is no operator {name}. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    try:
        return _ORDERINGS[name](float(value), float(operand))
    except (TypeError, ValueError):
        return False
