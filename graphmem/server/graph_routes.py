"""The routes that ask the graph. Names travel in a body, as queries do, to stay out of proxies' logs."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from graphmem.answers.graph import formats
from graphmem.answers.graph.values import Edge, Node
from graphmem.server import bodies, routes
from graphmem.server.middleware import reply
from graphmem.server.routes import Store, Who
from graphmem.values import OnPending

router = APIRouter(prefix="/v1", responses=routes.router.responses)
Scopes = Annotated[
    list[str] | None, Query(description="Shared scopes and `@me`. Default: all of the token's.")
]
_TYPES = {"json": "application/json", "graphml": "application/xml"}


class _Question(bodies._Request):
    scope: bodies.Scopes = None
    as_of: bodies.When = None
    on_pending: OnPending = "build"


class EntityQuestion(_Question):
    name: str


class PathQuestion(_Question):
    a: str
    b: str


class EntitySummary(BaseModel):
    name: str
    type: str
    also: list[str]
    relation_count: int
    memory_count: int


class Entities(bodies._Unbuilt):
    entities: list[EntitySummary]
    total: int
    next_offset: int | None


class Steps(bodies._Unbuilt):
    steps: list[Edge]


@router.post("/entity", response_model=Node)
async def entity(body: EntityQuestion, caller: Who, memory: Store) -> Response:
    """One entity, with its relations and memories. An unknown name is 404, and `detail` gives the nearest."""
    return reply(await memory.entity(scope=caller.to_read(body.scope), **body.given("scope")))


@router.get("/entities", response_model=Entities)
async def entities(
    caller: Who,
    memory: Store,
    scope: Scopes = None,
    type: str | None = None,
    as_of: str | None = None,
    on_pending: OnPending = "build",
    limit: Annotated[int, Query(ge=1, le=bodies.MAX_RESULTS)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """The entities, the most mentioned first."""
    found = await memory.entities(scope=caller.to_read(scope), type=type, as_of=as_of, on_pending=on_pending)
    page: dict[str, Any] = {"entities": [node.summary() for node in found[offset : offset + limit]]}
    page |= {"total": len(found), "next_offset": offset + limit if offset + limit < len(found) else None}
    return reply(page | vars(found))


@router.post("/path", response_model=Steps)
async def path(body: PathQuestion, caller: Who, memory: Store) -> Response:
    """The steps from one entity to another. There are none if nothing connects them."""
    steps = await memory.path(scope=caller.to_read(body.scope), **body.given("scope"))
    return reply({"steps": steps, **vars(steps)})


@router.get(
    "/graph.{format}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _TYPES.values()}}},
)
async def graph_file(
    format: Literal["json", "graphml"],
    caller: Who,
    memory: Store,
    scope: Scopes = None,
    as_of: str | None = None,
    on_pending: OnPending = "build",
) -> Response:
    """The whole graph, as networkx's node-link JSON or as GraphML."""
    graph = await memory.graph(scope=caller.to_read(scope), as_of=as_of, on_pending=on_pending)
    return Response(
        await asyncio.to_thread(formats.BY_ENDING[f".{format}"], graph), media_type=_TYPES[format]
    )
