"""Maps the names in a table's row or a JSON object to a memory's fields."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files import dates
from graphmem.files.documents.blocks import labelled
from graphmem.files.progress import checkpoint, stoppable
from graphmem.files.values import Contents, Piece, Place
from graphmem.scope import Scope

MEM0_PREFIX = "mem0:"
_MEM0_OWNERS = {"user_id": "", "agent_id": "mem0-agent-", "app_id": "mem0-app-", "run_id": "mem0-run-"}

# For each field, the names that it goes by, the first choice first.
_NAMES = {
    "text": ("text", "memory", "content", "fact", "内容", "文本"),
    "question": ("question", "q", "问题"),
    "answer": ("answer", "a", "答案"),
    "title": ("title", "标题"),
    "key": ("key",),
    "kind": ("kind",),
    "at": ("at", "date", "datetime", "timestamp", "when", "updated_at", "created_at", "日期", "时间"),
    "thread": ("thread", "thread_id", "conversation", "conversation_id", "session_id", "run_id"),
    "speaker": ("speaker", "author", "role"),
    "ttl": ("ttl",),
    "expires_at": ("expires_at", "expiration_date"),
    "pinned": ("pinned",),
    "metadata": ("metadata",),
    "source": ("source",),
}
# The text only where no other column could be: in a price list, "note" is a remark on the row.
_MAYBE_TEXT = ("note", "notes", "message", "body")
_KNOWN = {"id", "time", "tags", *_MAYBE_TEXT, *(name for names in _NAMES.values() for name in names)}
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "x", "on", "wahr", "vrai", "是"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "off", "falsch", "faux", "否"), False),
}
_NO_VALUE = ("", "-", "n/a", "na", "#n/a", "null", "none", "nan", "\\n")


@contextmanager
def at_place(place: Place) -> Iterator[None]:
    """Add the position to an error about the input. A cancelled import stops here too."""
    checkpoint()
    try:
        yield
    except InvalidInputError as error:
        raise type(error)(f"{place}: {error}") from None


def plain_name(name: str) -> str:
    """The same for `Created At`, `createdAt` and `CREATED_AT`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def by_plain_name(values: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_name(name) or name: value for name, value in values.items()}


def text_name(names: Iterable[str]) -> str | None:
    """Which of these plain names holds the memory's text, or its answer."""
    present = set(names) - {""}
    for name in (*_NAMES["text"], *(_MAYBE_TEXT if present <= _KNOWN else ())):
        if name in present:
            return name
    asks = not present.isdisjoint(_NAMES["question"])
    return next((name for name in _NAMES["answer"] if asks and name in present), None)


def as_memory(entry: Piece, date_order: str | None) -> Piece:
    """Mem0's user, agent, app or run becomes the owner, each with a private scope."""
    named = (prefix + str(entry.row[id]) for id, prefix in _MEM0_OWNERS.items() if entry.row.get(id))
    owner = next(map(Scope.user, named), None) if _is_mem0(entry.row) else None
    return replace(entry, row=memory_row(entry.row, date_order), owner=owner)


def is_mem0_agent(owner: Scope | None) -> bool:
    """Whether it is the scope of one of Mem0's agents, apps or runs, and not a person's."""
    return owner is not None and owner.name.startswith(tuple(filter(None, _MEM0_OWNERS.values())))


def as_memories(
    entries: Sequence[Piece],
    date_order: str | None,
    remarks: list[str],
    convert: Callable[[Piece, str | None], Piece] = as_memory,
) -> Contents:
    """From pieces whose rows still have the file's own names."""
    named = [by_plain_name(entry.row) for entry in stoppable(entries)]
    order = date_order or dates.order_shown(
        values.get(name) for values in named for name in (*_NAMES["at"], *_NAMES["expires_at"])
    )
    mostly_memories = 2 * sum(text_name(values) is not None for values in named) >= len(named)
    pieces = []
    for entry, values in zip(entries, named, strict=True):
        with at_place(entry.place):
            if len(values) < len(entry.row):
                raise InvalidInputError("Two of its names differ only in case or punctuation. Rename one.")
            if text_name(values) or (mostly_memories and not {"key", "at"}.isdisjoint(values)):
                pieces.append(convert(replace(entry, row=values), order))
            else:
                pieces.append(Piece({"text": described(entry.row)}, entry.place))
    live = [piece for piece in pieces if not (isinstance(ttl := piece.row.get("ttl"), float) and ttl < 0)]
    if expired := len(pieces) - len(live):
        remarks.append(f"Left out {expired} that had expired.")
    return Contents(live, remarks=remarks)


def described(entry: Mapping[str, Any]) -> str:
    """A row that has no text column, as text."""
    return labelled(list(entry), [_shown(value) for value in entry.values()])


def memory_row(values: Mapping[str, Any], date_order: str | None) -> dict[str, Any]:
    """A row for `Store.add` from values under plain names. Those that are no field become metadata."""
    name = text_name(values) or "text"
    rest = {key: value for key, value in values.items() if value not in (None, "")}
    text = rest.pop(name, None)
    if type(text) not in (str, int, float):
        raise InvalidInputError(f"It has no text under {name!r}. Fill it in, or remove the row.")
    heads = [_shown(_take(rest, field)) for field in ("title", "question")]
    row = {field: _take(rest, field) for field in ("key", "thread", "speaker", "source", "ttl")}
    row["text"] = "\n".join([*filter(None, heads), str(text)])
    if _is_mem0(values) and row["key"] is None:
        row["key"] = f"{MEM0_PREFIX}{rest.pop('id')}"
    if kind := _take(rest, "kind"):
        row["kind"] = str(kind).strip().lower()
    if (pinned := _take(rest, "pinned")) is not None:
        row["pinned"] = flag(pinned)
    if (at := _take(rest, "at")) is not None:
        if re.fullmatch(r"\d\d?:\d\d.{0,12}", str(rest.get("time"))) and ":" not in str(at):
            at = f"{at} {rest.pop('time')}"
        row["at"] = dates.parse_date(at, date_order)
    if (expires := _take(rest, "expires_at")) is not None:
        row["ttl"] = dates.parse_date(expires, date_order).timestamp() - time.time()
    given = _metadata(_take(rest, "metadata"))
    row["metadata"] = {**rest, **given}
    return {field: value for field, value in row.items() if value is not None}


def flag(value: Any) -> Any:
    """True or False, or else the value, for the ledger to refuse."""
    return _FLAGS.get(str(value).strip().lower(), value)


def _take(values: dict[str, Any], field: str) -> Any:
    is_label = field in ("key", "thread", "speaker", "title", "question", "source")
    found = (values.pop(name) for name in _NAMES[field] if name in values)
    return next((value for value in found if is_label or str(value).strip().lower() not in _NO_VALUE), None)


def _is_mem0(values: Mapping[str, Any]) -> bool:
    return bool("memory" in values and values.get("id") and values.keys() & {"hash", "user_id", "agent_id"})


def _metadata(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            value = {"metadata": value}
    return value if isinstance(value, Mapping) else {} if value is None else {"metadata": value}


def _shown(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").strip()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)
