"""Messages as OpenAI's Responses, Agent Framework and LangChain write them, made plain."""

from __future__ import annotations

from typing import Any

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}
_BOOKKEEPING = ("reasoning", "item_reference", "compaction", "mcp_list_tools", "mcp_approval_request")


def plain_message(value: Any) -> dict[str, Any] | None:
    """With `role`, `content` and perhaps `name` and `at`. None if it is in none of these forms."""
    if not isinstance(value, dict) or not isinstance(kind := value.get("type", ""), str):
        return None
    if kind == "constructor" and isinstance(value.get("kwargs"), dict) and "lc" in value:
        return plain_message(value["kwargs"])
    fields = value["data"] if isinstance(value.get("data"), dict) else value
    if (sort := kind.removesuffix("MessageChunk").lower()) in (*_ROLES, "chat") and "content" in fields:
        return _message(_ROLES.get(sort) or fields.get("role"), fields["content"], fields.get("name"), None)
    if "role" in value and isinstance(value.get("contents"), list):
        role = value["role"]["value"] if isinstance(value["role"], dict) else value["role"]
        return _message(role, value["contents"], value.get("author_name"), value.get("created_at"))
    if kind == "message" and "role" in value and "content" in value:
        return _message(value["role"], value["content"], value.get("name"), value.get("created_at"))
    is_call = kind.endswith(("_call", "_call_output")) and value.keys() & {"call_id", "id"}
    is_bookkeeping = kind in _BOOKKEEPING and value.keys() & {"id", "summary"}
    return {"role": "tool", "content": ""} if is_call or is_bookkeeping else None


def _message(role: Any, content: Any, name: Any, at: Any) -> dict[str, Any]:
    # An agent's name would make its words a person's.
    known = {"name": name if role == "user" else None, "at": at}
    return {"role": role, "content": content, **{field: value for field, value in known.items() if value}}
