"""Reads JSON and JSON Lines: graphmem's exports, memory records, chat messages and Mem0 exports."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from graphmem import validity
from graphmem.errors import InvalidInputError
from graphmem.files import fields
from graphmem.files.chats.turns import UNKNOWN
from graphmem.files.points import ends_sentence
from graphmem.files.progress import checkpoint, stoppable
from graphmem.files.values import Contents, Piece, Place, Record
from graphmem.ledger.inputs import MAX_DEPTH, timestamp, too_deep
from graphmem.talk.exchanges import as_said, spoken
from graphmem.talk.frameworks import plain_message
from graphmem.voices import role_of

EXPORT_START = b'{"type": "scope"'
TOO_DEEP = f"It is nested more than {MAX_DEPTH} levels deep. Flatten it to a list of records."
_VALUE_START = re.compile(r"[^\s\ufeff]")
# Instructions to a model and what its tools returned are not things that anyone said.
_UNSPOKEN = ("system", "developer", "tool", "function")
_ROLE = "graphmem_role"  # Tells a chat's message from a record.
_SENDERS = ("speaker", "author", "role", "sender", "sender_name", "from")
_MEMORY: dict[str, Any] = {
    **dict.fromkeys(("id", "version", "text", "kind", "state"), str),
    **dict.fromkeys(("key", "thread", "speaker", "source", "origin", "expires_at"), str | None),
    "pinned": bool,
    "metadata": dict | None,
}
_PAGING = ("count", "total", "page", "page_size", "limit", "offset", "previous")
_NEXT_PAGE = {"next", "next_cursor", "has_more"}
_LISTS_OF_TEXTS = ("facts", "notes", "texts", "data")


def read_json(text: str, file_name: str, date_order: str | None) -> Contents:
    values = list(stoppable(json_values(text)))
    if values and _is_export(values[0][0]):
        return Contents(records=export_records(values))
    walk = _Walk(file_name, by_line=len(values) > 1 or file_name.lower().endswith(("jsonl", "ndjson")))
    for value, place in values:
        if isinstance(value, dict | list) and too_deep(value):
            raise InvalidInputError(f"{place}: {TOO_DEEP}")
        walk.visit(value, place)
    contents = fields.pieces_of(walk.entries, date_order, list(walk.remarks()), _piece)
    return replace(contents, is_shapeless=bool(walk.shapeless or walk.grouped))


def _piece(values: dict[str, Any], place: Place, date_order: str | None) -> Piece:
    role = values.pop(_ROLE, None)
    piece = fields.piece(values, place, date_order)
    return replace(piece, among_people=True) if role == "person" else replace(piece, role=role)


def json_values(text: str) -> Iterator[tuple[Any, Place]]:
    """The top-level values, so that JSON and JSON Lines are read alike whatever the file is called."""
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except RecursionError:
            raise InvalidInputError(f"{Place(line)}: {TOO_DEEP}") from None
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
        if value["type"] == "memory" and not all(
            isinstance(value.get(name, ...), kind) for name, kind in _MEMORY.items()
        ):
            raise InvalidInputError(f"{place} is not as graphmem exported it. Export again.")
    return tuple(value for value, _ in values)


def is_current(record: Record) -> bool:
    """Whether a record is a memory's current version, and has not expired."""
    if record["type"] != "memory":
        return False
    expires_at = None if record["expires_at"] is None else timestamp(record["expires_at"], "expires_at")
    return validity.is_current(SimpleNamespace(state=record["state"], expires_at=expires_at))


def _is_export(value: Any) -> bool:
    if not isinstance(value, dict) or value.get("type") not in ("scope", "memory", "session"):
        return False
    return (
        isinstance(value.get("scope"), dict) and {"name", "private", "tenant", "app"} <= value["scope"].keys()
    )


class _Walk:
    """Collects the objects that are memories, wherever in the file's lists they are."""

    def __init__(self, file_name: str, *, by_line: bool) -> None:
        self.entries: list[fields.Entry] = []
        self._unspoken = 0
        self.shapeless = 0
        self.grouped = self._unknown_chat = False
        self._left_out: set[str] = set()
        self._file_name = file_name
        self._by_line = by_line
        self._threads: Counter[str] = Counter()

    def remarks(self) -> Iterator[str]:
        if self._unspoken:
            yield f"Left out {self._unspoken} system, tool or empty messages."
        if self._left_out & _NEXT_PAGE:
            yield "It is one page of a longer list, and points to a next one. Export and import that too."
        if names := [repr(name[:40]) for name in sorted(self._left_out - _NEXT_PAGE)]:
            yield f"Left out what stands beside the list of memories: {', '.join(names[:10])}."
        if self._unknown_chat:
            yield "It is a chat of no known shape: each message with a text field was saved as a record."
        if self.grouped:
            yield (
                "Its JSON is of no known shape: each text in its lists became a memory, with the list's name "
                "as metadata. All went to one scope, so import a user's list apart."
            )
        if self.shapeless:
            yield (
                f"Its JSON is of no known shape: objects with no text field ({self.shapeless:,}) were each "
                'saved as `name: value` lines. For one memory a text, write [{"text": "..."}, ...].'
            )

    def visit(self, value: Any, place: Place, thread: str | None = None, *, is_chat: bool = False) -> None:
        checkpoint()
        value = plain_message(value) or value
        if isinstance(value, list):
            value = [plain_message(item) or item for item in value]
            if value and _is_message(value[0]):
                thread = thread or self._thread_of(value)
            for item in value:
                self.visit(item, place, thread, is_chat=is_chat)
        elif _is_message(value):
            self._message(value, place, thread or self._file_name)
        elif is_chat and isinstance(value, dict) and fields.text_name(map(fields.plain_name, value)):
            self._persons_message(value, place)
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
            self.visit(names["messages"], place, str(named)[:200] if named else None, is_chat=True)
            return
        if names.get("object") in ("response", "list") and (
            items := names.get("output") or names.get("data")
        ):
            self.visit(items, place)  # OpenAI's envelopes.
            return
        text = fields.text_name(names)
        if text and not isinstance(names[text], list | dict):
            self._add(value, place)
            return
        # Mem0's answers and other envelopes: the list is the content.
        for envelope in ("memories", "results", "records"):
            if isinstance(names.get(envelope), list):
                self.visit(names.pop(envelope), place)
                self._left_out |= {name for name, item in names.items() if item and name not in _PAGING}
                return
        if _is_grouped_texts(value):
            self.grouped = True
            for name, texts in value.items():
                for each in texts:
                    self._add({"text": each, "list": name}, place)
            return
        lists = [name for name, item in value.items() if _holds_records(name, item)]
        rest = {name: item for name, item in value.items() if name not in lists}
        if description := fields.described(rest):
            self.shapeless += 1
            self._add({"text": description} if text or lists else value, place)
        for name in lists:
            self.visit(value[name], place)

    def _message(self, message: dict[str, Any], place: Place, thread: str) -> None:
        values = {fields.plain_name(name): item for name, item in message.items()}
        role = str(values.pop("role"))
        text = as_said(spoken(values.pop("content", None)), role)
        if role.lower() in _UNSPOKEN or not text.strip():
            self._unspoken += 1
            return
        values.pop("tool_calls", None)
        said = {"text": text, "speaker": values.pop("name", None) or role, _ROLE: role_of(role)}
        self._add({"kind": "episodic", "thread": thread, **values, **said}, place)

    def _persons_message(self, message: dict[str, Any], place: Place) -> None:
        values = {fields.plain_name(name): item for name, item in message.items()}
        senders = [values.pop(name) for name in _SENDERS if isinstance(values.get(name), str)]
        self._unknown_chat, speaker = True, next(filter(None, senders), UNKNOWN)
        role = role_of(speaker) or "person"
        self._add({**values, "speaker": speaker, _ROLE: role}, place)

    def _thread_of(self, messages: Sequence[Any]) -> str:
        """The file's name, and for further chats a digest of how they open, which holds as the file grows."""
        thread = self._file_name
        if thread in self._threads:
            opening: Any = next(
                (m for m in messages if _is_message(m) and m.get("role") not in _UNSPOKEN), {}
            )
            words = spoken(opening.get("content")).encode(errors="replace")
            thread = f"{thread}#{hashlib.sha256(words).hexdigest()[:8]}"
        self._threads[thread] += 1
        return thread if self._threads[thread] == 1 else f"{thread}-{self._threads[thread]}"

    def _add(self, entry: Mapping[str, Any], place: Place) -> None:
        self.entries.append((entry, place if self._by_line else Place(len(self.entries) + 1, "item")))


def _is_message(value: Any) -> bool:
    names = {name.lower() for name in value} if isinstance(value, dict) else set()
    return "role" in names and (len(names) == 1 or not names.isdisjoint(("content", "tool_calls")))


def _is_grouped_texts(value: dict[str, Any]) -> bool:
    """Whether it is only lists of sentences, as against a record whose fields are lists of words."""
    if not all(isinstance(item, list) for item in value.values()):
        return False
    if all(name.lower() in _LISTS_OF_TEXTS for name in value):
        return False
    texts = [text for item in value.values() for text in item]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        return False
    return 2 * sum(ends_sentence(text.strip()) or len(text.split()) > 3 for text in texts) > len(texts)


def _holds_records(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        return any(_holds_records(*item) for item in value.items())
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) for item in value) or name.lower() in _LISTS_OF_TEXTS
