"""What every request passes first: the token, the limits, the error's form and the log."""

from __future__ import annotations

import asyncio
import json
import logging
import math
import time
from collections.abc import Mapping
from typing import Any

from limits import RateLimitItemPerMinute
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmem import GraphMemory, errors
from graphmem.server.caller import Caller, Refusal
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
log = logging.getLogger("graphmem.server")


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(to_json(value)), status, headers, "application/json")


class RequestChecks:
    """Only the paths in `public` pass without a token, and none of those has any memory."""

    def __init__(self, app: ASGIApp, memory: GraphMemory, public: frozenset[str], rate: int) -> None:
        self._app, self._memory, self._public = app, memory, public
        self._rate, self._limiter = RateLimitItemPerMinute(rate), FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send) if scope["type"] == "lifespan" else None
        status, started = 0, time.perf_counter()

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_ALWAYS)
            await send(message)

        try:
            if scope["path"] not in self._public:
                headers = Headers(scope=scope)
                scope["caller"] = await self._admit(headers)
                receive = await _with_body(headers, receive)
            await self._app(scope, receive, sending)
        except Exception as error:
            answer = _answer(error)
            if not status:
                await answer(scope, receive, sending)
        # The route's pattern, since a path or a query may hold anything.
        route = getattr(scope.get("route"), "path", "-")
        log.info(
            "%s %s %d %.0f ms", scope["method"][:7], route, status, 1000 * (time.perf_counter() - started)
        )

    async def _admit(self, headers: Headers) -> Caller:
        if any(
            len(headers.getlist(name)) > 1
            for name in headers
            if name.startswith(("x-graphmem", "authorization"))
        ):
            raise Refusal(400, "A header that says who is calling was sent twice. Send each once.")
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        token = await self._memory.check_token(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            fix = "Send a valid token, as `Authorization: Bearer TOKEN`. `graphmem token create` makes one."
            raise Refusal(401, fix, {"WWW-Authenticate": "Bearer"})
        caller = Caller.of(token.rights, headers)
        who = (token.id, caller.user.node_set if caller.user else "")
        if not await self._limiter.hit(self._rate, *who):
            window = await self._limiter.get_window_stats(self._rate, *who)
            wait = max(1, math.ceil(window.reset_time - time.time()))
            message = f"Over {self._rate.amount:,} requests a minute. Try again in {wait} s."
            raise Refusal(429, message, {"Retry-After": str(wait)})
        return caller


async def _with_body(headers: Headers, receive: Receive) -> Receive:
    """Reads the body within its limits, and gives it out again."""
    too_large = Refusal(
        413, f"The body is over {MAX_BODY:,} bytes. Send it in pieces.", {"Connection": "close"}
    )
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body, message = bytearray(), {"more_body": True}
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while message.get("more_body"):
                message = dict(await receive())
                body += message.get("body", b"")  # type: ignore[arg-type]
                if len(body) > MAX_BODY:
                    raise too_large
    except TimeoutError:
        raise Refusal(
            408, f"The body took over {BODY_SECONDS} s to arrive.", {"Connection": "close"}
        ) from None
    unread: list[Message] = [{**message, "body": bytes(body)}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def _answer(error: Exception) -> Response:
    if isinstance(error, Refusal):
        return reply({"detail": str(error)}, error.status, error.headers)
    for kinds, status in _STATUSES:
        if isinstance(error, kinds):
            return reply({"detail": str(error)}, status)
    # graphmem's own messages hold no memory, but they may name the server's paths. Others may hold anything.
    is_known = isinstance(error, errors.GraphMemoryError)
    log.error("%s: %s", type(error).__name__, error if is_known else "unexpected")
    detail = f"The server failed with {type(error).__name__}; its log says more. What was saved is kept."
    return reply({"detail": detail}, 503 if is_known else 500)
