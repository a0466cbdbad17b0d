"""Checks on what callers pass in. They run before anything is stored, and never quote a memory."""

from __future__ import annotations

import difflib
import hmac
import json
import math
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from time import time_ns
from typing import Any, TypeAlias

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.scope import Scope
from graphmem.values import KINDS

MAX_TEXT_BYTES = 1_000_000
MAX_QUERY = 8_000
MAX_LABEL = 500
MAX_SOURCE = 4_000
MAX_DEPTH = 100
MAX_TTL = timedelta(days=1000 * 365).total_seconds()

When: TypeAlias = datetime | date | str
Duration: TypeAlias = timedelta | float | str
Row: TypeAlias = Mapping[str, Any] | str

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
STARTED = time_ns()
"""When this process began."""
_PROCESS_KEY = secrets.token_bytes(32)  # Never stored, so nobody can test guesses against a stored tag.


@dataclass(frozen=True)
class Draft:
    """A checked memory on its way to the ledger. None means that the caller did not say."""

    text: str
    key: str | None = None
    kind: str | None = None
    at: float | None = None
    thread: str | None = None
    speaker: str | None = None
    ttl: float | None = None
    pinned: bool | None = None
    metadata: dict[str, Any] | None = None
    source: str | None = None
    origin: str | None = None
    redacted: tuple[str, ...] = ()
    utc_offset: int | None = None
    heard: str | None = None
    fixed_key: str | None = None
    """The other form in which the scope may hold the key, if there is one."""
    tag: str = ""
    """Tells apart texts that are redacted alike, within one process. An earlier process's tags sort first."""


def drafts(rows: Iterable[Row], scope: Scope, policy: Mapping[str, str]) -> list[Draft]:
    """Check and screen a batch. One bad row refuses all of it."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InvalidInputError('add_many takes a list of rows, such as [{"text": "..."}]. For one, use add.')
    checked = []
    for index, row in enumerate(rows):
        try:
            checked.append(draft(row, scope, policy))
        except InvalidInputError as error:
            raise type(error)(f"Row {index + 1} (index {index}): {error} Nothing was stored.") from None
    return checked


def draft(row: Row, scope: Scope, policy: Mapping[str, str]) -> Draft:
    """Check and screen one memory."""
    if isinstance(row, str):
        row = {"text": row}
    if not isinstance(row, Mapping):
        raise InvalidInputError(f"A row must be text or a dict with 'text', not {type(row).__name__}.")
    given = {name: value for name, value in row.items() if value is not None}
    named = given.pop("scope", scope)
    if (named if isinstance(named, Scope) else Scope(named)) != scope:
        raise InvalidInputError("The row names another scope than the call. Save each scope's rows apart.")
    for name in given.keys() - _CHECKS:
        nearest = difflib.get_close_matches(str(name), _CHECKS, n=1)
        fix = f"Did you mean {nearest[0]!r}?" if nearest else "Put your own fields in 'metadata'."
        raise InvalidInputError(f"A memory has no field {name!r}. {fix}")
    fields = {name: _CHECKS[name](value) for name, value in ({"text": None} | given).items()}
    screened, found = dict(fields), set[str]()
    for name in fields.keys() & {"text", "source", "key", "thread", "speaker"}:
        result = (privacy.screen if name in ("text", "source") else privacy.screen_key)(fields[name], policy)
        screened[name] = result.text
        found.update(result.redacted)
    if "metadata" in fields:
        screened["metadata"], categories = privacy.screen_data(fields["metadata"], policy)
        found.update(categories)
    if screened.get("key") != fields.get("key"):
        screened["fixed_key"] = privacy.fixed_key(fields["key"], policy).text
    if screened["text"] != fields["text"]:
        tag = hmac.digest(_PROCESS_KEY, f"{scope.node_set} {fields['text']}".encode(), "sha256")
        screened["tag"] = f"t{STARTED}{tag.hex()[:32]}"
    return Draft(**screened, redacted=privacy.in_order(found), utc_offset=utc_offset(given.get("at")))


def change(text: str | None, fields: Mapping[str, Any], scope: Scope, policy: Mapping[str, str]) -> Draft:
    """Check and screen a change to a memory. Its text is empty if none is given."""
    checked = draft({**fields, "text": "…" if text is None else text}, scope, policy)
    return replace(checked, text="") if text is None else checked


def memory_text(value: object) -> str:
    checked = text(value, "The memory's text")
    if (size := len(checked.encode())) > MAX_TEXT_BYTES:
        raise InvalidInputError(
            f"The memory's text is {size:,} bytes, over the limit of 1 MB. "
            "Save it in pieces, or let `graphmem import` split the file."
        )
    return checked


def query(value: object) -> str:
    return text(value, "The query", MAX_QUERY)


def text(value: object, what: str, limit: int | None = None) -> str:
    if not isinstance(value, str):
        fix = " Decode it first." if isinstance(value, bytes) else ""
        raise InvalidInputError(f"{what} must be a str, not {type(value).__name__}.{fix}")
    if not value.strip().strip("\u200b\u200c\u200d\u2060\ufeff"):
        raise InvalidInputError(f"{what} is empty. Give it some text.")
    if limit and len(value) > limit:
        raise InvalidInputError(f"{what} has {len(value):,} characters. Shorten it to at most {limit:,}.")
    if bad := re.search("[\0\ud800-\udfff]", value):
        cause = "a NUL character" if bad[0] == "\0" else "a lone surrogate"
        raise InvalidInputError(
            f"{what} has {cause} at position {bad.start()}. Remove it, or decode with the right encoding."
        )
    return value


def label(value: object, what: str) -> str:
    """A key, thread or speaker. Whole numbers pass, since other systems' ids often are."""
    return text(str(value) if type(value) is int else value, what, MAX_LABEL)


def count(value: object, what: str, least: int = 1) -> int:
    if type(value) is not int or value < least:
        raise InvalidInputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return value


def choice(value: object, what: str, options: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InvalidInputError(f"{what} must be one of {', '.join(options)}; not {str(value)[:40]!r}.")
    return value


def choices(value: str | Iterable[str] | None, what: str, options: Sequence[str]) -> frozenset[str] | None:
    if value is None:
        return None
    given = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return frozenset(choice(item, what, options) for item in given)


def timestamp(value: object, what: str, *, end_of_day: bool = False) -> float:
    """Seconds since 1970. A time with no zone is UTC; a bare date is that day's start, or its end."""
    try:
        if isinstance(value, str):
            value = (date if is_day(value) else datetime).fromisoformat(value.strip())
        if not isinstance(value, date):
            raise ValueError
        if not isinstance(value, datetime):
            value = datetime.combine(value, time.max if end_of_day else time.min)
        seconds = (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
        moment(seconds)
    except (ValueError, OverflowError):
        raise InvalidInputError(
            f"{what} must be a datetime or ISO text such as '2024-05-31' or '2024-05-31T09:30:00+02:00'; "
            f"not {str(value)[:40]!r}."
        ) from None
    return seconds


def utc_offset(at: When | None) -> int | None:
    """The seconds by which a valid time is ahead of UTC, or None if it names no zone."""
    if is_day(at):
        return None
    given = datetime.fromisoformat(at.strip()) if isinstance(at, str) else at
    ahead = given.utcoffset() if isinstance(given, datetime) else None
    return None if ahead is None else int(ahead.total_seconds())


def is_day(value: object) -> bool:
    """Whether a time is given as a bare date."""
    return len(value.strip()) <= len("2024-05-31") if isinstance(value, str) else type(value) is date


def moment(seconds: float, utc_offset: int = 0) -> datetime:
    """The reverse of `timestamp`, also before 1970."""
    local = _EPOCH + timedelta(seconds=seconds) + timedelta(seconds=utc_offset)
    return local.replace(tzinfo=timezone(timedelta(seconds=utc_offset)))


def duration(value: object, what: str = "ttl") -> float:
    seconds = math.nan
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value
    elif isinstance(value, str) and (spelled := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw]?)", value.strip())):
        seconds = float(spelled[1]) * _UNITS[spelled[2]]
    if not 0 < seconds <= MAX_TTL:
        raise InvalidInputError(
            f"{what} must be a positive timedelta, a number of seconds, or text such as '90m' or '30d', "
            f"of at most 1,000 years; not {str(value)[:40]!r}."
        )
    return seconds


def metadata(value: object, *, any_depth: bool = False) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"metadata must be a dict, not {type(value).__name__}.")
    return json_object(value, "metadata", MAX_TEXT_BYTES, any_depth=any_depth)


def json_object(
    value: Mapping[str, Any], what: str, limit: int, *, any_depth: bool = False
) -> dict[str, Any]:
    """A copy, as it will read back. `any_depth` is for what a store has accepted before."""
    if not any_depth and too_deep(value):
        raise InvalidInputError(
            f"{what} is nested more than {MAX_DEPTH} levels deep, or contains itself. Flatten it."
        )
    try:
        encoded = json.dumps(dict(value), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{what} must be plain JSON data: {error}.") from None
    copy: dict[str, Any] = json.loads(text(encoded, what, limit))
    return copy


def too_deep(data: Any) -> bool:
    """Whether dicts and lists nest beyond the limit. It goes level by level, and so needs no stack."""
    level = [data]
    for _ in range(MAX_DEPTH):
        inside = (item for each in level for item in (each.values() if isinstance(each, Mapping) else each))
        level = list({id(item): item for item in inside if isinstance(item, dict | list | tuple)}.values())
        if not level:
            return False
    return True


def as_json(value: Any) -> Any:
    """The object or list that a text spells, or None."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            parsed = json.loads(value)
            json.dumps(parsed, ensure_ascii=False).encode()  # An escape may stand for half a character.
        except (ValueError, RecursionError):
            return None
        return None if too_deep(parsed) else parsed
    return None


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInputError(f"{what} must be True or False, not {type(value).__name__}.")
    return value


def wait(seconds: float | None) -> float:
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InvalidInputError(f"wait must be a number of seconds, 0 or more, not {seconds!r}.")
    return seconds or 0


_CHECKS: dict[str, Any] = {
    "text": memory_text,
    "key": lambda value: label(value, "The key"),
    "thread": lambda value: label(value, "The thread"),
    "speaker": lambda value: label(value, "The speaker"),
    "source": lambda value: text(value, "The source", MAX_SOURCE),
    "kind": lambda value: choice(value, "kind", KINDS),
    "at": lambda value: timestamp(value, "at"),
    "pinned": lambda value: flag(value, "pinned"),
    "ttl": duration,
    "metadata": metadata,
}
