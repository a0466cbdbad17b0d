"""The application: the routes, the page and the schema, behind the middleware."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from importlib import resources
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.routing import Route

from graphmem import GraphMemory, __version__
from graphmem.graph_view.page import allowed_scripts
from graphmem.server import graph_routes
from graphmem.server.caller import USER_HEADER
from graphmem.server.mcp_route import McpRoute
from graphmem.server.middleware import RequestChecks, reply
from graphmem.server.probes import Probes
from graphmem.server.routes import router

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/cards.js": ("cards.js", "text/javascript"),
}
_USER = {
    "name": USER_HEADER,
    "in": "header",
    "schema": {"type": "string"},
    "description": "With a back end's token, the user to act for, percent-encoded.",
}


def make_app(memory: GraphMemory, *, rate: int = 1200) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="graphmem",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"exclude": lambda _: True},  # Its spans would hold each request's path and query.
    )
    app.state.memory = memory
    app.include_router(router)
    app.include_router(graph_routes.router)
    app.router.routes.append(Route("/mcp", McpRoute(memory), methods=["POST"]))
    app.add_api_route("/healthz", _healthz, name="healthz", openapi_extra={"security": []})
    probes = Probes(memory)
    for path, probe in {"/readyz": probes.readyz, "/metrics": probes.metrics}.items():
        app.add_api_route(path, probe, include_in_schema=False)
    for path, (name, kind) in _PAGE.items():
        app.add_api_route(path, _serving(name, kind), include_in_schema=False)
    app.add_exception_handler(RequestValidationError, _invalid)
    public = frozenset({*_PAGE, "/healthz", "/readyz", "/metrics", "/openapi.json"})
    app.add_middleware(RequestChecks, memory=memory, public=public, rate=rate, count=probes.count)
    _complete(app.openapi())
    return app


async def _healthz() -> dict[str, str]:
    """Whether the server is up. It needs no token, and says nothing of the store."""
    return {"status": "ok"}


def _serving(name: str, kind: str) -> Callable[[], Awaitable[Response]]:
    content = resources.files("graphmem.server").joinpath("page", name).read_bytes()
    # The graph view is a frame that inherits this policy, so its scripts and styles are allowed too.
    policy = (
        f"default-src 'none'; script-src 'self' {allowed_scripts()}; style-src 'self' 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )

    async def serving() -> Response:
        return Response(content, media_type=kind, headers={"Content-Security-Policy": policy})

    return serving


async def _invalid(request: Request, error: Exception) -> Response:
    """FastAPI's own answer would repeat the input."""
    assert isinstance(error, RequestValidationError)
    faults = [
        f"{'.'.join(str(part)[:40] for part in each['loc'])}: {each['msg']}." for each in error.errors()[:5]
    ]
    is_json = request.method == "GET" or "json" in request.headers.get("content-type", "")
    return reply(
        {"detail": " ".join(faults) if is_json else "Send JSON, with Content-Type: application/json."}, 422
    )


def _complete(schema: dict[str, Any]) -> None:
    """Adds what FastAPI cannot see: how `to_json` writes values, and the middleware's headers."""
    models = schema["components"]["schemas"]
    models["Scope"] = {"type": "string"}
    models["Saved"]["properties"]["outcome"]["enum"] = ["added", "updated", "unchanged"]
    for name in ("Memory", "Saved", "Hit", "Statement", "Edge", "Node"):
        models[name]["required"] = list(models[name]["properties"])
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            operation["operationId"] = operation["summary"].lower().replace(" ", "_")
            operation.setdefault("parameters", []).extend([_USER] * path.startswith("/v1"))
