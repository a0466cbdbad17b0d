"""A hosted chat model: plain replies, and replies in a given shape."""

from __future__ import annotations

import asyncio
import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from graphmem.errors import ModelError
from graphmem.models.base import BadReply
from graphmem.models.calls import detached
from graphmem.models.service import Service, tokens
from graphmem.models.usage import record
from graphmem.settings import Settings
from graphmem.values import Usage

Shape = TypeVar("Shape", bound=BaseModel)

_HARMLESS = "Hello."
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class Chat:
    """`stage` names the work in errors. `BadReply` blames the text; any other `ModelError`, the service."""

    def __init__(self, settings: Settings) -> None:
        self._service = Service(settings, "llm")
        self._takes_schemas = True

    async def reply(self, stage: str, instructions: str, text: str) -> str:
        return await asyncio.wrap_future(detached(lambda: self._complete(stage, instructions, text, None)))

    async def fill(self, stage: str, instructions: str, text: str, shape: type[Shape]) -> Shape:
        return await asyncio.wrap_future(detached(lambda: self._fill(stage, instructions, text, shape)))

    def check(self, stage: str) -> None:
        """One small request, to show that the settings and the service work."""
        self._complete(stage, "Reply with one word.", _HARMLESS, None)

    def _fill(self, stage: str, instructions: str, text: str, shape: type[Shape]) -> Shape:
        schema = shape.model_json_schema()
        # Some servers accept a schema and ignore it, so the second try spells it out.
        for prompt in (instructions, _with_schema(instructions, schema)):
            said = self._complete(stage, prompt, text, schema)
            try:
                return shape.model_validate_json(said[said.find("{") : said.rfind("}") + 1])
            except ValidationError:
                continue
        fix = "Try again, or choose a model with structured output."
        raise BadReply(self._service.failure(stage, "twice gave a reply in the wrong shape", fix))

    def _complete(self, stage: str, instructions: str, text: str, schema: dict[str, Any] | None) -> str:
        """A refusal is the text's fault only if the same request works with a harmless text."""
        forms: list[tuple[str, dict[str, Any] | None]] = [(instructions, None)]
        if schema:
            named = {"type": "json_schema", "json_schema": {"name": schema["title"], "schema": schema}}
            forms = [(instructions, named)] if self._takes_schemas else []
            forms.append((_with_schema(instructions, schema), {"type": "json_object"}))
        for prompt, format in forms:
            try:
                reply = self._post(stage, prompt, text, format)
            except BadReply:
                if self._accepts(stage, prompt, format):
                    raise
            else:
                if format == {"type": "json_object"}:
                    self._takes_schemas = False
                return self._said(stage, reply)
        fix = "Check that GRAPHMEM_LLM_MODEL is a chat model that can reply in JSON."
        raise ModelError(self._service.failure(stage, "refuses the request, whatever the text", fix))

    def _accepts(self, stage: str, instructions: str, format: dict[str, Any] | None) -> bool:
        try:
            self._post(stage, instructions, _HARMLESS, format)
        except BadReply:
            return False
        return True

    def _post(self, stage: str, instructions: str, text: str, format: dict[str, Any] | None) -> Any:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        body = {"messages": messages, **({"response_format": format} if format else {})}
        reply = self._service.post(stage, "/chat/completions", body)
        if isinstance(reply, dict):
            record(Usage(tokens(reply, "prompt_tokens"), tokens(reply, "completion_tokens")))
        return reply

    def _said(self, stage: str, reply: Any) -> str:
        match reply:
            case {"choices": [{"finish_reason": "length" | "content_filter" as reason}, *_]}:
                what = f"broke off its reply ({reason})"
            case {"choices": [{"message": {"content": str(said)}}, *_]} if _THINKING.sub("", said).strip():
                return _THINKING.sub("", said).strip()
            case {"choices": [{"message": dict()}, *_]}:
                what = "declined to reply"
            case _:
                raise self._service.unreadable(stage)
        raise BadReply(self._service.failure(stage, what, "Try again, or reword or shorten the text."))


def _with_schema(instructions: str, schema: dict[str, Any]) -> str:
    request = f"\n\nReply with one JSON object and nothing else. Its JSON Schema: {json.dumps(schema)}"
    return instructions.removesuffix(request) + request
