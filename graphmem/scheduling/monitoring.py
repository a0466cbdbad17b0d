"""What an operator watches: whether the store works, its backlog, and spans. None of it names anything."""

from __future__ import annotations

import functools
import inspect
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import func, select

from graphmem.ledger import meta, queries
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.values import Health

C = TypeVar("C", bound=type)
_UNTRACED = ("close", "work", "health", "check_token")


def health(store: Store, write: bool) -> Health:
    if write:
        # Under a key that no scope has, so that on a server it waits for no scope's write.
        with store.database.write(Scope.of_key("health check")) as connection:
            meta.check_embedder(connection, store.settings.embedder_name)
            meta.put(connection, "checked_at", str(time.time()))
    with store.database.read() as connection:
        waiting = select(func.count(), func.min(versions.c.recorded_at)).where(queries.PENDING)
        pending, oldest = connection.execute(waiting).one()
        failed = connection.execute(select(func.count()).where(queries.FAILED)).scalar_one()
    return Health(pending, failed, max(0.0, time.time() - oldest) if pending else 0.0)


@contextmanager
def span(name: str, headers: Mapping[str, str] | None = None) -> Iterator[Any]:
    """An OpenTelemetry span, or None in a process that has no tracer. With `headers`, it is a request's."""
    if "opentelemetry.trace" not in sys.modules:
        yield None
        return
    from opentelemetry import propagate, trace

    options: dict[str, Any] = {"record_exception": False, "set_status_on_exception": False}
    if headers is not None:
        options |= {"kind": trace.SpanKind.SERVER, "context": propagate.extract(headers)}
    with trace.get_tracer("graphmem").start_as_current_span(name, **options) as started:
        try:
            yield started
        except Exception as error:  # Only its type is recorded: a message may name a scope.
            started.set_attribute("error.type", type(error).__name__)
            started.set_status(trace.StatusCode.ERROR)
            raise


def traced(cls: C) -> C:
    """Gives each call of a class's public coroutines a span."""

    def with_span(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        async def call(*args: Any, **kwargs: Any) -> Any:
            with span(f"graphmem.{method.__name__}"):
                return await method(*args, **kwargs)

        return call

    for name, method in inspect.getmembers(cls, inspect.iscoroutinefunction):
        if not name.startswith("_") and name not in _UNTRACED:
            setattr(cls, name, with_span(method))
    return cls
