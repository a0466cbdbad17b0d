"""Reaching Redis: one server or a cluster, with a password or an Azure sign-in."""

from __future__ import annotations

import base64
import json
import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from graphmem.azure_sign_in import SignIn, is_loopback
from graphmem.errors import ConfigurationError, ModelError, StorageError
from graphmem.settings import Settings

T = TypeVar("T")

_CONNECT_SECONDS = 2
_REPLY_SECONDS = 5
_AUDIENCE = "https://redis.azure.com/.default"
_AZURE_HOST = re.compile(
    r".+\.(redis\.azure\.net|redisenterprise\.cache\.azure\.net"
    r"|redis\.cache\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn))"
)
_SIGN_IN = ("auth", "azure")


class RedisClients:
    """It takes the server to be single, until that says that a key is on another node."""

    def __init__(self, settings: Settings) -> None:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._options: dict[str, Any] = {
            "decode_responses": True,
            "socket_connect_timeout": _CONNECT_SECONDS,
            "socket_timeout": _REPLY_SECONDS,
        }
        self._switching = threading.Lock()
        self._cluster: Any = None
        try:
            self._address = address = urlsplit(settings.redis_url)
            if (
                "@" in address.path + address.query + address.fragment
            ):  # The password would pass for the host.
                raise ValueError
            self._place = f"{address.hostname}:{address.port or 6379}" if address.hostname else address.path
            query = parse_qsl(address.query)
            self._password = unquote(address.password or "") or dict(query).get("password")
            self._url = (
                f"{settings.redis_url.partition('?')[0]}?{urlencode([p for p in query if p != _SIGN_IN])}"
            )
            if address.scheme == "rediss":
                self._options["ssl_check_hostname"] = True
            if _SIGN_IN in query or (_is_azure(address) and not self._password):
                self._options["credential_provider"] = _EntraID(settings, address)
            # Once, for a pooled connection that a restart has closed. Every write is safe to repeat.
            retry = Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))
            self._single: Any = redis.Redis.from_url(self._url, retry=retry, **self._options)
            self._single.connection_pool.connection_class(**self._single.connection_pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):
            raise ConfigurationError(
                "GRAPHMEM_REDIS_URL must look like redis://:password@host:6379/0, or rediss://... for TLS, "
                "with the password percent-encoded. Leave it unset to keep sessions in the ledger."
            ) from None

    def run(self, commands: Callable[[Any], T]) -> T:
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

    def close(self) -> None:
        for client in filter(None, (self._single, self._cluster)):
            client.close()

    def _as_cluster(self) -> Any:
        from redis.cluster import RedisCluster

        # Azure names its nodes by IP address, which its certificate does not cover. They differ by port.
        remap = (lambda node: (self._address.hostname, node[1])) if _is_azure(self._address) else None
        with self._switching:
            self._cluster = self._cluster or RedisCluster.from_url(
                self._url, address_remap=remap, **self._options
            )
        return self._cluster


class _EntraID:
    """Redis' credential provider. Azure ends a connection as its token expires; the next has a new one."""

    def __init__(self, settings: Settings, address: SplitResult) -> None:
        if not (_is_azure(address) or is_loopback(address.geturl())) or "@" in address.netloc:
            raise ConfigurationError(
                "An Azure sign-in is sent only to Azure's Redis over TLS, or to loopback, and takes no user "
                "or password. Set GRAPHMEM_REDIS_URL to rediss://NAME.REGION.redis.azure.net:10000."
            )
        self._sign_in = SignIn(settings, _AUDIENCE)

    def get_credentials(self) -> tuple[str, str]:
        """The user's name is the identity's object id, which the token holds."""
        token = self._sign_in.get_token().token
        try:
            return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["oid"], token
        except (LookupError, ValueError):
            raise ModelError("The token has no object id. Check GRAPHMEM_AZURE_CREDENTIAL.") from None


def _is_azure(address: SplitResult) -> bool:
    return address.scheme == "rediss" and bool(_AZURE_HOST.fullmatch(address.hostname or ""))
