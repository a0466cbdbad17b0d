"""Tells a PostgreSQL server that has stopped from one that works on a long statement.

The operating system answers for a stopped or swapped-out server, so TCP's own timeouts never fire.
"""

from __future__ import annotations

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import Engine, event

T = TypeVar("T")
_STALLS_FOR_A_STATEMENT = 60


def watch(engine: Engine, stall_timeout: float) -> None:
    """Have the engine's connections fail when the server is silent and a second connection shows no work."""

    @event.listens_for(engine, "do_connect")
    def connect(dialect: object, record: object, arguments: list[Any], options: dict[str, Any]) -> Any:
        connection = _Watched.connect(*arguments, **options)
        connection.options, connection.stall_timeout = options, stall_timeout
        return connection


class _Watched(psycopg.Connection[Any]):
    options: dict[str, Any]
    stall_timeout: float

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watching(gen), *args, **kwargs)

    def _watching(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes the exchange several times a second, with nothing ready if the server is silent."""
        heard = asked = time.monotonic()
        is_idle = False
        try:
            wanted = next(exchange)
            while True:
                ready = yield wanted
                now = time.monotonic()
                if ready:
                    heard, asked, is_idle = now, now, False
                elif is_idle or now - heard > _STALLS_FOR_A_STATEMENT * self.stall_timeout:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(f"the server did not answer for {now - heard:.0f} s")
                elif now - asked > self.stall_timeout / 3:
                    # One more look follows, since the answer may come while this asks.
                    is_idle, asked = self._is_idle(), time.monotonic()
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _is_idle(self) -> bool:
        try:
            with psycopg.connect(**self.options) as other:
                state = other.execute(
                    "SELECT state FROM pg_stat_activity WHERE pid = %s", [self.info.backend_pid]
                ).fetchone()
        except psycopg.OperationalError as error:
            return isinstance(error, psycopg.errors.ConnectionTimeout)  # A refusal is a sign of life.
        return bool(state and str(state[0]).startswith("idle"))
