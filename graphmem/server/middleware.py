"""What every request passes first: the token, the limits, the error's form, the log and the span."""

from __future__ import annotations

import asyncio
import json
import logging
import math
import time
from collections.abc import Callable, Mapping
from http import HTTPMethod
from typing import Any

from limits import RateLimitItemPerMinute
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmem import GraphMemory, acting_as, errors
from graphmem.scheduling import monitoring
from graphmem.server.caller import Caller, OtherScope, Refusal
from graphmem.values import to_json

MAX_BODY = 2_000_000
BODY_SECONDS = 30
_STATUSES = (
    ((errors.UnknownMemoryError, errors.UnknownEntityError), 404),
    ((errors.KeyExistsError, errors.NotReadyError, errors.AmbiguousScopeError), 409),
    ((errors.StaleVersionError, errors.UnknownScopeError), 409),
    (errors.InvalidInputError, 422),
)
_ALWAYS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_CLOSE = {"Connection": "close"}
log = logging.getLogger("graphmem.server")


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(to_json(value)), status, headers, "application/json")


class RequestChecks:
    """Only the paths in `public` pass without a token, and none of those has any memory."""

    def __init__(
        self,
        app: ASGIApp,
        memory: GraphMemory,
        public: frozenset[str],
        rate: int,
        count: Callable[[str, str, int, float], None],
    ) -> None:
        self._app, self._memory, self._public, self._count = app, memory, public, count
        self._rate, self._limiter = RateLimitItemPerMinute(rate), FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send) if scope["type"] == "lifespan" else None
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"
        started = time.perf_counter()
        with monitoring.span(method, Headers(scope=scope)) as span:
            status = await self._serve(scope, receive, send)
            # The route's pattern, since a path or a query may hold anything.
            route, seconds = getattr(scope.get("route"), "path", "-"), time.perf_counter() - started
            if span:
                span.update_name(f"{method} {route}")
                span.set_attributes(
                    {"http.request.method": method, "http.route": route, "http.response.status_code": status}
                )
        self._count(method, route, status, seconds)
        log.info("%s %s %d %.0f ms", method, route, status, 1000 * seconds)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> int:
        status, caller = 0, None

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_ALWAYS)
            await send(message)

        try:
            if scope["path"] not in self._public:
                headers = Headers(scope=scope)
                scope["caller"] = caller = await self._admit(headers)
                receive = await _with_body(headers, receive)
            with acting_as(caller.author if caller else None):
                await self._app(scope, receive, sending)
        except Exception as error:
            answer = _answer(await self._for_caller(caller, error) if caller else error)
            if not status:
                await answer(scope, receive, sending)
        return status

    async def _for_caller(self, caller: Caller, error: Exception) -> Exception:
        """The error to report. Only callers who may use a renamed scope learn its new name."""
        if isinstance(error, OtherScope):
            try:
                await self._memory.privacy(error.scope)  # Raises if the scope has been renamed.
            except errors.GraphMemoryError as cause:
                is_theirs = isinstance(cause, errors.RenamedScopeError) and caller.may_know(cause.new)
                return cause if is_theirs else error
        if isinstance(error, errors.RenamedScopeError) and not caller.may_know(error.new):
            return Refusal(409, "That name is no longer in use. The store's operator can give the new one.")
        return error

    async def _admit(self, headers: Headers) -> Caller:
        identifying = [name for name in headers if name.startswith(("x-graphmem", "authorization"))]
        if len(set(identifying)) < len(identifying):
            raise Refusal(400, "A header that says who is calling was sent twice. Send each once.")
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        token = await self._memory.check_token(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            fix = "Send a valid token, as `Authorization: Bearer TOKEN`. `graphmem token create` makes one."
            raise Refusal(401, fix, {"WWW-Authenticate": "Bearer"})
        caller = Caller.of(token, headers)
        who = (token.id, caller.user.node_set if caller.user else "")
        if not await self._limiter.hit(self._rate, *who):
            window = await self._limiter.get_window_stats(self._rate, *who)
            wait = max(1, math.ceil(window.reset_time - time.time()))
            message = f"Over {self._rate.amount:,} requests a minute. Try again in {wait} s."
            raise Refusal(429, message, {"Retry-After": str(wait)})
        return caller


async def _with_body(headers: Headers, receive: Receive) -> Receive:
    """Reads the body within its limits, and gives it out again. Starlette's own limit has no deadline."""
    too_large = Refusal(413, f"The body is over {MAX_BODY:,} bytes. Send it in pieces.", _CLOSE)
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    message: Message = {"more_body": True}
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while message.get("more_body"):
                message = await receive()
                body += message.get("body", b"")
                if len(body) > MAX_BODY:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, f"The body took over {BODY_SECONDS} s to arrive.", _CLOSE) from None
    unread = [{**message, "body": bytes(body)}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def _answer(error: Exception) -> Response:
    if isinstance(error, Refusal):
        return reply({"detail": str(error)}, error.status, error.headers)
    name = type(error).__name__
    for kinds, status in _STATUSES:
        if isinstance(error, kinds):
            return reply({"detail": str(error), "error": name}, status)
    # graphmem's own messages hold no memory, but they may name the server's paths. Others may hold anything.
    is_known = isinstance(error, errors.GraphMemoryError)
    log.error("%s: %s", name, error if is_known else "unexpected")
    failed = {"detail": f"The server failed with {name}; its log says more. What was saved is kept."}
    return reply(failed | {"error": name}, 503) if is_known else reply(failed, 500)
