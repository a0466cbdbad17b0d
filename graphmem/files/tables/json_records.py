"""Reads JSON that no chat program wrote: memory records, lists of messages, Mem0's exports and our own."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files import export_formats, fields
from graphmem.files.chats.turns import UNKNOWN
from graphmem.files.documents.blocks import ends_sentence
from graphmem.files.json_parsing import TOO_DEEP, json_values
from graphmem.files.progress import checkpoint
from graphmem.files.values import Contents, Piece, Place
from graphmem.ledger.inputs import too_deep
from graphmem.talk.exchanges import as_said, spoken
from graphmem.talk.frameworks import plain_message
from graphmem.voices import role_of

# Instructions to a model and what its tools returned are not things that anyone said.
_UNSPOKEN = ("system", "developer", "tool", "function")
_SENDERS = ("speaker", "author", "role", "sender", "sender_name", "from")
_PAGING = ("count", "total", "page", "page_size", "limit", "offset", "previous")
_NEXT_PAGE = {"next", "next_cursor", "has_more"}
_LISTS_OF_TEXTS = ("facts", "notes", "texts", "data")
_REMARKS = {
    "unspoken": "Left out {} system, tool or empty messages.",
    "chat": "It is a chat of no known shape: each message with a text field was saved as a record.",
    "lists": "Its JSON is of no known shape: each text in its lists became a memory, with the list's name "
    "as metadata. All went to one scope, so import a user's list apart.",
    "objects": "Its JSON is of no known shape: objects with no text field ({:,}) were each saved as "
    '`name: value` lines. For one memory a text, write [{{"text": "..."}}, ...].',
}


def read_json(text: str, file_name: str, date_order: str | None) -> Contents:
    values = list(json_values(text))
    if values and export_formats.is_record(values[0][0]):
        return Contents(records=export_formats.checked_records(values))
    walk, entries = _Walk(file_name), list[Piece]()
    for value, place in values:
        if isinstance(value, dict | list) and too_deep(value):
            raise InvalidInputError(f"{place}: {TOO_DEEP}")
        entries += walk.entries(value, place)
    if len(values) == 1 and not file_name.lower().endswith(("jsonl", "ndjson")):
        entries = [replace(entry, place=Place(number, "item")) for number, entry in enumerate(entries, 1)]
    remarks = [_REMARKS[case].format(times) for case, times in walk.cases.items()]
    if walk.left_out & _NEXT_PAGE:
        remarks.append(
            "It is one page of a longer list, and points to a next one. Export and import that too."
        )
    if names := [repr(name[:40]) for name in sorted(walk.left_out - _NEXT_PAGE)]:
        remarks.append(f"Left out what stands beside the list of memories: {', '.join(names[:10])}.")
    is_shapeless = "lists" in walk.cases or "objects" in walk.cases
    return replace(fields.as_memories(entries, date_order, remarks), is_shapeless=is_shapeless)


class _Walk:
    """Finds the objects that are memories, wherever in the file's lists they are."""

    def __init__(self, file_name: str) -> None:
        self.cases: Counter[str] = Counter()
        """How often each of the remarks applies."""
        self.left_out: set[str] = set()
        self._file_name = file_name
        self._threads: Counter[str] = Counter()

    def entries(self, value: Any, place: Place, thread: str = "", is_chat: bool = False) -> Iterator[Piece]:
        checkpoint()
        value = plain_message(value) or value
        if isinstance(value, list):
            value = [plain_message(item) or item for item in value]
            if value and _is_message(value[0]):
                thread = thread or self._thread_of(value)
            for item in value:
                yield from self.entries(item, place, thread, is_chat)
        elif isinstance(value, dict):
            named = fields.by_plain_name(value)
            if _is_message(value):
                yield from self._message(named, place, thread or self._file_name)
            elif is_chat and fields.text_name(named):
                self.cases["chat"] += 1
                senders = [named.pop(name) for name in _SENDERS if isinstance(named.get(name), str)]
                role = role_of(speaker := next(filter(None, senders), UNKNOWN))
                yield Piece({**named, "speaker": speaker}, place, role=role, among_people=not role)
            else:
                yield from self._object(value, named, place)
        elif value is not None:
            yield Piece({"text": value}, place)

    def _object(self, value: dict[str, Any], named: dict[str, Any], place: Place) -> Iterator[Piece]:
        text = fields.text_name(named)
        envelope = next(
            (n for n in ("memories", "results", "records") if isinstance(named.get(n), list)), None
        )
        if isinstance(named.get("messages"), list):
            thread = next(filter(None, map(named.get, ("thread", "conversation_id", "id", "title"))), "")
            yield from self.entries(named["messages"], place, str(thread)[:200], is_chat=True)
        elif named.get("object") in ("response", "list") and (named.get("output") or named.get("data")):
            yield from self.entries(named.get("output") or named["data"], place)  # OpenAI's envelopes.
        elif text and not isinstance(named[text], list | dict):
            yield Piece(value, place)
        elif envelope:
            yield from self.entries(named.pop(envelope), place)
            self.left_out |= {name for name, item in named.items() if item and name not in _PAGING}
        elif _is_lists_of_sentences(value):
            self.cases["lists"] += 1
            yield from (Piece({"text": each, "list": name}, place) for name in value for each in value[name])
        else:
            lists = [name for name, item in value.items() if _holds_records(name, item)]
            if description := fields.described({name: value[name] for name in value if name not in lists}):
                self.cases["objects"] += 1
                yield Piece({"text": description} if text or lists else value, place)
            for name in lists:
                yield from self.entries(value[name], place)

    def _message(self, values: dict[str, Any], place: Place, thread: str) -> Iterator[Piece]:
        role = str(values.pop("role"))
        text = as_said(spoken(values.pop("content", None)), role)
        if role.lower() in _UNSPOKEN or not text:
            self.cases["unspoken"] += 1
            return
        values.pop("tool_calls", None)
        said = {"text": text, "speaker": values.pop("name", None) or role}
        yield Piece({"kind": "episodic", "thread": thread, **values, **said}, place, role=role_of(role))

    def _thread_of(self, messages: Sequence[Any]) -> str:
        """The file's name. Further chats add a digest of their first message, so the file may grow."""
        thread = self._file_name
        if thread in self._threads:
            said = (m.get("content") for m in messages if _is_message(m) and m.get("role") not in _UNSPOKEN)
            thread += "#" + hashlib.sha256(spoken(next(said, "")).encode(errors="replace")).hexdigest()[:8]
        self._threads[thread] += 1
        return thread if self._threads[thread] == 1 else f"{thread}-{self._threads[thread]}"


def _is_message(value: Any) -> bool:
    names = {name.lower() for name in value} if isinstance(value, dict) else set()
    return "role" in names and (len(names) == 1 or not names.isdisjoint(("content", "tool_calls")))


def _is_lists_of_sentences(value: dict[str, Any]) -> bool:
    """As against a record whose fields are lists of words."""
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
