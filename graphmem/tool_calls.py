"""Tools as a model sees them: their JSON schemas, and the checking of its calls."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

from pydantic import BaseModel, Field, ValidationError, create_model

from graphmem.errors import InvalidInputError


def schema(tool: Callable[..., object]) -> dict[str, Any]:
    """As OpenAI's Chat Completions take it."""
    parameters = _parameters(tool).model_json_schema()
    for each in (parameters, *parameters["properties"].values()):
        del each["title"]
        each.pop("default", None)
        # An optional argument is left out. Several providers refuse a union with null.
        each.update(each.pop("anyOf", [{}])[0])
    summary = (tool.__doc__ or "").partition("\n")[0]
    function = {"name": tool.__name__, "description": summary, "parameters": parameters}
    return {"type": "function", "function": function}


def checked(tool: Callable[..., object], arguments: str | Mapping[str, Any] | None) -> dict[str, Any]:
    """A model's arguments, from JSON or a dict. A null counts as left out."""
    model, given = _parameters(tool), arguments
    try:
        given = json.loads(given.strip() or "null") if isinstance(given, str) else given
    except (ValueError, RecursionError):
        given = ""
    if not isinstance(given, Mapping | None):
        raise InvalidInputError(f"The arguments of {tool.__name__} must be one JSON object.")
    given = {name: value for name, value in (given or {}).items() if value is not None}
    if unknown := given.keys() - model.model_fields.keys():
        known = ", ".join(model.model_fields)
        raise InvalidInputError(f"{tool.__name__} has no argument {min(unknown)[:40]!r}. It takes: {known}.")
    try:
        return dict(model(**given))
    except ValidationError as error:
        raise InvalidInputError(" ".join(f"{e['loc'][0]}: {e['msg']}." for e in error.errors())) from None


def _parameters(tool: Callable[..., object]) -> type[BaseModel]:
    described, types = dict(re.findall(r"^ +(\w+): (.+)", tool.__doc__ or "", re.M)), get_type_hints(tool)
    fields: dict[str, Any] = {
        name: (types[name], Field(... if p.default is p.empty else p.default, description=described[name]))
        for name, p in inspect.signature(tool).parameters.items()
    }
    return create_model(tool.__name__, **fields)
