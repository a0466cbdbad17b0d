"""Sessions in Redis: one expiring hash each. Every command names one key; none scans or flushes."""

from __future__ import annotations

import json
import math
import secrets
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from graphmem.ledger.sessions.entries import Change, Entries, Entry, latest, stamp_after, stamped
from graphmem.ledger.sessions.redis_clients import RedisClients
from graphmem.settings import Settings

_LAST_STAMP = "last"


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
        self._clients = RedisClients(settings)

    def read(self, key: str) -> Entries:
        fields = self._clients.run(lambda client: client.hgetall(key))
        return {name: Entry(*json.loads(text)) for name, text in fields.items() if name != _LAST_STAMP}

    def write(self, key: str, change: Change, *, ttl: float, older: Entries) -> None:
        """Apply a change, whole or not at all, after taking in `older` entries that the hash lacks."""

        def apply(client: Any) -> None:
            at = stamp_after(max(int(client.hget(key, _LAST_STAMP) or 0), latest(older)))
            with client.pipeline(transaction=True) as commands:
                for name, entry in (stamped(change.add, at) | older).items():
                    commands.hsetnx(key, name, json.dumps(entry, ensure_ascii=False))
                for name, entry in stamped(change.replace, at).items():
                    commands.hset(key, name, json.dumps(entry, ensure_ascii=False))
                for name in change.drop:
                    commands.hdel(key, name)
                commands.hset(key, _LAST_STAMP, at)
                commands.pexpire(key, math.ceil(ttl * 1000))
                commands.execute()

        self._clients.run(apply)

    def rewrite(self, key: str, entries: Entries) -> None:
        """Put these in place of the entries of their names. The key expires when it would have."""

        def apply(client: Any) -> None:
            if (left := client.pttl(key)) > 0:
                with client.pipeline(transaction=True) as commands:
                    commands.hset(
                        key, mapping={n: json.dumps(e, ensure_ascii=False) for n, e in entries.items()}
                    )
                    commands.pexpire(key, left)
                    commands.execute()

        self._clients.run(apply)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = list(keys)

        def apply(client: Any) -> None:
            with client.pipeline(transaction=False) as commands:
                for key in doomed:
                    commands.delete(key)
                commands.execute()

        self._clients.run(apply)

    def close(self) -> None:
        self._clients.close()
