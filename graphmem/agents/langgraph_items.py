"""A LangGraph item as a memory, and back.

The indexed fields are kept only in the text, so that a correction or an erasure reaches them. The metadata
has the rest of the value, with a mark in the place of each.
"""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from langgraph.store.base import PutOp, get_text_at_path

from graphmem import InvalidInputError, Memory, privacy
from graphmem.agents.binding import key_digest
from graphmem.ledger import inputs

_DEEPEST = 20
_TEXT, _NUMBER = "<in the text>", "<number in the text>"
_ALIAS = re.compile(r".*~([a-p]{20})", re.DOTALL)


@dataclass(eq=False)
class _Leaf:
    holder: Any
    place: str | int
    name: str
    value: object

    @property
    def text(self) -> str:
        return str(self.value)


def digest(label: str) -> str:
    """A redacted label ends in the digest of the original."""
    return alias[1] if (alias := _ALIAS.fullmatch(label)) else key_digest(label, 20)


def prefix(namespace: Sequence[str]) -> str:
    """Labels may hold anything, at any length, so a memory's key has their digests."""
    if len(namespace) > _DEEPEST:
        raise InvalidInputError(f"A namespace has at most {_DEEPEST} labels. Join some of them.")
    return "langgraph/" + "".join(f"{digest(label)}/" for label in namespace)


def key(namespace: Sequence[str], name: str) -> str:
    return f"{prefix(namespace)}-{digest(name)}"


def arguments(op: PutOp, policy: Mapping[str, str]) -> tuple[dict[str, Any], Sequence[str]]:
    """The arguments for `add`, and what was redacted. An unindexed item counts as the assistant's words."""
    if not isinstance(op.value, Mapping):
        raise InvalidInputError(f"An item's value must be a dict, not {type(op.value).__name__}.")
    value, redacted = privacy.screen_data(
        inputs.json_object(op.value, "An item's value", inputs.MAX_TEXT_BYTES), policy
    )
    indexed = [] if op.index is False else _named(value, op.index)
    leaves = indexed or _named(value, None)
    only = leaves[0].value if len(leaves) == 1 else None
    is_lone = isinstance(only, str) and (" " in only or bool(op.index))  # It needs no field's name.
    lines = [f"{each.name}: {each.text.strip()}".replace("\n", "\n ") for each in leaves]
    text = leaves[0].text.strip() if is_lone else "\n".join(lines)
    text = text or f"{op.key}: {json.dumps(value, ensure_ascii=False)}"
    for each in leaves:
        is_text = isinstance(each.value, str)
        each.holder[each.place] = each.text.replace(each.text.strip(), _TEXT) if is_text else _NUMBER
    metadata = {"namespace": list(op.namespace), "name": op.key, "value": value, "lone": is_lone}
    return {
        "text": text,
        "key": key(op.namespace, op.key),
        "speaker": None if indexed else "assistant",
        "ttl": None if op.ttl is None else 60 * op.ttl,
        "metadata": metadata | {"indexed": bool(indexed), "put": datetime.now(UTC).isoformat()},
    }, redacted


def is_indexed(memory: Memory) -> bool:
    return bool(memory.metadata.get("indexed", True))


def labels(memory: Memory) -> tuple[str, ...]:
    """Its namespace and then its key. One that was redacted ends in its digest, and so still finds it."""
    stored = [*memory.metadata["namespace"], memory.metadata["name"]]
    digests = (memory.key or "").split("/")[1:]
    return tuple(
        label if digest(label) == own[-20:] else f"{label}~{own[-20:]}"
        for label, own in zip(stored, digests, strict=True)
    )


def fields(memory: Memory, asked: Sequence[str]) -> dict[str, Any]:
    """The fields of an `Item`. The labels that were `asked` for stay unredacted."""
    *namespace, name = *asked, *labels(memory)[len(asked) :]
    put = datetime.fromisoformat(memory.metadata.get("put") or memory.recorded_at.isoformat())
    times = {"created_at": memory.recorded_at, "updated_at": max(put, memory.recorded_at)}
    return {"namespace": tuple(namespace), "key": name, "value": value_of(memory), **times}


def value_of(memory: Memory) -> dict[str, Any]:
    """The item's value, filled in from the text. A field whose line a person has removed is None."""
    value: dict[str, Any] = copy.deepcopy(memory.metadata["value"])
    if not (free := [each for each in _leaves(value, "") if each.text.strip() in (_TEXT, _NUMBER)]):
        return value
    last = {each.name.replace("\n", "\n "): each for each in free}
    names = "(?!)" if memory.metadata["lone"] else "|".join(map(re.escape, last))
    loose, *lines = re.split(rf"(?:\A|\n)({names}): ", memory.text)
    for name, text in zip(lines[::2], (line.replace("\n ", "\n") for line in lines[1::2]), strict=True):
        if leaf := next((each for each in free if each.name == last[name].name), None):
            _fill(free.pop(free.index(leaf)), text)
        elif isinstance(holder := last[name].holder, list):
            holder.append(text)
        else:
            holder[last[name].place] = f"{holder[last[name].place]}\n{text}"
    if loose.strip():  # Words with no field's name go to the first field that is left, text before numbers.
        free.sort(key=lambda each: each.text == _NUMBER)
        _fill(free.pop(0) if free else _Leaf(value, "text", "text", _TEXT), loose)
    for each in free:
        each.holder[each.place] = None
    return value


def _fill(leaf: _Leaf, text: str) -> None:
    leaf.holder[leaf.place] = text if leaf.text == _NUMBER else leaf.text.replace(_TEXT, text)
    with suppress(ValueError):
        if leaf.text == _NUMBER and isinstance(found := json.loads(text.lower()), int | float):
            leaf.holder[leaf.place] = found


def _named(value: dict[str, Any], index: Sequence[str] | None) -> list[_Leaf]:
    """The fields that `index` names, or else all."""
    named: set[str] = set()
    for text in (text for path in index or () for text in get_text_at_path(value, path)):
        named.add(text)
        with suppress(ValueError):  # A path to a dict or a list gives its JSON.
            named |= {each.text for each in _leaves([json.loads(text)], "")}
    return [each for each in _leaves(value, "") if index is None or each.text in named]


def _leaves(holder: dict[str, Any] | list[Any], name: str) -> Iterator[_Leaf]:
    for place, item in holder.items() if isinstance(holder, dict) else enumerate(holder):
        own = place if isinstance(place, str) else name
        if isinstance(item, dict | list):
            yield from _leaves(item, own)
        elif item is not None and str(item).strip():
            yield _Leaf(holder, place, own, item)
