"""Sessions in Redis: one expiring hash each. Every command names one key; none scans or flushes."""

from __future__ import annotations

import base64
import json
import math
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from graphmem.azure_sign_in import SignIn, is_loopback
from graphmem.errors import ConfigurationError, ModelError, StorageError
from graphmem.ledger.sessions.entries import Change, Entries, Entry
from graphmem.settings import Settings

_LAST_STAMP = "last"
_OPTIONS = {"decode_responses": True, "socket_connect_timeout": 2, "socket_timeout": 5}
_AZURE_HOST = re.compile(
    r".+\.(redis\.azure\.net|redisenterprise\.cache\.azure\.net"
    r"|redis\.cache\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn))"
)
_SIGN_IN = ("auth", "azure")


def probe(settings: Settings) -> None:
    """Raise if Redis is configured and cannot keep a session."""
    if settings.redis_url:
        key = f"graphmem:probe:{secrets.token_hex(8)}"
        with closing(RedisServer(settings)) as server:
            server.write(key, Change(), ttl=10, older={})
            server.read(key)
            server.delete([key])


class RedisServer:
    """One server or a cluster. Its failures surface as `StorageError`, with no secret or stored value."""

    def __init__(self, settings: Settings) -> None:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._options: dict[str, Any] = dict(_OPTIONS)
        self._switching = threading.Lock()
        self._cluster: Any = None
        try:
            self._address = address = urlsplit(settings.redis_url)
            if "@" in address.path + address.query + address.fragment:
                raise ValueError  # The password would pass for the host.
            self._place = f"{address.hostname}:{address.port or 6379}" if address.hostname else address.path
            query = parse_qsl(address.query)
            self._password = unquote(address.password or "") or dict(query).get("password")
            passed_on = urlencode([pair for pair in query if pair != _SIGN_IN])
            self._url = f"{settings.redis_url.partition('?')[0]}?{passed_on}"
            if _SIGN_IN in query or (_is_azure(address) and not self._password):
                self._options["credential_provider"] = _EntraID(settings, address)
            # Once, for a pooled connection that a restart has closed. Every write is safe to repeat.
            retry = Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))
            self._single: Any = redis.Redis.from_url(self._url, retry=retry, **self._options)
            pool = self._single.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # Refuses an unknown option, without connecting.
        except (ValueError, TypeError, redis.RedisError):
            raise ConfigurationError(
                "GRAPHMEM_REDIS_URL must look like redis://:password@host:6379/0, or rediss://... for TLS, "
                "with the password percent-encoded. Leave it unset to keep sessions in the ledger."
            ) from None

    def read(self, key: str) -> Entries:
        fields = self._run(lambda client: client.hgetall(key))
        return {name: Entry(*json.loads(text)) for name, text in fields.items() if name != _LAST_STAMP}

    def write(self, key: str, change: Change, *, ttl: float, older: Entries) -> None:
        """Apply a change, whole or not at all, after taking in `older` entries that the hash lacks."""
        last = int(self._run(lambda client: client.hget(key, _LAST_STAMP)) or 0)
        at, added, replaced = change.stamped(older, last)
        self._send(
            *_setting("HSETNX", key, added),
            *_setting("HSET", key, replaced),
            *(("HDEL", key, name) for name in change.drop),
            ("HSET", key, _LAST_STAMP, at),
            ("PEXPIRE", key, math.ceil(ttl * 1000)),
        )

    def rewrite(self, key: str, entries: Entries) -> None:
        """Put these in place of the entries of their names. The key expires when it would have."""
        if entries and (left := self._run(lambda client: client.pttl(key))) > 0:
            self._send(*_setting("HSET", key, entries), ("PEXPIRE", key, left))

    def delete(self, keys: Iterable[str]) -> None:
        self._send(*(("DEL", key) for key in keys), transaction=False)

    def close(self) -> None:
        for client in filter(None, (self._single, self._cluster)):
            client.close()

    def _send(self, *commands: tuple[str | int, ...], transaction: bool = True) -> None:
        def send(client: Any) -> None:
            with client.pipeline(transaction=transaction) as pipeline:
                for command in commands:
                    pipeline.execute_command(*command)
                pipeline.execute()

        self._run(send)

    def _run(self, commands: Callable[[Any], Any]) -> Any:
        """The server counts as a single one, until it says that a key is on another node."""
        from redis.exceptions import AskError, RedisClusterException, RedisError

        try:
            try:
                return commands(self._cluster or self._single)
            except AskError:  # MOVED is a kind of it.
                return commands(self._as_cluster())
        except ModelError as error:
            raise StorageError(f"Cannot sign in to Redis at {self._place}. {error}") from None
        except (RedisError, RedisClusterException, OSError) as error:
            # A refused command is quoted back with its arguments, before or after the reason.
            cause = str(error).rpartition("caused error: ")[2].partition(", with args")[0].rstrip(". ")
            raise StorageError(
                f"Redis at {self._place} failed: {cause.replace(self._password or '***', '***')}. "
                "Check GRAPHMEM_REDIS_URL and that the server is up, then try again."
            ) from None

    def _as_cluster(self) -> Any:
        from redis.cluster import RedisCluster

        # Azure names its nodes by IP address, which its certificate does not cover. They differ by port.
        remap = (lambda node: (self._address.hostname, node[1])) if _is_azure(self._address) else None
        with self._switching:
            if not self._cluster:
                self._cluster = RedisCluster.from_url(self._url, address_remap=remap, **self._options)
        return self._cluster


def _setting(command: str, key: str, entries: Entries) -> Iterator[tuple[str, ...]]:
    return ((command, key, name, json.dumps(entry, ensure_ascii=False)) for name, entry in entries.items())


class _EntraID:
    """Redis' credential provider. Azure ends a connection as its token expires; the next has a new one."""

    def __init__(self, settings: Settings, address: SplitResult) -> None:
        if not (_is_azure(address) or is_loopback(address.geturl())) or "@" in address.netloc:
            raise ConfigurationError(
                "An Azure sign-in is sent only to Azure's Redis over TLS, or to loopback, and takes no user "
                "or password. Set GRAPHMEM_REDIS_URL to rediss://NAME.REGION.redis.azure.net:10000."
            )
        self._sign_in = SignIn(settings, "https://redis.azure.com/.default")

    def get_credentials(self) -> tuple[str, str]:
        """The user's name is the identity's object id, which the token holds."""
        token = self._sign_in.get_token().token
        try:
            return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["oid"], token
        except (LookupError, ValueError):
            raise ModelError("The token has no object id. Check GRAPHMEM_AZURE_CREDENTIAL.") from None


def _is_azure(address: SplitResult) -> bool:
    return address.scheme == "rediss" and bool(_AZURE_HOST.fullmatch(address.hostname or ""))
