"""A hosted chat model: plain replies, and replies in a given shape.

litellm knows a model's parameters from a table, which cannot cover a user's own server or deployment name,
and takes seconds to import. instructor leaves the JSON mode to its caller.
"""

from __future__ import annotations

import asyncio
import json
import re
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from graphmem.blocking import detached
from graphmem.models.base import BadReply
from graphmem.models.service import Refused, Service
from graphmem.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)

_HARMLESS = "Hello."
# Where a chat template opens the reasoning itself, the reply has only the closing tag.
_THINKING = re.compile(r"\A(?:\s*<think>.*?|(?:(?!<think>).)*?)</think>", re.DOTALL)
_JSON_MODES = ("json_schema", "json_object")
_LIMITS = ("max_completion_tokens", "max_tokens")


class _Form(NamedTuple):
    """The names for the reply's limit, and the JSON modes, not yet refused. The first of each is sent."""

    limits: tuple[str, ...]
    json_modes: tuple[str, ...]


class _Names(BaseModel):
    names: list[str]


class Chat:
    """`stage` names the work in errors. `BadReply` blames the text; any other `ModelError`, the service."""

    def __init__(self, settings: Settings) -> None:
        self._service = Service(settings, "llm")
        self._max_tokens = settings.llm_max_tokens
        # OpenAI's reasoning models refuse `max_tokens`, and some other servers ignore the newer name.
        limits = _LIMITS if self._service.endpoint.is_openai_or_azure else _LIMITS[::-1]
        self._form = _Form(limits, _JSON_MODES)

    async def reply(self, stage: str, instructions: str, text: str) -> str:
        return await asyncio.wrap_future(detached(lambda: self._complete(stage, instructions, text, None)))

    async def fill(self, stage: str, instructions: str, text: str, shape: type[Shape]) -> Shape:
        return await asyncio.wrap_future(detached(lambda: self._fill(stage, instructions, text, shape)))

    def check(self, stage: str) -> None:
        """One small request, to show that the settings and the service work."""
        self._complete(stage, "Reply with one word.", _HARMLESS, None)

    def check_extraction(self) -> None:
        """The same for a reply in a given shape, which a server that can chat may still not give."""
        self._fill("test extraction", "List the names in the text.", "Ada lives in London.", _Names)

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
        form = self._form
        try:
            reply = self._post(stage, form, instructions, text, schema)
        except Refused:
            if (accepted := self._accepted(stage, form, instructions, schema)) == form:
                raise
            self._form = accepted
            reply = self._post(stage, accepted, instructions, text, schema)
        return self._said(stage, reply)

    def _accepted(self, stage: str, form: _Form, instructions: str, schema: dict[str, Any] | None) -> _Form:
        """Each refusal of a harmless text costs one option: a JSON mode, unless it speaks of tokens."""
        while True:
            try:
                self._post(stage, form, instructions, _HARMLESS, schema)
                return form
            except Refused as refusal:
                if schema and form.json_modes and not (refusal.is_about_tokens and form.limits):
                    form = form._replace(json_modes=form.json_modes[1:])
                elif form.limits:
                    form = form._replace(limits=form.limits[1:])
                else:
                    raise self._service.refuses_everything(stage) from None

    def _post(
        self, stage: str, form: _Form, instructions: str, text: str, schema: dict[str, Any] | None
    ) -> Any:
        body: dict[str, Any] = {form.limits[0]: self._max_tokens} if form.limits else {}
        if schema and "json_schema" in form.json_modes:
            named = {"name": schema["title"], "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif schema:
            instructions = _with_schema(instructions, schema)
            body |= {"response_format": {"type": "json_object"}} if form.json_modes else {}
        body["messages"] = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        return self._service.post(stage, "/chat/completions", body)

    def _said(self, stage: str, reply: Any) -> str:
        fix = "Try again, or reword or shorten the text."
        match reply:
            case {"choices": [{"finish_reason": "length"}, *_]}:
                what = "broke off its reply (length)"
                fix = f"Try again, or raise GRAPHMEM_LLM_MAX_TOKENS from {self._max_tokens}."
            case {"choices": [{"finish_reason": "content_filter"}, *_]}:
                what = "broke off its reply (content_filter)"
            case {"choices": [{"message": dict(message)}, *_]}:
                if said := _THINKING.sub("", _text(message.get("content"))).strip():
                    return said
                what = "declined to reply"
            case _:
                raise self._service.unreadable(stage)
        raise BadReply(self._service.failure(stage, what, fix))


def _text(content: object) -> str:
    """Some servers give a list of parts, with the reasoning among them."""
    match content:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _with_schema(instructions: str, schema: dict[str, Any]) -> str:
    request = f"\n\nReply with one JSON object and nothing else. Its JSON Schema: {json.dumps(schema)}"
    return instructions.removesuffix(request) + request
