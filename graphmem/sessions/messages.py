"""Chat messages: plain dicts with a `role`, and a `content` that is text or a list of typed parts."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs
from graphmem.talk.exchanges import MAX_CHARACTERS, as_dict, one_or_several

Message: TypeAlias = dict[str, Any]

_INSTRUCTION_ROLES = ("system", "developer")
_ROLES = (*_INSTRUCTION_ROLES, "user", "assistant", "tool")
_MESSAGE_TOKENS = 4  # What a model's chat template adds to each message.
_ATTACHMENT_TOKENS = 1000  # A rough figure: the true one depends on the model and the picture.
# Fields that hold more of the protocol's own structure. All others hold data, whose `id` is no protocol's.
_PARTS = ("content", "items")
_STRUCTURE = {
    *_PARTS,
    "tool_calls",
    "function",
    "function_call",
    "image_url",
    "input_audio",
    "file",
    "source",
}
_IDS = {"id", "call_id", "tool_call_id", "tool_use_id", "message_id", "file_id"}
_NOT_READ = {"role", "type", "hosted", "additional_properties", *_IDS}  # By the model, so they cost nothing.
_ENCODED = {"url", "uri", "data", "file_data", "signature", "protected_data", "encrypted_content"}
_BASE64 = re.compile(r"data:[\w.+/;=-]*;base64,[\w+/=-]*|[\w+/=-]{100,}", re.ASCII)


def checked(messages: Mapping[str, Any] | Iterable[Mapping[str, Any]]) -> list[Message]:
    """One message or several, as a list of copies."""
    copies = [
        inputs.json_object(as_dict(each), "A message", MAX_CHARACTERS) for each in one_or_several(messages)
    ]
    for message in copies:
        inputs.choice(message.get("role"), "A message's role", _ROLES)
        if message.keys().isdisjoint(("content", "tool_calls")):
            raise InvalidInputError("A message needs a 'content', or 'tool_calls'.")
    return copies


def screened(message: Message, policy: Mapping[str, str]) -> tuple[Message, set[str]]:
    """A copy that a model's API still accepts, and the categories that were taken out of it.

    Call ids and attachments stay as they are, and arguments and results that were JSON stay JSON.
    """
    found: set[str] = set()

    def data(name: str, value: Any) -> Any:
        if (parsed := inputs.as_json(value)) is not None:
            clean = data(name, parsed)
            return value if clean == parsed else json.dumps(clean, ensure_ascii=False)
        field, categories = privacy.screen_data({name: value}, policy)
        found.update(categories)
        return next(iter(field.values()))

    def structure(name: str, value: Any) -> Any:
        if isinstance(value, str) and (name in _IDS or _is_encoded(name, value)):
            return value
        if name in _STRUCTURE and isinstance(value, list):
            return [structure(name, item) for item in value]
        if isinstance(value, dict) and ("type" in value if name in _PARTS else name in _STRUCTURE):
            return {key: structure(key, item) for key, item in value.items()}
        return data(name, value)

    return {name: structure(name, value) for name, value in message.items()}, found


def _is_encoded(name: str, value: str) -> bool:
    return name in _ENCODED and _BASE64.fullmatch(value) is not None


def _parts(message: Message, field: str = "content") -> list[dict[str, Any]]:
    listed = message.get(field)
    return [part for part in listed if isinstance(part, dict)] if isinstance(listed, list) else []


def trimmed(messages: Sequence[Message], max_tokens: int, count: Callable[[str], int]) -> list[Message]:
    """The opening system messages, then the latest that fit. A call is never cut from its results."""
    opening = 0
    while opening < len(messages) and messages[opening]["role"] in _INSTRUCTION_ROLES:
        opening += 1
    room = max_tokens - sum(_MESSAGE_TOKENS + _tokens(message, count) for message in messages[:opening])
    if room < 0:
        opening, room = 0, max_tokens
    start, tied = len(messages), _tied_to_previous(messages)
    for index in reversed(range(opening, len(messages))):
        room -= _MESSAGE_TOKENS + _tokens(messages[index], count)
        if room < 0:
            break
        if index not in tied:
            start = index
    return [*messages[:opening], *messages[start:]]


def _tied_to_previous(messages: Sequence[Message]) -> set[int]:
    """The positions at which a history may not start."""
    tied = {index for index, message in enumerate(messages) if message["role"] == "tool"}
    called_at: dict[str, int] = {}
    for index, message in enumerate(messages):
        for call_id, is_call in _call_ids(message):
            if is_call:
                called_at[call_id] = index
            else:
                tied.update(range(called_at.get(call_id, index) + 1, index + 1))
    return tied


def _call_ids(message: Message) -> Iterator[tuple[str, bool]]:
    """The tool calls that a message makes (True) or answers (False)."""
    yield from ((str(call.get("id")), True) for call in _parts(message, "tool_calls"))
    if "tool_call_id" in message:
        yield str(message["tool_call_id"]), False
    for part in _parts(message):
        if part.get("type") in ("function_call", "tool_use"):
            yield str(part.get("call_id") or part.get("id")), True
        elif answered := part.get("call_id") or part.get("tool_use_id"):
            yield str(answered), False
        elif isinstance(awaiting_approval := part.get("function_call"), dict):
            yield str(awaiting_approval.get("call_id")), False


def _tokens(value: Any, count: Callable[[str], int], name: str = "") -> int:
    if value is None or name in _NOT_READ:
        return 0
    if isinstance(value, dict):
        return sum(_tokens(item, count, key) for key, item in value.items())
    if isinstance(value, list):
        return sum(_tokens(item, count, name) for item in value)
    return _ATTACHMENT_TOKENS if _is_encoded(name, str(value)) else count(str(value))
