"""A LangGraph store in one user's scope. Each item is a memory."""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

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
    get_text_at_path,
)

from graphmem import GraphMemory, InvalidInputError, Memory, Scope, sync
from graphmem.agents.binding import log_redaction, scope_of
from graphmem.blocking import wait_for

_PAGE = 1000
_DEEPEST = 20
_NO_TEXT = "(An item of a LangGraph store.)"
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


class GraphMemoryLangGraphStore(BaseStore):
    """No namespace or key reaches beyond `user`, and search needs no embedding function."""

    supports_ttl = True

    def __init__(self, memory: GraphMemory | sync.GraphMemory, *, user: Scope | str) -> None:
        self._memory = memory.asynchronous if isinstance(memory, sync.GraphMemory) else memory
        self._scope = scope_of(user)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return wait_for(self.abatch(ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads come before the writes."""
        listed = list(ops)
        results = [await self._read(op) for op in listed]
        for op in listed:
            if isinstance(op, PutOp):
                await self._put(op)
        return results

    async def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = await self._memory.list(scope=self._scope, key=_key(op.namespace, op.key))
            return Item(**{**_fields(found[0], op.namespace), "key": op.key}) if found else None
        if isinstance(op, SearchOp):
            return await self._search(op)
        if isinstance(op, ListNamespacesOp):
            used = {tuple(memory.metadata["namespace"]) for memory in await self._under(())}
            fitting = (each for each in used if all(_fits(each, how) for how in op.match_conditions or ()))
            return sorted({each[: op.max_depth] for each in fitting})[op.offset : op.offset + op.limit]
        return None

    async def _put(self, op: PutOp) -> None:
        key = _key(op.namespace, op.key)
        if op.value is None:
            for memory in await self._memory.list(scope=self._scope, key=key):
                await self._memory.forget(memory.id, scope=self._scope)
            return
        if not isinstance(op.value, Mapping):
            raise InvalidInputError(f"An item's value must be a dict, not {type(op.value).__name__}.")
        text = "\n".join(_texts(op))
        saved = await self._memory.add(
            text or _NO_TEXT,
            scope=self._scope,
            key=key,
            ttl=None if op.ttl is None else 60 * op.ttl,
            metadata={"namespace": list(op.namespace), "name": op.key, "value": op.value},
        )
        if saved.expires_at and op.ttl is None:  # The same text again keeps its expiry, and an item must not.
            await self._memory.forget(saved.id, scope=self._scope)
            return await self._put(op)
        if saved.redacted:
            log_redaction(saved.redacted)
        self._memory.background.start([self._scope])

    async def _search(self, op: SearchOp) -> list[SearchItem]:
        """What the query ranks, the best first, and then the items that have no text."""
        end = op.offset + op.limit
        every = await self._under(op.namespace_prefix, None if op.filter or op.query else end)
        passing = {
            memory.id: memory for memory in every if _matches(memory.metadata["value"], op.filter or {})
        }
        scores: dict[str, float] = {}
        if op.query and op.query.strip() and passing:
            limit = end + sum(memory.id not in passing or memory.text == _NO_TEXT for memory in every)
            prefix = _prefix(op.namespace_prefix)
            hits = await self._memory.search(
                op.query, scope=self._scope, key_prefix=prefix, limit=max(1, limit)
            )
            scores = {hit.id: hit.score for hit in hits if hit.id in passing and hit.text != _NO_TEXT}
        ids = list(dict.fromkeys([*scores, *passing]))[op.offset : end]
        return [SearchItem(**_fields(passing[id], op.namespace_prefix), score=scores.get(id)) for id in ids]

    async def _under(self, namespace: Sequence[str], enough: int | None = None) -> list[Memory]:
        found: list[Memory] = []
        offset: int | None = 0
        while offset is not None and (enough is None or len(found) < enough):
            page = await self._memory.list(
                scope=self._scope, key_prefix=_prefix(namespace), limit=_PAGE, offset=offset
            )
            found, offset = found + page, page.next_offset
        return found


def _digest(label: str) -> str:
    """In letters, since the privacy screen may take a run of digits for a card or a phone number."""
    hexadecimal = hashlib.sha256(label.encode(errors="surrogatepass")).hexdigest()[:20]
    return hexadecimal.translate(str.maketrans("0123456789", "ghijklmnop"))


def _prefix(namespace: Sequence[str]) -> str:
    """Labels may hold anything, at any length, so a memory's key has their digests."""
    if len(namespace) > _DEEPEST:
        raise InvalidInputError(f"A namespace has at most {_DEEPEST} labels. Join some of them.")
    return "langgraph/" + "".join(f"{_digest(label)}/" for label in namespace)


def _key(namespace: Sequence[str], key: str) -> str:
    return f"{_prefix(namespace)}-{_digest(key)}"


def _fields(memory: Memory, asked: Sequence[str]) -> dict[str, Any]:
    """The labels that were asked for stand as given, since the stored ones may be redacted."""
    return {
        "namespace": (*asked, *memory.metadata["namespace"][len(asked) :]),
        "key": memory.metadata["name"],
        "value": memory.metadata["value"],
        "created_at": memory.recorded_at,
        "updated_at": memory.recorded_at,
    }


def _texts(op: PutOp) -> Iterator[str]:
    """What is searched: the fields that `index` names, or else all. A lone text stands without its name."""
    if op.index is not None:
        yield from (
            text for path in op.index or () for text in get_text_at_path(op.value, path) if text.strip()
        )
        return
    leaves = list(_leaves("", op.value))
    is_lone = len(leaves) == 1 and " " in leaves[0][1]
    yield from (text if is_lone else f"{name}: {text}" for name, text in leaves)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        yield from (leaf for field, item in value.items() for leaf in _leaves(str(field), item))
    elif isinstance(value, list | tuple):
        yield from (leaf for item in value for leaf in _leaves(name, item))
    elif value is not None and str(value).strip():
        yield name, str(value)


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    labels = (
        namespace[:size] if condition.match_type == "prefix" else namespace[max(0, len(namespace) - size) :]
    )
    return len(labels) == size and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True)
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
