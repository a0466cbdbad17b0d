"""Sessions in Redis: one expiring hash each. Every command names one key; none scans or flushes."""

from __future__ import annotations

import json
import math
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from graphmem.errors import ConfigurationError, StorageError
from graphmem.ledger.sessions.entries import Change, Entries, Entry, latest, stamp_after, stamped

if TYPE_CHECKING:
    from graphmem.settings import Settings

_LAST_STAMP = "last"
_CONNECT_SECONDS = 2
_REPLY_SECONDS = 5


def probe(settings: Settings) -> None:
    """Raise if Redis is configured and cannot keep a session."""
    if settings.redis_url:
        key = f"graphmem:probe:{secrets.token_hex(8)}"
        with closing(RedisServer(settings.redis_url)) as server:
            server.write(key, Change(), ttl=10, older={})
            server.read(key)
            server.delete([key])


class RedisServer:
    """Its failures surface as `StorageError`, without the password or any stored value."""

    def __init__(self, url: str) -> None:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        options: dict[str, Any] = {
            "decode_responses": True,
            "socket_connect_timeout": _CONNECT_SECONDS,
            "socket_timeout": _REPLY_SECONDS,
            # Once, for a pooled connection that a restart has closed. Every write is safe to repeat.
            "retry": Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
        }
        if url.startswith("rediss://"):
            options["ssl_check_hostname"] = True
        try:
            parts = urlsplit(url)
            if "@" in parts.path + parts.query + parts.fragment:  # The password would pass for the host.
                raise ValueError
            self._place = f"{parts.hostname}:{parts.port or 6379}" if parts.hostname else parts.path
            self._client: Any = redis.Redis.from_url(url, **options)
            self._client.connection_pool.connection_class(**self._client.connection_pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):
            raise ConfigurationError(
                "GRAPHMEM_REDIS_URL must look like redis://:password@host:6379/0, or rediss://... for TLS, "
                "with the password percent-encoded. Leave it unset to keep sessions in the ledger."
            ) from None

    def read(self, key: str) -> Entries:
        with self._failures():
            fields = self._client.hgetall(key)
        return {name: Entry(*json.loads(text)) for name, text in fields.items() if name != _LAST_STAMP}

    def write(self, key: str, change: Change, *, ttl: float, older: Entries) -> None:
        """Apply a change, whole or not at all, after taking in `older` entries that the hash lacks."""
        with self._failures(), self._client.pipeline(transaction=True) as commands:
            at = stamp_after(max(int(self._client.hget(key, _LAST_STAMP) or 0), latest(older)))
            for name, entry in (stamped(change.add, at) | older).items():
                commands.hsetnx(key, name, json.dumps(entry, ensure_ascii=False))
            for name, entry in stamped(change.replace, at).items():
                commands.hset(key, name, json.dumps(entry, ensure_ascii=False))
            for name in change.drop:
                commands.hdel(key, name)
            commands.hset(key, _LAST_STAMP, at).pexpire(key, math.ceil(ttl * 1000)).execute()

    def delete(self, keys: Iterable[str]) -> None:
        with self._failures(), self._client.pipeline(transaction=False) as commands:
            for key in keys:
                commands.delete(key)
            commands.execute()

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        import redis

        try:
            yield
        except (redis.RedisError, OSError) as error:
            # A refused command is quoted back with its arguments, before or after the reason.
            cause = str(error).rpartition("caused error: ")[2].partition(", with args")[0].rstrip(". ")
            if password := self._client.connection_pool.connection_kwargs.get("password"):
                cause = cause.replace(password, "***")
            raise StorageError(
                f"Redis at {self._place} failed: {cause}. "
                "Check GRAPHMEM_REDIS_URL and that the server is up, then try again."
            ) from None
