"""The REST routes. Each asks its `Caller` for the scopes, and hands them to the facade."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

from graphmem import GraphMemory, InvalidInputError, Memory, Saved, Scope, UnknownMemoryError, acting_as
from graphmem.answers.briefing import brief
from graphmem.server import bodies
from graphmem.server.caller import Caller, Refusal
from graphmem.server.middleware import reply
from graphmem.values import OnPending

_PROBLEMS = {
    400: "The request cannot be read.",
    401: "No token, or one that is unknown, revoked or expired.",
    403: "The token does not allow this.",
    404: "No such memory in the token's scopes.",
    409: "A stale version, a taken key, unbuilt memories, or a user's id that is ambiguous or renamed.",
    413: "The body is too large.",
    422: "A value is wrong. `detail` names the fix.",
    429: "Too many requests. See `Retry-After`.",
    503: "The store or a model failed.",
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": bodies.Problem, "description": text} for status, text in _PROBLEMS.items()
}
_LOOK_AHEAD = 20  # A hit that is not relevant can rank above one that is.
router = APIRouter(prefix="/v1", responses=_RESPONSES)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _memory(request: Request) -> GraphMemory:
    memory: GraphMemory = request.app.state.memory
    return memory


Who = Annotated[Caller, Depends(_caller)]
Store = Annotated[GraphMemory, Depends(_memory)]


@router.get("/me", response_model=bodies.Me)
async def me(caller: Who) -> Response:
    """Whose token this is, and its shared scopes."""
    rights, user = caller.rights, caller.user and caller.user.name
    return reply(
        {"user": user, "reads": caller.shared, "writes": rights.writes, "read_only": rights.read_only}
    )


@router.post("/memories", status_code=201, response_model=Saved, responses={200: {"model": Saved}})
async def add(body: bodies.NewMemory, caller: Who, memory: Store) -> Response:
    """Save a memory. It is 200 if it was there already, or corrects the one under its `key`."""
    return _saved(memory, await memory.add(scope=caller.to_write(body.scope), **body.given("scope")))


@router.post("/remember", response_model=bodies.Remembered)
async def remember(body: bodies.Conversation, caller: Who, memory: Store) -> Response:
    """Save what is new in a conversation."""
    saved = await memory.remember(scope=(scope := caller.to_write(body.scope)), **body.given("scope"))
    memory.background.start([scope])
    return reply({"saved": saved, **vars(saved)})


@router.get("/memories", response_model=bodies.Page)
async def list_memories(query: Annotated[bodies.Listing, Query()], caller: Who, memory: Store) -> Response:
    """Memories, built or not, the latest first."""
    scope = caller.user if query.scope is None and caller.user else caller.to_read(query.scope)
    page = await memory.list(scope=scope, **query.given("scope"))
    return reply({"memories": page, **vars(page)})


@router.get("/memories/{id}", response_model=Memory)
async def get(id: str, caller: Who, memory: Store) -> Response:
    """A memory's current version, or a statement in that form."""
    return reply(await memory.get(id, scope=await _scope_of(id, caller, memory)))


@router.get("/memories/{id}/history", response_model=bodies.History)
async def history(id: str, caller: Who, memory: Store) -> Response:
    """Every version, the oldest first."""
    return reply({"versions": await memory.history(id, scope=await _scope_of(id, caller, memory))})


@router.patch("/memories/{id}", response_model=Saved)
async def update(id: str, body: bodies.Change, caller: Who, memory: Store) -> Response:
    """Correct or pin a memory or a statement. The old text stays in its history."""
    scope = caller.check_write(await _scope_of(id, caller, memory))
    return _saved(memory, await memory.update(id, scope=scope, **body.given()))


@router.delete("/memories/{id}", status_code=204)
async def forget(id: str, caller: Who, memory: Store, if_version: str | None = None) -> Response:
    """Hide a memory or a statement from every search. A stale `if_version` is 409."""
    scope = caller.check_write(await _scope_of(id, caller, memory))
    await memory.forget(id, scope=scope, if_version=if_version)
    return Response(status_code=204)


@router.post("/memories/{id}/restore", response_model=Memory)
async def restore(id: str, caller: Who, memory: Store) -> Response:
    """Undo the forgetting of a memory or a statement, with the replies that were hidden with it."""
    back = await memory.unforget(id, scope=caller.check_write(await _scope_of(id, caller, memory)))
    memory.background.start([back.scope])
    return reply(back)


@router.post("/search", response_model=bodies.Hits)
async def search(body: bodies.Search, caller: Who, memory: Store) -> Response:
    """The best memories first."""
    scope, limit = caller.to_read(body.scope), body.limit
    hits = await memory.search(scope=scope, limit=limit + _LOOK_AHEAD, **body.given("scope", "limit"))
    more = any(hit.relevant for hit in hits[limit:])
    return reply({"hits": hits[:limit], "more": more, **vars(hits)})


@router.post("/context", response_model=bodies.Context)
async def context(body: bodies.ContextRequest, caller: Who, memory: Store) -> Response:
    """Text for a prompt: the user's profile, and the memories relevant to the query."""
    return reply({"context": await memory.context(scope=caller.to_read(body.scope), **body.given("scope"))})


@router.post("/briefing", response_model=bodies.Briefing)
async def briefing(body: bodies.BriefingRequest, caller: Who, memory: Store) -> Response:
    """What the hooks tell a coding agent: a scope's rules and decisions, and what is relevant to a prompt."""
    scope, told = caller.to_read(body.scope)[0], set(body.told)
    context = await brief(memory._runtime, scope, body.query, body.with_rules, told)
    return reply({"context": context, "told": sorted(told)})


@router.get("/profile", response_model=bodies.Profile)
async def profile(caller: Who, memory: Store, on_pending: OnPending = "build") -> Response:
    """The user's lasting statements about themselves."""
    found = await memory.profile(caller.own(), on_pending=on_pending)
    return reply({"statements": found, **vars(found)})


@router.get("/graph", response_class=Response, responses={200: {"content": {"text/html": {}}}})
async def graph(caller: Who, memory: Store) -> Response:
    """The graph view of the user's own memories, or else of the token's scopes."""
    page = await memory.visualize(scope=caller.user or caller.to_read(None))
    return Response(
        page.html, media_type="text/html", headers={"Content-Security-Policy": "sandbox allow-scripts"}
    )


@router.get("/export", response_class=Response, responses={200: {"content": {"application/x-ndjson": {}}}})
async def export(caller: Who, memory: Store) -> Response:
    """All that is kept on the user, with history and sessions, as `graphmem import` reads it."""
    headers = {"Content-Disposition": 'attachment; filename="memories.jsonl"'}
    return Response(
        await memory.export_text(caller.own()), media_type="application/x-ndjson", headers=headers
    )


@router.post("/erase", response_model=bodies.Erased)
async def erase(body: bodies.Erasure, caller: Who, memory: Store) -> Response:
    """Remove all that is kept on the user, for good."""
    user = caller.check_write(caller.own())
    if body.confirm != user.name:
        raise InvalidInputError("Nothing was erased. To erase everything, set `confirm` to the user's id.")
    return reply({"erased": await memory.erase(user)})


@router.post("/rename", response_model=bodies.Renamed)
async def rename(body: bodies.Renaming, caller: Who, memory: Store) -> Response:
    """With a back end's token: give the user another id, or with `merge` join them to another user."""
    if not caller.rights.backend:
        raise Refusal(403, "Only a back end's token may rename a user.")
    with acting_as(f"token:{caller.token_id}"):
        renamed = await memory.rename(caller.check_write(caller.own()), body.new, body.merge)
    return reply({"user": renamed.name})


def _saved(memory: GraphMemory, saved: Saved) -> Response:
    memory.background.start([saved.scope])
    return reply(saved, 201 if saved.outcome == "added" else 200)


async def _scope_of(id: str, caller: Caller, memory: GraphMemory) -> Scope:
    """Another user's memory is as unknown as none at all."""
    try:
        scope = (await memory.history(id))[0].scope
    except (UnknownMemoryError, InvalidInputError):
        scope = None
    if scope is None or scope not in caller.readable:
        if caller.rights.backend and caller.user:
            await memory.privacy(caller.user)  # Raises if the user has been renamed.
        raise UnknownMemoryError("There is no memory with this id. Search and list give ids.")
    return scope
