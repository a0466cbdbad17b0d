"""What requests hold, and the replies that are not simply one of the Python API's values."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from graphmem.values import Hit, Kind, Memory, OnPending, Saved, State, Statement

Scopes = Annotated[
    str | list[str] | None,
    Field(description="Shared scopes by name, and `@me`. Default: all of the token's."),
]
When = Annotated[str | None, Field(description="An ISO 8601 date or time.", examples=["2025-03-18"])]
Query = Annotated[str, Field(min_length=1, max_length=8000)]
Target = Annotated[str | None, Field(description="A shared scope. Default: the user's own.")]
MAX_RESULTS = 500
Limit = Annotated[int, Field(ge=1, le=MAX_RESULTS)]


class _Request(BaseModel):
    """An unknown field is refused, so that no caller believes that its `user`, say, had an effect."""

    model_config = ConfigDict(extra="forbid", strict=True)

    def given(self, *but: str) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None and name not in but}


class _Fields(_Request):
    text: Annotated[str | None, Field(min_length=1)] = None
    kind: Kind | None = None
    at: When = None
    thread: str | None = None
    speaker: str | None = None
    ttl: Annotated[float | str | None, Field(description="Seconds, or such as `30d`.")] = None
    pinned: bool | None = None
    metadata: dict[str, Any] | None = None
    source: Annotated[str | None, Field(description="A label. Nothing is read from it.")] = None


class Change(_Fields):
    """Fields that are left out stay as they are."""

    if_version: Annotated[
        str | None, Field(description="The `version` last seen. If it has changed since, the reply is 409.")
    ] = None


class NewMemory(_Fields):
    text: Annotated[str, Field(min_length=1)]
    scope: Target = None
    key: str | None = None
    overwrite: bool = True


class Conversation(_Request):
    messages: Annotated[
        list[dict[str, Any]], Field(description="Each has `role` and `content`, and perhaps `name` and `at`.")
    ]
    scope: Target = None
    thread: str | None = None
    user: Annotated[str | None, Field(description="Which of several named authors is the user.")] = None


class _Filters(_Request):
    since: When = None
    until: When = None
    key: str | None = None
    key_prefix: str | None = None


class Listing(_Filters):
    model_config = ConfigDict(strict=False)  # It comes in the query string, where all is text.

    scope: Annotated[list[str] | None, Field(description="Default: the user's own, else the token's.")] = None
    limit: Limit = 100
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    kind: Kind | None = None
    state: Literal[State, "all"] = "current"


class Search(_Filters):
    query: Query
    scope: Scopes = None
    limit: Limit = 10
    on_pending: OnPending = "build"
    as_of: When = None
    kind: Kind | list[Kind] | None = None
    metadata: dict[str, Any] | None = None


class ContextRequest(_Request):
    query: Query
    scope: Scopes = None
    max_tokens: Annotated[int, Field(ge=1, le=100_000)] = 1000
    on_pending: OnPending | Literal["include"] = "build"


class BriefingRequest(_Request):
    scope: Annotated[str | None, Field(description="Default: the token's first.")] = None
    query: Annotated[str, Field(max_length=8000)] = ""
    with_rules: bool = True
    told: Annotated[list[str], Field(description="From the last reply, so that nothing is told twice.")] = []


class Erasure(_Request):
    confirm: Annotated[str, Field(description="The user's id, to show that this is on purpose.")]


class Renaming(_Request):
    new: Annotated[str, Field(description="The user's new id, in the same tenant and app.")]
    merge: bool = False


class Renamed(BaseModel):
    user: str


class Problem(BaseModel):
    detail: str
    error: Annotated[str | None, Field(description="The library's error, if it was one.")] = None


class Remembered(BaseModel):
    saved: list[Saved]
    repeated: int
    off_the_record: int


class Page(BaseModel):
    memories: list[Memory]
    total: int
    next_offset: int | None


class History(BaseModel):
    versions: list[Memory]


class _Unbuilt(BaseModel):
    pending: int
    failed: int


class Hits(_Unbuilt):
    hits: list[Hit]
    more: Annotated[bool, Field(description="Whether a higher `limit` gives more relevant hits.")]


class Context(BaseModel):
    context: str


class Briefing(Context):
    told: list[str]


class Profile(_Unbuilt):
    statements: list[Statement]


class Me(BaseModel):
    user: str | None
    reads: list[str]
    writes: list[str]
    read_only: bool


class Erased(BaseModel):
    erased: int
