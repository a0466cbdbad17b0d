"""Reads JSON and JSON Lines: graphmem's exports, memory records, chat messages and Mem0 exports."""

from __future__ import annotations

import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files import fields
from graphmem.files.values import Contents, Place, Record
from graphmem.ledger.inputs import timestamp

EXPORT_START = b'{"type": "scope"'
_VALUE_START = re.compile(r"[^\s\ufeff]")
# Instructions to a model and what its tools returned are not things that anyone said.
_UNSPOKEN = ("system", "developer", "tool", "function")
_LISTS_OF_TEXTS = ("facts", "notes", "texts", "data")


def read_json(text: str, file_name: str, date_order: str | None) -> Contents:
    try:
        values = list(json_values(text))
        if values and _is_export(values[0][0]):
            return Contents(records=export_records(values))
        walk = _Walk(file_name, by_line=len(values) > 1 or file_name.lower().endswith(("jsonl", "ndjson")))
        for value, place in values:
            walk.visit(value, place)
        remarks = [f"Left out {walk.unspoken} system, tool or empty messages."] if walk.unspoken else []
        return fields.pieces_of(walk.entries, date_order, remarks)
    except RecursionError:
        raise InvalidInputError("Its JSON is nested too deeply. Flatten it to a list of records.") from None


def json_values(text: str) -> Iterator[tuple[Any, Place]]:
    """The top-level values, so that JSON and JSON Lines are read alike whatever the file is called."""
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except ValueError as error:
            where = error.lineno if isinstance(error, json.JSONDecodeError) else line
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
            within = f", in the value that starts on line {line}" if where != line else ""
            raise InvalidInputError(
                f"Line {where} is not valid JSON ({cause}{within}). Correct it and import again."
            ) from None
        yield value, Place(line)


def export_records(values: Sequence[tuple[Any, Place]]) -> tuple[Mapping[str, Any], ...]:
    for value, place in values:
        if not _is_export(value):
            raise InvalidInputError(
                f"{place} is not a record that graphmem exported. Move it to another file."
            )
    return tuple(value for value, _ in values)


def is_live(record: Record) -> bool:
    """Whether a record is a memory's current version, and has not expired."""
    if record["type"] != "memory" or record["state"] != "current":
        return False
    return record["expires_at"] is None or timestamp(record["expires_at"], "expires_at") > time.time()


def _is_export(value: Any) -> bool:
    if not isinstance(value, dict) or value.get("type") not in ("scope", "memory"):
        return False
    return (
        isinstance(value.get("scope"), dict) and {"name", "private", "tenant", "app"} <= value["scope"].keys()
    )


class _Walk:
    """Collects the objects that are memories, wherever in the file's lists they are."""

    def __init__(self, file_name: str, *, by_line: bool) -> None:
        self.entries: list[fields.Entry] = []
        self.unspoken = 0
        self._file_name = file_name
        self._by_line = by_line
        self._threads: Counter[str] = Counter()

    def visit(self, value: Any, place: Place, thread: str | None = None) -> None:
        if isinstance(value, list):
            if value and _is_message(value[0]):
                thread = thread or self._thread_of(value)
            for item in value:
                self.visit(item, place, thread)
        elif _is_message(value):
            self._message(value, place, thread or self._file_name)
        elif isinstance(value, dict):
            self._object(value, place)
        elif value is not None:
            self._add({"text": value}, place)

    def _object(self, value: dict[str, Any], place: Place) -> None:
        names = {fields.plain_name(name): item for name, item in value.items()}
        if isinstance(names.get("messages"), list):
            named = next(
                (names[n] for n in ("thread", "conversation_id", "id", "title") if names.get(n)), None
            )
            self.visit(names["messages"], place, str(named)[:200] if named else None)
            return
        text = fields.text_name(names)
        if text and not isinstance(names[text], list | dict):
            self._add(value, place)
            return
        # Mem0's answers and other envelopes: the list is the content, and the rest is paging.
        for envelope in ("memories", "results", "records"):
            if isinstance(names.get(envelope), list):
                self.visit(names[envelope], place)
                return
        lists = [name for name, item in value.items() if _holds_records(name, item)]
        rest = {name: item for name, item in value.items() if name not in lists}
        if description := fields.described(rest):
            self._add({"text": description} if text or lists else value, place)
        for name in lists:
            self.visit(value[name], place)

    def _message(self, message: dict[str, Any], place: Place, thread: str) -> None:
        values = {fields.plain_name(name): item for name, item in message.items()}
        role, text = str(values.pop("role")), _spoken(values.pop("content", None))
        if role.lower() in _UNSPOKEN or not text.strip():
            self.unspoken += 1
            return
        values.pop("tool_calls", None)
        said = {"text": text, "speaker": values.pop("name", None) or role}
        self._add({"kind": "episodic", "thread": thread, **values, **said}, place)

    def _thread_of(self, messages: Sequence[Any]) -> str:
        """The file's name, and for further chats a digest of how they open, which holds as the file grows."""
        thread = self._file_name
        if thread in self._threads:
            opening: Any = next(
                (m for m in messages if _is_message(m) and m.get("role") not in _UNSPOKEN), {}
            )
            words = _spoken(opening.get("content")).encode(errors="replace")
            thread = f"{thread}#{hashlib.sha256(words).hexdigest()[:8]}"
        self._threads[thread] += 1
        return thread if self._threads[thread] == 1 else f"{thread}-{self._threads[thread]}"

    def _add(self, entry: Mapping[str, Any], place: Place) -> None:
        self.entries.append((entry, place if self._by_line else Place(len(self.entries) + 1, "item")))


def _is_message(value: Any) -> bool:
    names = {name.lower() for name in value} if isinstance(value, dict) else set()
    return "role" in names and (len(names) == 1 or not names.isdisjoint(("content", "tool_calls")))


def _spoken(content: Any) -> str:
    """A message's text, which may come in parts, beside images and tool calls."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_spoken, content)))
    if isinstance(content, dict):
        return _spoken(content.get("text") or content.get("value") or content.get("parts"))
    return "" if content is None else str(content)


def _holds_records(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        return any(_holds_records(*item) for item in value.items())
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) for item in value) or name.lower() in _LISTS_OF_TEXTS
