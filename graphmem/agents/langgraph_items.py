"""A LangGraph item as a memory, and back. The text has the indexed fields, and a person may edit it."""

from __future__ import annotations

import copy
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from langgraph.store.base import PutOp, get_text_at_path

from graphmem import InvalidInputError, Memory, privacy

_DEEPEST = 20
_ALIAS = re.compile(r".*~([a-p]{20})", re.DOTALL)


class _Leaf(NamedTuple):
    holder: Any
    place: str | int
    name: str
    value: object

    @property
    def text(self) -> str:
        return str(self.value)


def digest(label: str) -> str:
    """In letters, since the privacy screen may take a run of digits for a card or a phone number."""
    if alias := _ALIAS.fullmatch(label):
        return alias[1]
    hexadecimal = hashlib.sha256(label.encode(errors="surrogatepass")).hexdigest()[:20]
    return hexadecimal.translate(str.maketrans("0123456789", "ghijklmnop"))


def prefix(namespace: Sequence[str]) -> str:
    """Labels may hold anything, at any length, so a memory's key has their digests."""
    if len(namespace) > _DEEPEST:
        raise InvalidInputError(f"A namespace has at most {_DEEPEST} labels. Join some of them.")
    return "langgraph/" + "".join(f"{digest(label)}/" for label in namespace)


def key(namespace: Sequence[str], name: str) -> str:
    return f"{prefix(namespace)}-{digest(name)}"


def arguments(op: PutOp, policy: Mapping[str, str]) -> dict[str, Any]:
    """`add`'s. An item with no index shows all its fields, as the assistant's words and not the user's."""
    if not isinstance(op.value, Mapping):
        raise InvalidInputError(f"An item's value must be a dict, not {type(op.value).__name__}.")
    try:
        value = json.loads(json.dumps(op.value, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"An item's value must be JSON: {error}.") from None
    is_indexed = op.index is not False and bool(_searched(value, op.index))
    index = op.index if is_indexed and op.index else None
    leaves = _searched(value, index)
    is_lone = len(leaves) == 1 and (" " in leaves[0].text or bool(index))
    text = "\n".join(each.text if is_lone else f"{each.name}: {each.text}" for each in leaves)
    text = text or f"{op.key}: {json.dumps(value, ensure_ascii=False)}"
    metadata = {
        "namespace": list(op.namespace),
        "name": op.key,
        "value": value,
        "index": is_indexed and index,
    }
    metadata |= {
        "text": digest(privacy.screen(text, policy).text.strip()),
        "put": datetime.now(UTC).isoformat(),
    }
    speaker, ttl = None if is_indexed else "assistant", None if op.ttl is None else 60 * op.ttl
    return {
        "text": text,
        "key": key(op.namespace, op.key),
        "speaker": speaker,
        "ttl": ttl,
        "metadata": metadata,
    }


def is_indexed(memory: Memory) -> bool:
    return memory.metadata.get("index") is not False


def labels(memory: Memory) -> tuple[str, ...]:
    """Its namespace and then its key. One that was redacted ends in its digest, and so still finds it."""
    stored, digests = (
        [*memory.metadata["namespace"], memory.metadata["name"]],
        (memory.key or "").split("/")[1:],
    )
    return tuple(
        label if digest(label) == own[-20:] else f"{label}~{own[-20:]}"
        for label, own in zip(stored, digests, strict=True)
    )


def fields(memory: Memory, asked: Sequence[str]) -> dict[str, Any]:
    """`Item`'s. The labels that were `asked` for stand as given."""
    *namespace, name = *asked, *labels(memory)[len(asked) :]
    put = datetime.fromisoformat(memory.metadata.get("put") or memory.recorded_at.isoformat())
    times = {"created_at": memory.recorded_at, "updated_at": max(put, memory.recorded_at)}
    return {"namespace": tuple(namespace), "key": name, "value": value_of(memory), **times}


def value_of(memory: Memory) -> dict[str, Any]:
    """As it was put, with what has been corrected in the text since. A field whose line is gone is None."""
    value: dict[str, Any] = memory.metadata["value"]
    if memory.metadata.get("text") in (None, digest(memory.text.strip())):
        return value
    value = copy.deepcopy(value)
    leaves = _searched(value, memory.metadata["index"] or None)
    names = "|".join(re.escape(each.name) for each in leaves) or "(?!)"
    loose, *lines = re.split(rf"(?:\A|\n)({names}): ", memory.text)
    for each in leaves:
        each.holder[each.place] = None
    for name, text in zip(lines[::2], lines[1::2], strict=True):
        own = [each for each in leaves if each.name == name]
        if free := next((each for each in own if each.holder[each.place] is None), None):
            free.holder[free.place] = _like(free, text)
        elif isinstance(own[-1].holder, list):
            own[-1].holder.append(text)
        else:
            own[-1].holder[name] = f"{own[-1].holder[name]}\n{text}"
    # Words with no field's name take the place of the longest field that has lost its line.
    if loose.strip():
        free = max((e for e in leaves if e.holder[e.place] is None), key=lambda e: len(e.text), default=None)
        free = free or _Leaf(value, "text", "text", "")
        free.holder[free.place] = loose.strip()
    return value


def _like(leaf: _Leaf, text: str) -> Any:
    """A number or a flag stays one."""
    with suppress(ValueError):
        if not isinstance(leaf.value, str) and isinstance(found := json.loads(text.lower()), int | float):
            return found
    return text


def _searched(value: dict[str, Any], index: Sequence[str] | None) -> list[_Leaf]:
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
