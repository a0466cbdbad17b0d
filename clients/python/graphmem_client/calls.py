"""A call as data, so that one description of it serves the async client and the blocking one."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from types import MethodType
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar, overload
from urllib.parse import quote

import httpx
from pydantic_core import to_jsonable_python

from graphmem_client.errors import ConfigurationError, InvalidInputError, StorageError, error_of
from graphmem_client.values import Scope

if TYPE_CHECKING:
    import graphmem_client
    import graphmem_client.sync

P = ParamSpec("P")
T = TypeVar("T")
ScopeLike: TypeAlias = Scope | str
Scopes: TypeAlias = ScopeLike | Iterable[ScopeLike] | None


@dataclass(frozen=True)
class Call(Generic[T]):
    verb: str
    path: str
    result: Callable[[Any], T]
    """Gets the reply's JSON, or else its text."""
    scope: Scopes = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    names_scope: ClassVar[bool] = True

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        names, headers = _named(self.scope)
        given = {**self.arguments, "scope": names if self.names_scope else None}
        given = {name: value for name, value in given.items() if value is not None}
        try:
            body = json.dumps(given, default=_plain, allow_nan=False)
            if self.verb in ("GET", "DELETE"):
                return http.build_request(self.verb, self.path, params=json.loads(body), headers=headers)
        except (TypeError, ValueError, RecursionError, httpx.InvalidURL) as error:
            raise InvalidInputError(f"An argument cannot be sent: {error}") from None
        headers["Content-Type"] = "application/json"
        return http.build_request(self.verb, self.path, content=body, headers=headers)

    def read(self, reply: httpx.Response) -> T:
        if not reply.is_success:
            raise error_of(reply)
        is_json = reply.content and "application/json" in reply.headers.get("content-type", "")
        try:
            return self.result(reply.json() if is_json else reply.text)
        except (ValueError, KeyError, TypeError) as error:
            raise error_of(reply) from error


class UserCall(Call[T]):
    """For a route that takes no `scope`. Here that only names the user."""

    names_scope = False


class method(Generic[P, T]):
    """Makes the description of a call a method, which is awaited or blocks as its client does."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        @functools.wraps(describe)
        async def awaited(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
            call = describe(client, *args, **kwargs)
            try:
                return call.read(await client._http.send(call.request(client._http)))
            except httpx.RequestError as error:
                raise _unreachable(error) from error

        @functools.wraps(describe)
        def blocking(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
            call = describe(client, *args, **kwargs)
            try:
                return call.read(client._http.send(call.request(client._http)))
            except httpx.RequestError as error:
                raise _unreachable(error) from error

        self._awaited, self._blocking = awaited, blocking

    @overload
    def __get__(
        self, client: graphmem_client.GraphMemory, owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: graphmem_client.sync.GraphMemory, owner: type) -> Callable[P, T]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        function: Any = self._blocking if owner._blocks else self._awaited
        return function if client is None else MethodType(function, client)


def connection(url: str | None, token: str | None, timeout: float | None) -> dict[str, Any]:
    """The arguments of an httpx client."""
    url = (url or os.environ.get("GRAPHMEM_URL") or "http://127.0.0.1:8765").strip()
    token = (os.environ.get("GRAPHMEM_TOKEN", "") if token is None else token).strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ConfigurationError("Pass token=..., or set GRAPHMEM_TOKEN. `graphmem token create` makes one.")
    try:
        address = httpx.URL(url.rstrip("/") + "/v1/")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise ConfigurationError("The server's address must be like http://127.0.0.1:8765.")
    limits = httpx.Timeout(timeout, connect=timeout and min(timeout, 10))
    return {"base_url": address, "headers": {"Authorization": f"Bearer {token}"}, "timeout": limits}


def _named(scope: Scopes) -> tuple[str | list[str] | None, dict[str, str]]:
    """The names for the request's `scope`, and the headers that name its user."""
    if scope is None:
        return None, {}
    is_one = isinstance(scope, str) or not isinstance(scope, Iterable)
    given = [scope] if isinstance(scope, str) or not isinstance(scope, Iterable) else list(scope)
    scopes = [each if isinstance(each, Scope) else Scope(each) for each in given]
    users = {each for each in scopes if each.private}
    if not scopes or len(users) > 1 or not all(isinstance(each.name, str) for each in scopes):
        raise InvalidInputError(
            "`scope` takes shared scopes' names and at most one Scope.user(id), all as text."
        )
    parts = [pair for u in users for pair in (("User", u.name), ("Tenant", u.tenant), ("App", u.app))]
    headers = {
        f"X-Graphmem-{name}": quote(value, safe="", errors="surrogatepass")
        for name, value in parts
        if value is not None
    }
    names = ["@me" if each.private else each.name for each in scopes]
    return names[0] if is_one else names, headers


def _plain(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.isoformat() if isinstance(value, date) else to_jsonable_python(value, bytes_mode="base64")


def _unreachable(error: httpx.RequestError) -> StorageError:
    where = error.request.url.netloc.decode()
    return StorageError(
        f"No answer from {where} ({type(error).__name__}). Is `graphmem serve` running there?"
    )
